import type { Clip } from '../assets/clip.js';
import type { Mesh } from '../assets/mesh.js';
import type { Skeleton } from '../assets/skeleton.js';
import { SIDES } from '../humanoid/profile.js';
import type { Posture, Rotation, Vector } from './posture.js';

export type Axes = Readonly<Record<'up' | 'forward', Vector>>;

/** One side of a retargeting. */
export interface Rig {
  readonly skeleton: Skeleton;
  /** Bone name to joint, with every required bone. */
  readonly bones: ReadonlyMap<string, number>;
  /** The meshes' bind pose replaces a rest pose that was saved in mid-action. */
  readonly meshes: readonly Mesh[];
  /** The clips show up, forward and the ground, where the rest pose does not. */
  readonly clips: readonly Clip[];
  /** Unit vectors in model space, if the user gave them. */
  readonly axes?: Axes;
}

/** The mesh of a foot's toes, or of all of a foot that does not bend. In its joint's axes and in model units. */
export interface Sole {
  /** The toe joint, or the ankle. */
  readonly joint: number;
  /** The vertices that can touch the ground, relative to the joint. The first is the front of the tread. */
  readonly points: readonly Vector[];
  /** The unit vector away from the ground when the foot is flat, and how far under the joint it then reaches. */
  readonly up: Vector;
  readonly depth: number;
}

/** The outermost vertices of what moves with a joint. Relative to the joint, in its axes and in model units. */
export interface Hull {
  readonly joint: number;
  readonly points: readonly Vector[];
  /** The distance of the furthest. */
  readonly radius: number;
}

export interface Legs {
  /** The model-space unit vector away from the ground. */
  readonly up: Vector;
  /** Thigh plus shin, in model units. */
  readonly length: number;
  /** Left, then right: hip, knee, ankle and toe joint. The toe is the ankle again where there is none. */
  readonly joints: readonly (readonly number[])[];
  /**
   * Along `up`: the ground; the ankle and toe of a foot that is flat on it; the hip joints of a body that lies on it.
   */
  readonly levels: Readonly<Record<'ground' | 'ankle' | 'toe' | 'lying', number>>;
  /** For each thigh, in its joint's axes: where the knee points. */
  readonly kneeAxes: readonly Vector[];
  /** Left, then right, if the feet have a mesh. */
  readonly soles?: readonly Sole[];
}

/** Legs, with what keeps them out of the ground. Lists are left, then right. */
export interface TargetLegs extends Legs {
  /** If the toes bend and the feet have a mesh: the part of each foot that is behind the ankle. */
  readonly heels?: readonly Sole[];
  /** Of the thigh and the shin. */
  readonly knees: readonly (readonly Hull[])[];
  /** Of the foot and any toes. */
  readonly feet: readonly (readonly Hull[])[];
  /** Whether any of those hulls is more than its joint. */
  readonly hasMesh: boolean;
  /** Along `up`: the ground, or the bottom of flat feet if that is lower. */
  readonly floor: number;
}

/**
 * What is measured of one rig, so that it can be compared with another.
 * "Body space" is model space rotated so that the character stands along +Y and faces +Z.
 */
export interface Stance {
  readonly rig: Rig;
  /** The pose that was measured. */
  readonly reference: Posture;
  /** Whether that pose is in mid-action, so that the neutral pose is an estimate. */
  readonly isPosed?: boolean;
  /** Whether `frame` was guessed on weak evidence. */
  readonly isDoubtful?: boolean;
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
  /** The same for the root bone, if there is one. */
  readonly rootOrigin?: Vector;
  /** For humanoids. */
  readonly legs?: Legs;
}

/** The left and the right joint of a bone. Only those of a required bone are sure to exist. */
export function pairOf({ bones }: Rig, bone: string): [number, number] {
  return [bones.get(SIDES[0] + bone)!, bones.get(SIDES[1] + bone)!];
}
