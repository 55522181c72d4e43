// Where characters and their joints are in the world, worked out on the CPU, through whatever carries them.
import { mat4d, quatd } from 'wgpu-matrix';
import { LARGEST_SCALE, SMALLEST_SCALE, type Transform } from '../control/transform.js';
import { evaluateJoint } from '../blend-list/cpu-pose.js';
import { TRANSFORM } from '../blend-list/layout.js';
import type { Attachments } from './attachments.js';

/** From a character's model space to the world. */
export function characterToWorld(crowd: Attachments, slot: number): Float64Array {
  const { position, rotation, scale } = crowd.controller.transformOf(slot);
  const own = mat4d.uniformScale(mat4d.fromQuat(rotation), scale);
  own.set(position, 12);
  const hook = crowd.hook(slot);
  return hook
    ? mat4d.multiply(mat4d.uniformScale(jointToWorld(hook.carrier, hook.slot, hook.joint), hook.scale), own)
    : own;
}

/** Before modifiers. */
export function jointToModel({ controller }: Attachments, slot: number, joint: number): Float64Array {
  controller.flush();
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
    scale: Math.min(Math.max(Math.abs(scale), SMALLEST_SCALE), LARGEST_SCALE),
  };
}

/** Visits a sphere around each character that can be seen. An attached one gets that of whoever carries it all. */
export function forEachBounds(
  crowd: Attachments,
  visit: (id: number, x: number, y: number, z: number, radius: number) => void,
): void {
  const radii = new Map<Attachments, number>();
  for (let slot = 0; slot < crowd.controller.source.slotCount; slot++) {
    const id = crowd.controller.idOf(slot);
    if (id === 0 || crowd.isHidden(slot)) continue;
    let [root, rootSlot] = [crowd, slot];
    for (let hook = crowd.hook(slot); hook && !root.isHidden(rootSlot); hook = root.hook(rootSlot))
      [root, rootSlot] = [hook.carrier, hook.slot];
    if (root.isHidden(rootSlot)) continue;
    if (!radii.has(root)) radii.set(root, root.gpu()?.boundsRadius ?? 0);
    const { f32 } = root.controller.source.transforms;
    const at = rootSlot * TRANSFORM.words;
    visit(
      id,
      f32[at],
      f32[at + 1],
      f32[at + 2],
      (radii.get(root) as number) * Math.abs(f32[at + TRANSFORM.scale]),
    );
  }
}
