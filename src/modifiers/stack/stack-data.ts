// The shaders' `stackData`: the data that is the same for every character. In vec4s:
//
//   0    where the joints start, their count, where the written joints start, their count
//   1    the table of inputs: its first vector, its vectors per row and its rows; and the slot of the influence's curve
//   2    the default influence
//   3    a modifier's targets, settings, default inputs and list headers, at offsets that ModifierProgram gives
//   ...  the modifier's lists and written joints; then, per live joint, the rest pose, parent, skeleton index and fork
//
// The kernels before and after the modifiers have the list of forks in place of a modifier's own data, from 1 on.
import type { Skeleton } from '../../assets/skeleton.js';
import { floatBits, NO_JOINT } from './pack-values.js';

export const DATA = { inputTable: 1, influence: 2, targets: 3 } as const;

/** The joints that the stack poses itself: every joint that a modifier names, and the ancestors of those joints. */
export class LiveJoints {
  /** Skeleton indexes, depth first. */
  readonly joints: readonly number[];
  /**
   * The joints where the live joints branch and that no modifier can move, such as the chest between two arms with IK.
   * Their model transforms are computed once, and not by each modifier. Skeleton indexes, parents first.
   */
  readonly forks: readonly number[];
  private readonly indexes = new Map<number, number>();

  constructor(
    private readonly skeleton: Skeleton,
    named: Iterable<number>,
    written: Iterable<number>,
  ) {
    const children = new Map<number, number[]>();
    const claimed = new Set<number>();
    for (let joint of named) {
      for (; joint >= 0 && !claimed.has(joint); joint = skeleton.parents[joint]) {
        claimed.add(joint);
        const parent = skeleton.parents[joint];
        if (!children.get(parent)?.push(joint)) children.set(parent, [joint]);
      }
    }
    const pending = [...(children.get(-1) ?? [])];
    for (let joint = pending.pop(); joint !== undefined; joint = pending.pop()) {
      this.indexes.set(joint, this.indexes.size);
      pending.push(...(children.get(joint) ?? []));
    }
    this.joints = [...this.indexes.keys()];
    const { parents } = skeleton;
    const moved = new Set(written);
    for (const joint of this.joints) if (moved.has(parents[joint])) moved.add(joint);
    this.forks = this.joints.filter(
      (joint) => parents[joint] >= 0 && !moved.has(joint) && (children.get(joint)?.length ?? 0) > 1,
    );
  }

  /** Converts a skeleton index to the shaders' `Joint`. */
  readonly code = (joint: number): number => this.indexes.get(joint) ?? NO_JOINT;

  /** Appends the written joints and the live joints to `start`, and fills in the first vec4. */
  stackData(start: readonly number[], writes: readonly number[]): Uint32Array<ArrayBuffer> {
    const { parents, rest } = this.skeleton;
    const floats = (values: Float32Array, joint: number, size: number): number[] =>
      Array.from(values.subarray(joint * size, (joint + 1) * size), floatBits);
    const forkNumbers = new Map(this.forks.map((joint, index) => [joint, index + 1]));
    const words = Uint32Array.from([
      ...start,
      ...writes.flatMap((joint) => [this.code(joint), 0, 0, 0]),
      ...this.joints.flatMap((joint) => [
        ...floats(rest.translations, joint, 3),
        this.code(parents[joint]),
        ...floats(rest.rotations, joint, 4),
        ...floats(rest.scales, joint, 3),
        joint | ((forkNumbers.get(joint) ?? 0) << 16),
      ]),
    ]);
    const writesAt = start.length / 4;
    words.set([writesAt + writes.length, this.joints.length, writesAt, writes.length]);
    return words;
  }
}

/** Pads to whole vec4s. */
export function aligned(words: readonly number[]): number[] {
  return [...words, ...new Array<number>(-words.length & 3).fill(0)];
}
