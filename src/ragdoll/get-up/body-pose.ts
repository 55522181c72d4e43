// Where a ragdoll's bodies are, on the CPU: in a frame of a clip, or as a pose row has them.
import type { Clip } from '../../assets/clip.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import { sampleClip } from '../../assets/sample-pose.js';
import { cached } from '../../common/cached.js';
import { mat4d, quatd } from '../../common/math/index.js';
import { ENTRY, ENTRY_SPACE, POSE } from '../layout.js';
import type { RagdollBody } from '../model.js';
import type { PoseRows } from '../pose-rows.js';
import type { RagdollSetup } from '../setup.js';
import type { Detours } from './detours.js';
import {
  minus,
  NO_ROTATION,
  plus,
  quaternionAt,
  rotated,
  transformed,
  untransformed,
  vectorAt,
  xyz,
  xyzw,
  ZERO,
} from './frames.js';
import type { Frame, Vector } from './frames.js';

/** By body: where its pivot is, and how it is rotated from the rest pose. */
export type BodyFrames = readonly Frame[];

/** One end of a body's capsule. */
export interface Cap {
  readonly body: number;
  /** From the body's pivot to the cap's centre, at rest. */
  readonly offset: Vector;
  readonly radius: number;
  /** Of the body. */
  readonly mass: number;
}

export function capsOf(bodies: readonly RagdollBody[]): Cap[] {
  return bodies.flatMap(({ pivot, start, end, radius, mass }, body) =>
    [start, end].map((center) => ({ body, offset: minus(vectorAt(center), vectorAt(pivot)), radius, mass })),
  );
}

export function centerIn(pose: BodyFrames, { body, offset }: Cap, scale = 1): Vector {
  return plus(pose[body].position, rotated(pose[body].rotation, offset), scale);
}

export function restPose({ model }: RagdollSetup): BodyFrames {
  return model.bodies.map(({ pivot }) => ({ position: vectorAt(pivot), rotation: NO_ROTATION }));
}

/** Model space. */
export function clipPose({ rig, model }: RagdollSetup, clip: Clip, seconds: number): BodyFrames {
  const matrices = modelMatrices(rig.skeleton.parents, sampleClip(clip, seconds));
  return model.bodies.map(({ joint }) => {
    const matrix = matrixAt(matrices, joint);
    const restToPose = mat4d.multiply(matrix, mat4d.inverse(rig.restMatrix(joint)));
    const unscaled = mat4d.scale(
      restToPose,
      mat4d.getScaling(restToPose).map((scale) => 1 / scale),
    );
    const rotation = quatd.normalize(quatd.fromMat(unscaled));
    // A joint that is scaled to nothing has no rotation.
    return {
      position: vectorAt(matrix, 12),
      rotation: rotation.every(Number.isFinite) ? quaternionAt(rotation) : NO_ROTATION,
    };
  });
}

/** By driven joint. */
const restPivots = new WeakMap<RagdollSetup, Vector[]>();

/** Model space, with the bones as long as they are at rest. Undefined if the row has never had a pose. */
export function rowPose(setup: RagdollSetup, poses: PoseRows, row: number): BodyFrames | undefined {
  const { rig, driven, model } = setup;
  const pivots = cached(restPivots, setup, () =>
    driven.map(({ joint }) => vectorAt(rig.restPosition(joint))),
  );
  const frames: Frame[] = [];
  const bodies: Frame[] = [];
  for (const [index, { joint, parent, body, isBetween }] of driven.entries()) {
    const at = entryAt(poses, row, index);
    const space = poses.table.u32[at + ENTRY.space];
    const entry = readEntry(poses, at);
    if (space === ENTRY_SPACE.model) frames.push(entry);
    else if (parent < 0 || joint === model.bodies[0].joint) return undefined;
    else {
      const position = minus(pivots[index], pivots[parent]);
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
    table.f32.set(xyzw(rotation), at + ENTRY.rotation);
    table.f32.set(xyz(position), at + ENTRY.position);
  }
}

export function writeDetours({ driven }: RagdollSetup, poses: PoseRows, row: number, detours: Detours): void {
  const { table } = poses;
  const start = table.edit(row);
  table.f32.set(xyz(detours.lift), start + POSE.lift);
  driven.forEach(({ body, isBetween }, index) => {
    const at = entryAt(poses, row, index);
    if (table.u32[at + ENTRY.space] !== ENTRY_SPACE.parent) return;
    const turn = isBetween ? undefined : detours.turns.get(body);
    table.f32.set(xyz(turn ?? ZERO), at + ENTRY.position);
  });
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
  return { position: vectorAt(f32, at + ENTRY.position), rotation: quaternionAt(f32, at + ENTRY.rotation) };
}
