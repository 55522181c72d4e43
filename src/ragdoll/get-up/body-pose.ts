// Where a ragdoll's bodies are, on the CPU: in a frame of a clip, or as a pose row has them.
import type { Clip } from '../../assets/clip.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import { sampleClip } from '../../assets/sample-pose.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { ENTRY, ENTRY_SPACE, POSE } from '../layout.js';
import type { RagdollBody } from '../model.js';
import type { PoseRows } from '../pose-rows.js';
import type { RagdollSetup } from '../setup.js';

export type Vector = number[];
export type Quaternion = number[];

/** A rotation, and then a translation. */
export interface Frame {
  readonly position: Vector;
  readonly rotation: Quaternion;
}

/** By body: where its pivot is, and how it is rotated from the rest pose. */
export type BodyPose = readonly Frame[];

export const UP: Vector = [0, 1, 0];
export const NO_ROTATION: Quaternion = [0, 0, 0, 1];

export const rotated = (rotation: Quaternion, vector: Vector): Vector =>
  vec3d.transformQuat(vector, rotation, [0, 0, 0]);
export const inverse = (rotation: Quaternion): Quaternion => quatd.conjugate(rotation, [0, 0, 0, 1]);
/** `second`, and then `first`. */
export const product = (first: Quaternion, second: Quaternion): Quaternion =>
  quatd.multiply(first, second, [0, 0, 0, 1]);
export const yawRotation = (yaw: number): Quaternion => quatd.fromAxisAngle(UP, yaw, [0, 0, 0, 1]);

/** Where a point of a body in the rest pose has gone. */
export function pointOn({ pivot }: RagdollBody, frame: Frame, point: readonly number[], scale = 1): Vector {
  const offset = rotated(frame.rotation, [point[0] - pivot[0], point[1] - pivot[1], point[2] - pivot[2]]);
  return vec3d.addScaled(frame.position, offset, scale, offset);
}

/** A model-space frame in the space that a character's transform leads to. */
export function transformed(frame: Frame, transform: Frame, scale: number): Frame {
  const offset = rotated(transform.rotation, frame.position);
  return {
    position: vec3d.addScaled(transform.position, offset, scale, offset),
    rotation: product(transform.rotation, frame.rotation),
  };
}

/** Undoes `transformed`. */
export function untransformed(frame: Frame, transform: Frame, scale: number): Frame {
  const back = inverse(transform.rotation);
  const offset = rotated(back, vec3d.subtract(frame.position, transform.position, [0, 0, 0]));
  return { position: vec3d.divScalar(offset, scale, offset), rotation: product(back, frame.rotation) };
}

export function restPose({ model }: RagdollSetup): BodyPose {
  return model.bodies.map(({ pivot }) => ({ position: [...pivot], rotation: NO_ROTATION }));
}

/** Model space. */
export function clipPose({ rig, model }: RagdollSetup, clip: Clip, seconds: number): BodyPose {
  const matrices = modelMatrices(rig.skeleton.parents, sampleClip(clip, seconds));
  return model.bodies.map(({ joint }) => {
    const matrix = matrixAt(matrices, joint);
    const restToPose = mat4d.multiply(matrix, mat4d.inverse(rig.restMatrix(joint)));
    const unscaled = mat4d.scale(
      restToPose,
      mat4d.getScaling(restToPose).map((scale) => 1 / scale),
    );
    const rotation = quatd.normalize(quatd.fromMat(unscaled), [0, 0, 0, 1]);
    // A joint that is scaled to nothing has no rotation.
    return {
      position: [...matrix.subarray(12, 15)],
      rotation: rotation.every(Number.isFinite) ? rotation : NO_ROTATION,
    };
  });
}

/** Model space, with the bones as long as they are at rest. Undefined if the row has never had a pose. */
export function rowPose(setup: RagdollSetup, poses: PoseRows, row: number): BodyPose | undefined {
  const { rig, driven, model } = setup;
  const frames: Frame[] = [];
  const bodies: Frame[] = [];
  for (const [index, { joint, parent, body, isBetween }] of driven.entries()) {
    const at = entryAt(poses, row, index);
    const space = poses.table.u32[at + ENTRY.space];
    const entry = readEntry(poses, at);
    if (space === ENTRY_SPACE.model) frames.push(entry);
    else if (parent < 0 || joint === model.bodies[0].joint) return undefined;
    else {
      const position = vec3d.subtract(
        rig.restPosition(joint),
        rig.restPosition(driven[parent].joint),
        [0, 0, 0],
      );
      const rotation = space === ENTRY_SPACE.none ? NO_ROTATION : entry.rotation;
      frames.push(transformed({ position, rotation }, frames[parent], 1));
    }
    if (!isBetween) bodies[body] = frames[index];
  }
  return bodies;
}

/** Rewrites a row's model-space entries, so that it shows the same pose in the world once the character has moved. */
export function keepRowInPlace(poses: PoseRows, row: number, from: Frame, to: Frame, scale: number): void {
  const { table } = poses;
  const end = table.edit(row) + table.stride;
  for (let at = entryAt(poses, row, 0); at < end; at += ENTRY.words) {
    if (table.u32[at + ENTRY.space] !== ENTRY_SPACE.model) continue;
    const { position, rotation } = untransformed(transformed(readEntry(poses, at), from, scale), to, scale);
    table.f32.set(rotation, at + ENTRY.rotation);
    table.f32.set(position, at + ENTRY.position);
  }
}

/** Leaves all of a row's joints to the animation. */
export function emptyRow({ table }: PoseRows, row: number): void {
  const at = table.edit(row);
  table.u32.fill(0, at + POSE.entries, at + table.stride);
}

function entryAt({ table }: PoseRows, row: number, driven: number): number {
  return row * table.stride + POSE.entries + driven * ENTRY.words;
}

function readEntry({ table: { f32 } }: PoseRows, at: number): Frame {
  const [position, rotation] = [at + ENTRY.position, at + ENTRY.rotation];
  return {
    position: [f32[position], f32[position + 1], f32[position + 2]],
    rotation: [f32[rotation], f32[rotation + 1], f32[rotation + 2], f32[rotation + 3]],
  };
}
