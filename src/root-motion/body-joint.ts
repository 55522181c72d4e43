// Tells the joints that carry a body apart: the roots on the ground, and the hips above them.
import type { Skeleton } from '../assets/skeleton.js';
import { centralJoint, lineage, statureOf } from '../assets/stature.js';

/** Below this share of the skeleton's size above the floor, a joint is a root and not the hips. */
const MAX_ROOT_HEIGHT = 0.1;

export function isOnGround(skeleton: Skeleton, joint: number): boolean {
  const { matrices, floor, size } = statureOf(skeleton);
  return matrices[joint * 16 + 13] - floor <= MAX_ROOT_HEIGHT * size;
}

/** The joint from which the limbs branch. */
export function bodyJoint(skeleton: Skeleton): number {
  const hips = skeleton.humanoid.get('Hips');
  if (hips !== undefined) return hips;
  const { parents } = skeleton;
  const trunk = lineage(parents, Math.max(centralJoint(parents, statureOf(skeleton).body), 0));
  // Above the first joint off the ground lies the spine, which does not carry the legs.
  return trunk.find((joint) => !isOnGround(skeleton, joint)) ?? trunk[trunk.length - 1];
}
