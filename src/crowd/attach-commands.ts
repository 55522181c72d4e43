// `attach` and `detach`, once their ids are checked. See `Crowd` for their meaning.
import type { AttachOptions, Crowd } from './crowd.js';
import { Hierarchy } from './hierarchy.js';
import { toTransform } from './to-transform.js';
import { characterToWorld } from './world-space.js';

/** @param parentSlot By index in `slots`. */
export function attachAll(
  children: Crowd,
  slots: Uint32Array,
  parents: Crowd,
  parentSlot: (index: number) => number,
  joint: string,
  { keepScale }: AttachOptions,
): void {
  const [child, parent] = [Hierarchy.of(children.attachments), Hierarchy.of(parents.attachments)];
  child.checkParent(parent);
  const index = parents.character.skeleton.joint(joint, 'attach');
  const scale = keepScale ? 1 / parent.restScale(index) : 1;
  slots.forEach((slot, i) => child.attach(slot, parent, parentSlot(i), index, scale));
}

/** If the character has a parent, it leaves that parent and stays where it is in the world. */
export function detachInPlace(crowd: Crowd, slot: number): void {
  const { attachments, controller } = crowd;
  if (!attachments.socketOf(slot)) return;
  crowd.setTransform(controller.idOf(slot), toTransform(characterToWorld(attachments, slot, false)));
  attachments.hierarchy?.detach(slot);
}
