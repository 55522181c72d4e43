// In: what a VRM file says. Out: its modifiers, in the order that VRM applies them.
import type { Skeleton } from '../../assets/skeleton.js';
import type { Vrm, VrmSpring, VrmSpringJoint } from '../../assets/vrm.js';
import { springBones } from '../springs/spring-bones.js';
import { MAX_FORCE, type SpringChainOptions, type SpringJointOptions } from '../springs/spring-chains.js';
import type { Modifier } from '../stack/define-modifier.js';
import { vrmConstraints } from './vrm-constraints.js';
import { canGaze, vrmGaze } from './vrm-gaze.js';

export function vrmModifiers(
  skeleton: Skeleton,
  { lookAt, constraints, springs, colliders }: Vrm,
): Modifier[] {
  const modifiers: Modifier[] = [];
  if (lookAt && canGaze(skeleton, lookAt)) modifiers.push(vrmGaze({ name: 'gaze', lookAt }));
  if (constraints.length > 0) modifiers.push(vrmConstraints({ name: 'constraints', constraints }));
  if (springs.length > 0)
    modifiers.push(springBones({ name: 'springs', mode: 'vrm', chains: springs.map(toChain), colliders }));
  return modifiers;
}

function toChain({ joints, tail, center, colliders }: VrmSpring): SpringChainOptions {
  return { joints: joints.map(toJoint), tail: tail ?? false, center, colliders };
}

/** A file may hold any finite number, and a direction of any length, zero included. */
function toJoint({
  joint,
  stiffness,
  drag,
  gravity,
  gravityDirection,
  radius,
}: VrmSpringJoint): SpringJointOptions {
  const bounded = (value: number): number => Math.min(Math.max(value, -MAX_FORCE), MAX_FORCE);
  const length = Math.hypot(...gravityDirection);
  return {
    joint,
    stiffness: bounded(stiffness),
    damping: drag,
    radius: bounded(radius),
    ...(length > 0 && { gravity: bounded(gravity * length), gravityDirection }),
  };
}
