// The joints that a ragdoll poses: those of its bodies, and those that lie between two bodies, such as a collarbone.
// Every other joint keeps its animation, and moves with the nearest driven joint above it.
import type { Skeleton } from '../assets/skeleton.js';
import type { ModifierRig } from '../modifiers/stack/modifier-rig.js';
import type { RagdollBody } from './model.js';

/** The overlay kernel keeps three vectors for each in private memory, of which WGSL promises 8 KiB. */
export const MAX_DRIVEN_JOINTS = 128;

export interface DrivenJoint {
  /** In the skeleton. */
  readonly joint: number;
  /** The nearest driven joint above it, as an index among the driven joints, or -1. */
  readonly parent: number;
  /** The body that it moves with. */
  readonly body: number;
  /** True if it lies between two bodies, and is not the joint of either. */
  readonly isBetween: boolean;
  /** True if the skeleton does not tie it to its body's parent, so that it needs a position as well as a rotation. */
  readonly isFree: boolean;
}

/** Parents first. */
export function findDrivenJoints(rig: ModifierRig, bodies: readonly RagdollBody[]): DrivenJoint[] {
  const { parents } = rig.skeleton;
  const bodyByJoint = new Map(bodies.map(({ joint }, body) => [joint, body]));
  const roles = new Map<number, Omit<DrivenJoint, 'joint' | 'parent'>>();
  bodies.forEach(({ joint, parent }, body) => {
    const between: number[] = [];
    let above = parents[joint];
    for (; above >= 0 && !bodyByJoint.has(above); above = parents[above]) between.push(above);
    const isFree = parent < 0 || bodyByJoint.get(above) !== parent;
    roles.set(joint, { body, isBetween: false, isFree });
    if (!isFree)
      for (const each of between) roles.set(each, { body: parent, isBetween: true, isFree: false });
  });
  if (roles.size > MAX_DRIVEN_JOINTS)
    throw rig.error(
      `its bodies and the joints between them are ${roles.size} joints, and the most is ${MAX_DRIVEN_JOINTS}. List fewer bodies.`,
    );

  const sorted = [...roles].sort(([a], [b]) => a - b);
  const nearest = nearestDriven(
    rig.skeleton,
    sorted.map(([joint]) => joint),
  );
  return sorted.map(([joint, role]) => ({ joint, parent: nearest[parents[joint]] ?? -1, ...role }));
}

/** By joint: the index in `driven` of the joint itself, or else of its nearest ancestor there, or else -1. */
export function nearestDriven({ parents }: Skeleton, driven: readonly number[]): number[] {
  const nearest: number[] = [];
  parents.forEach((parent, joint) => {
    const own = driven.indexOf(joint);
    nearest.push(own >= 0 ? own : (nearest[parent] ?? -1));
  });
  return nearest;
}
