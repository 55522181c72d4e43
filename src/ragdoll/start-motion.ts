// What the CPU knows of a character's motion at the moment when it becomes a ragdoll.
import { BLEND_LIST } from '../blend-list/layout.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import type { Attachments } from '../crowd/attachments.js';
import { toTransform } from '../crowd/to-transform.js';
import { characterToWorld } from '../crowd/world-space.js';
import { Fallen } from '../simulation/fallen.js';

/** A ragdoll's velocities are the difference between its pose and the pose this many seconds later. */
export const LOOK_AHEAD_SECONDS = 1 / 128;

/** World space, without any lean. */
export function worldRotation(crowd: Attachments, slot: number): number[] {
  if (crowd.socketOf(slot))
    return Array.from(toTransform(characterToWorld(crowd, slot, false)).rotation as ArrayLike<number>);
  return Array.from(crowd.controller.transformCommands.rowAt(slot).subarray(TRANSFORM_ROW.rotation));
}

/** World space: as the CPU has it, from root motion, commands or a simulation's last report. A rider has its mount's. */
export function worldVelocity(crowd: Attachments, slot: number): number[] {
  const socket = crowd.socketOf(slot);
  if (socket) return worldVelocity(socket.parent, socket.slot);
  const { controller } = crowd;
  const { transformCommands, mover, clock } = controller;
  const ignoresClips = transformCommands.otherOwner?.owns(slot) || Fallen.of(controller).has(slot);
  const rootMotion = ignoresClips ? undefined : controller.rootMotion;
  // Reading a row brings the velocity up to its owner's latest report.
  transformCommands.rowAt(slot);
  const now = rootMotion?.transformAt(slot, clock.now).slice();
  const later = rootMotion?.transformAt(slot, clock.now + LOOK_AHEAD_SECONDS);
  return [0, 1, 2].map((axis) => {
    const fromClips = now && later ? (later[axis] - now[axis]) / LOOK_AHEAD_SECONDS : 0;
    return fromClips + mover.table.velocity(slot, axis);
  });
}

/**
 * World space: the part of a character's velocity that two poses on the GPU do not show. The GPU knows the velocity of a
 * simulated character, and of one that it extrapolates, but not of one that the CPU moves in every update, or that falls.
 */
export function velocityUnknownToGpu(crowd: Attachments, slot: number): number[] {
  const socket = crowd.socketOf(slot);
  if (socket) return velocityUnknownToGpu(socket.parent, socket.slot);
  const { controller } = crowd;
  if (controller.transformCommands.otherOwner?.owns(slot) && !Fallen.of(controller).has(slot))
    return [0, 0, 0];
  const { f32, stride } = controller.source.blendLists;
  return worldVelocity(crowd, slot).map(
    (part, axis) => part - f32[slot * stride + BLEND_LIST.velocity + axis],
  );
}
