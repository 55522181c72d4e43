// In: a leg. Out: the measures of its rest pose by which the lock tells a planted foot.
import { vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import type { Leg } from './legs.js';
import { findToes } from './sole.js';

/** Values for foot-contact.wgsl's `Foot`. */
export type Foot = { ball: number; ballHeight: number; ankleHeight: number; legHeight: number };

export function measureFoot(rig: ModifierRig, { limb, sole }: Leg): Foot {
  const ball = findToes(rig, limb.tip) ?? limb.tip;
  const soleHeight = Math.min(
    ...sole.map(({ joint, offset }) => vec3d.transformMat4(offset, rig.restMatrix(joint))[1]),
  );
  const heightOf = (joint: number): number => rig.restPosition(joint)[1] - soleHeight;
  return {
    ball,
    ballHeight: heightOf(ball),
    ankleHeight: heightOf(limb.tip),
    legHeight: heightOf(limb.root) - heightOf(limb.tip),
  };
}
