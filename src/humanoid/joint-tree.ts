import { vec3d } from '../common/math/index.js';

/** Upper, lower and end joint: shoulder, elbow and wrist, or hip, knee and ankle. Without an end, the lower joint again. */
export type Limb = readonly [number, number, number];

/** Each pair is left, then right. */
export interface Limbs {
  readonly arms: readonly Limb[];
  readonly legs: readonly Limb[];
}

/** The item with the highest score, or the first in a tie. Undefined if no score is above -Infinity. */
export function best<T>(items: Iterable<T>, score: (item: T) => number): T | undefined {
  let winner: T | undefined;
  let highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value > highest) [winner, highest] = [item, value];
  }
  return winner;
}

/** Whether `joint` is `ancestor` or lies below it. Parents come before their children. */
export function isWithin(parents: ArrayLike<number>, joint: number, ancestor: number): boolean {
  while (joint > ancestor) joint = parents[joint];
  return joint === ancestor;
}

/** A skeleton at rest, with the questions that bone detection asks of it. */
export class JointTree {
  readonly joints: number[];
  readonly children: number[][];
  /** The length of the longest path down from each joint. */
  readonly reach: number[];
  /** How many joints lie below each. */
  readonly size: number[];

  /** @param positions In model space, in any unit. */
  constructor(
    readonly parents: ArrayLike<number>,
    readonly positions: readonly Float64Array[],
  ) {
    this.joints = [...positions.keys()];
    this.children = positions.map(() => []);
    this.reach = positions.map(() => 0);
    this.size = positions.map(() => 0);
    for (const joint of this.joints) this.children[parents[joint]]?.push(joint);
    for (let joint = positions.length - 1; joint >= 0; joint--) {
      const parent = parents[joint];
      if (parent < 0) continue;
      this.reach[parent] = Math.max(this.reach[parent], this.reach[joint] + this.distance(joint, parent));
      this.size[parent] += this.size[joint] + 1;
    }
  }

  distance(a: number, b: number): number {
    return vec3d.distance(this.positions[a], this.positions[b]);
  }

  offset(from: number, to: number): Float64Array {
    return vec3d.subtract(this.positions[to], this.positions[from]);
  }

  /** Midway between one joint of each limb of a pair: by default the upper. */
  middle([left, right]: readonly Limb[], index = 0): Float64Array {
    return vec3d.lerp(this.positions[left[index]], this.positions[right[index]], 0.5);
  }

  length([upper, lower, end]: Limb): number {
    return this.distance(upper, lower) + this.distance(lower, end);
  }

  isWithin(joint: number, ancestor: number): boolean {
    return isWithin(this.parents, joint, ancestor);
  }

  /** The deepest joint that is, or is an ancestor of, both. -1 if there is none. */
  commonAncestor(a: number, b: number): number {
    while (a !== b) {
      if (a > b) a = this.parents[a];
      else b = this.parents[b];
    }
    return a;
  }

  /** The joints after `ancestor` (which may be -1) down to and including `joint`. */
  path(ancestor: number, joint: number): number[] {
    const path = [];
    for (; joint > ancestor; joint = this.parents[joint]) path.push(joint);
    return path.reverse();
  }

  /** Starts at `joint` and descends into the largest subtree at each step, up to `limit` joints in all. */
  chain(joint: number, limit: number): number[] {
    const chain = [];
    for (let next: number | undefined = joint; next !== undefined && chain.length < limit;) {
      const parent: number = next;
      chain.push(parent);
      next = best(
        this.children[parent],
        (child) => (this.distance(parent, child) + this.reach[child]) * Math.sqrt(1 + this.size[child]),
      );
    }
    return chain;
  }
}
