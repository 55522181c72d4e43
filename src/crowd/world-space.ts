// Where characters and their joints are in the world, computed on the CPU, through their parents.
import { evaluateJoint } from '../blend-list/cpu-pose.js';
import { mat4d, quatd } from '../common/math/index.js';
import type { Attachments } from './attachments.js';

/** From a character's model space to the world. Its own lean is part of its pose, and no part of its transform. */
export function characterToWorld(crowd: Attachments, slot: number, withLean = true): Float64Array {
  const { controller } = crowd;
  if (controller.locomotion) controller.flush();
  const lean = withLean && controller.locomotion?.driveEntries(slot);
  const [x, y, z, scale, ...rotation] = controller.transformCommands.rowAt(slot);
  const own = mat4d.uniformScale(mat4d.fromQuat(lean ? quatd.multiply(rotation, lean) : rotation), scale);
  own.set([x, y, z], 12);
  const socket = crowd.socketOf(slot);
  if (!socket) return own;
  const socketToWorld = mat4d.uniformScale(
    jointToWorld(socket.parent, socket.slot, socket.joint),
    socket.scale,
  );
  return mat4d.multiply(socketToWorld, own);
}

/** Before modifiers. */
export function jointToModel({ controller }: Attachments, slot: number, joint: number): Float64Array {
  controller.flush();
  controller.locomotion?.driveEntries(slot);
  return evaluateJoint(controller.source, controller.character.skeleton, slot, joint);
}

export function jointToWorld(crowd: Attachments, slot: number, joint: number): Float64Array {
  return mat4d.multiply(characterToWorld(crowd, slot), jointToModel(crowd, slot, joint));
}
