// Where characters and their joints are in the world, computed on the CPU, through their parents.
import { MAX_SCALE, MIN_SCALE, type Transform } from '../control/transform.js';
import { evaluateJoint } from '../blend-list/cpu-pose.js';
import { mat4d, quatd } from '../common/math/index.js';
import type { Attachments } from './attachments.js';

/** From a character's model space to the world. */
export function characterToWorld(crowd: Attachments, slot: number): Float64Array {
  const { controller } = crowd;
  if (controller.locomotion) controller.flush();
  const lean = controller.locomotion?.driveEntries(slot);
  const { position, rotation, scale } = controller.transformOf(slot);
  const own = mat4d.uniformScale(mat4d.fromQuat(lean ? quatd.multiply(rotation, lean) : rotation), scale);
  own.set(position, 12);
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

/** The nearest that a valid position, rotation and scale come to a matrix, even one that flattens or shears. */
export function toTransform(matrix: Float64Array): Required<Transform> {
  const scale = Math.cbrt(mat4d.determinant(matrix));
  const rotation = scale === 0 ? quatd.identity() : quatd.fromMat(mat4d.uniformScale(matrix, 1 / scale));
  return {
    position: mat4d.getTranslation(matrix),
    rotation: quatd.normalize(rotation),
    scale: Math.min(Math.max(Math.abs(scale), MIN_SCALE), MAX_SCALE),
  };
}
