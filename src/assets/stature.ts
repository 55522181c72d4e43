import { cached } from '../common/cached.js';
import { modelMatrices } from './pose.js';
import type { Skeleton } from './skeleton.js';

/** A body's dimensions at rest, in model space. Thresholds for motion are relative to them. */
export interface Stature {
  /** A 4x4 per joint. */
  readonly matrices: Float64Array;
  /** The joints of the body, in order. A file's cameras, lights and scenery are joints too, and are left out. */
  readonly body: readonly number[];
  /** The longest side of the box around the body; 1 if its joints all coincide. */
  readonly size: number;
  /** The height of the body's lowest joint, or of the origin if that is lower. */
  readonly floor: number;
}

/** A branch belongs to the body if it comes this near, as a share of the size of the rest of the body. */
const MAX_BRANCH_GAP = 0.5;
/** A joint is an outlier if it is this many times farther from the centre than the next nearer, in a body of several joints. */
const MAX_LEAP = 3;
const MIN_BODY_JOINTS = 4;

const statures = new WeakMap<Skeleton, Stature>();

/** The box around some joints. */
class JointBox {
  readonly min = [Infinity, Infinity, Infinity];
  readonly max = [-Infinity, -Infinity, -Infinity];

  constructor(private readonly matrices: Float64Array) {}

  get size(): number {
    return Math.max(...this.max.map((max, axis) => max - this.min[axis]));
  }

  add(joints: readonly number[]): this {
    for (const joint of joints)
      for (let axis = 0; axis < 3; axis++) {
        this.min[axis] = Math.min(this.min[axis], this.matrices[joint * 16 + 12 + axis]);
        this.max[axis] = Math.max(this.max[axis], this.matrices[joint * 16 + 12 + axis]);
      }
    return this;
  }

  distanceTo(joint: number): number {
    const position = this.matrices.subarray(joint * 16 + 12, joint * 16 + 15);
    return Math.hypot(...position.map((at, axis) => Math.max(this.min[axis] - at, at - this.max[axis], 0)));
  }
}

/** A joint and its ancestors, topmost first. */
export function lineage(parents: Int32Array, joint: number): number[] {
  const joints: number[] = [];
  for (let at = joint; at >= 0; at = parents[at]) joints.push(at);
  return joints.reverse();
}

/** The deepest joint that has over half of `joints` at or below it; -1 if there is none. */
export function centralJoint(parents: Int32Array, joints: readonly number[]): number {
  const counts = new Int32Array(parents.length);
  for (const joint of joints) counts[joint] = 1;
  for (let joint = parents.length - 1; joint >= 0; joint--)
    if (parents[joint] >= 0) counts[parents[joint]] += counts[joint];
  return counts.findLastIndex((count) => count * 2 > joints.length);
}

/** Leaves out what is far beyond all the rest, such as a camera that is a child of the hips. */
function withoutOutliers(matrices: Float64Array, centre: number, joints: readonly number[]): number[] {
  const fromCentre = new JointBox(matrices).add([centre]);
  const distances = Float64Array.from(joints, (joint) => fromCentre.distanceTo(joint));
  const sorted = distances.slice().sort();
  const isLast = (distance: number, i: number): boolean =>
    i >= Math.max(sorted.length / 2, MIN_BODY_JOINTS) && distance > 0 && sorted[i + 1] > MAX_LEAP * distance;
  const reach = sorted.find(isLast) ?? Infinity;
  return joints.filter((_, i) => distances[i] <= reach);
}

/** The joints below the centre of the hierarchy, and then, on the way up, each branch that lies near them. */
function findBody({ parents }: Skeleton, matrices: Float64Array): number[] {
  // Only joints with children are counted, since scenery may have more nodes than the body, but is flat.
  const centre = centralJoint(parents, [...new Set(parents)].filter((joint) => joint >= 0)); // prettier-ignore
  if (centre < 0) return [...parents.keys()];
  const trunk = new Set([-1, ...lineage(parents, centre).slice(0, -1)]);
  const branches = new Map<number, number[]>();
  const tops = new Int32Array(parents.length);
  parents.forEach((parent, joint) => {
    tops[joint] = trunk.has(parent) ? joint : tops[parent];
    cached(branches, tops[joint], () => []).push(joint);
  });
  const body = [withoutOutliers(matrices, centre, branches.get(centre)!)];
  const box = new JointBox(matrices).add(body[0]);
  branches.delete(centre);
  for (const [, joints] of [...branches].sort(([a], [b]) => parents[b] - parents[a])) {
    if (box.size > 0 && joints.every((joint) => box.distanceTo(joint) > MAX_BRANCH_GAP * box.size)) continue;
    body.push(joints);
    box.add(joints);
  }
  return body.flat().sort((a, b) => a - b);
}

export function statureOf(skeleton: Skeleton): Stature {
  return cached(statures, skeleton, () => {
    const { parents, humanoid } = skeleton;
    const matrices = modelMatrices(parents, skeleton.rest);
    const body =
      humanoid.size > 0 ? [...humanoid.values()].sort((a, b) => a - b) : findBody(skeleton, matrices);
    const box = new JointBox(matrices).add(body);
    const floor = Math.min(0, box.min[1]);
    // Hair, a tail or a weapon are no bones of a humanoid, but count in its size.
    if (humanoid.size > 0)
      box.add([...parents.keys()].filter((joint) => box.distanceTo(joint) <= MAX_BRANCH_GAP * box.size));
    // A body without legs still stands on its root.
    const above = humanoid.size > 0 ? [] : lineage(parents, body[0]);
    const height = box.max[1] - new JointBox(matrices).add(above).min[1];
    return { matrices, body, size: Math.max(box.size, height) || 1, floor };
  });
}
