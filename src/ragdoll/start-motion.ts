// What the CPU knows of a character's motion at the moment when it becomes a ragdoll.
import { BLEND_LIST } from '../blend-list/layout.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import type { Attachments } from '../crowd/attachments.js';
import { toTransform } from '../crowd/to-transform.js';
import { characterToWorld } from '../crowd/world-space.js';

/** A ragdoll's velocities are the difference between its pose and the pose this many seconds later. */
export const LOOK_AHEAD_SECONDS = 1 / 128;

/** World space, without any lean. */
export function worldRotation(crowd: Attachments, slot: number): number[] {
  if (crowd.socketOf(slot))
    return Array.from(toTransform(characterToWorld(crowd, slot, false)).rotation as ArrayLike<number>);
  return Array.from(crowd.controller.transformCommands.rowAt(slot).subarray(TRANSFORM_ROW.rotation));
}

/**
 * World space: the part of a character's velocity that two poses on the GPU do not show. The GPU knows the velocity of a
 * simulated character, and of one that it extrapolates, but not of one that the CPU moves in every update.
 */
export function velocityUnknownToGpu(crowd: Attachments, slot: number): number[] {
  const socket = crowd.socketOf(slot);
  if (socket) return velocityUnknownToGpu(socket.parent, socket.slot);
  const { transformCommands, rootMotion, mover, source, clock } = crowd.controller;
  if (transformCommands.otherOwner?.owns(slot)) return [0, 0, 0];
  const now = rootMotion?.transformAt(slot, clock.now).slice();
  const later = rootMotion?.transformAt(slot, clock.now + LOOK_AHEAD_SECONDS);
  const { f32, stride } = source.blendLists;
  return [0, 1, 2].map((axis) => {
    const fromClips = now && later ? (later[axis] - now[axis]) / LOOK_AHEAD_SECONDS : 0;
    return fromClips + mover.table.velocity(slot, axis) - f32[slot * stride + BLEND_LIST.velocity + axis];
  });
}
