// Joints that the source does not move would stay at rest. If the rest pose is a frame of an action, they would keep its
// bend: a shrugged shoulder, or a twisted spacer. So they are held as they are in the neutral pose.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { isWithin } from '../humanoid/joint-tree.js';
import type { ParentConstraint } from './parent-constraints.js';
import { Posture, type Rotation } from './posture.js';
import { pairOf, type Stance } from './rig.js';

/** For a humanoid's joints other than `moved`. Fingers keep their rest, which is more natural than a flat hand. */
export function holdJoints(
  { rig, reference, neutral, isPosed }: Stance,
  moved: ReadonlySet<number>,
): ParentConstraint[] {
  const { parents } = rig.skeleton;
  const rest = new Posture(rig.skeleton);
  const [hips, hands] = [rig.bones.get('Hips')!, pairOf(rig, 'Hand')];
  return [...parents].flatMap((parent, joint) => {
    if (moved.has(joint) || !isWithin(parents, parent, hips)) return [];
    if (hands.some((hand) => isWithin(parents, joint, hand))) return [];
    const local = (rotations: readonly Rotation[]): Rotation =>
      quatd.multiply(quatd.conjugate(rotations[parent]), rotations[joint]);
    const rotation = local(isPosed ? neutral : reference.rotations);
    if (Math.abs(quatd.dot(rotation, local(rest.rotations))) > Math.cos(DEGREE)) return [];
    const offset = vec3d.subtract(reference.positions[joint], reference.positions[parent]);
    return {
      joint,
      parent,
      offset: vec3d.transformQuat(offset, quatd.conjugate(reference.rotations[parent])),
      rotation,
    };
  });
}
