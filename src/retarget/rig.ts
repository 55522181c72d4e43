import type { Clip } from '../assets/clip.js';
import type { Mesh } from '../assets/mesh.js';
import type { Skeleton } from '../assets/skeleton.js';
import { SIDES } from '../humanoid/profile.js';
import type { Posture, Rotation, Vector } from './posture.js';

/** One side of a retargeting. */
export interface Rig {
  readonly skeleton: Skeleton;
  /** Bone name to joint, with every required bone. */
  readonly bones: ReadonlyMap<string, number>;
  /** Their bind pose stands in for a rest pose that is caught in mid-action. */
  readonly meshes: readonly Mesh[];
  /** They show where the ground is, if the rest pose does not stand on it. */
  readonly clips: readonly Clip[];
}

/**
 * What is measured of one rig, so that it can be compared with another.
 * "Body space" is model space turned so that the character stands along +Y and faces +Z.
 */
export interface Stance {
  readonly rig: Rig;
  /** The pose that was measured. */
  readonly reference: Posture;
  /** From body space to model space. */
  readonly frame: Rotation;
  /** Each joint's rotation in body space, in the pose that the two rigs agree on: for humanoids, a T-pose. */
  readonly neutral: readonly Rotation[];
  /** What distances are scaled by, in model units: for humanoids, thigh plus shin. */
  readonly size: number;
  /** The two joints whose midpoint is the body's position. */
  readonly anchors: readonly [number, number];
  /** The model-space point that the body's position is scaled about: for humanoids, between the standing ankles. */
  readonly origin: Vector;
  /** Where the ankle and the toe joint are along the up axis when a foot is flat on the ground. */
  readonly sole?: { readonly ankle: number; readonly toe: number };
}

/** The left and the right joint of a required bone. */
export function pairOf({ bones }: Rig, bone: string): [number, number] {
  return [bones.get(SIDES[0] + bone)!, bones.get(SIDES[1] + bone)!];
}
