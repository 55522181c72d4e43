// In: a humanoid. Out: the joints that are worth a body each. Fewer bodies are faster to simulate.
import { vec3d } from '../../common/math/index.js';
import { SIDES } from '../../humanoid/profile.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { Anatomy } from './anatomy.js';
import { bodyTree } from './body-tree.js';
import { fitCapsule } from './capsule.js';
import { bodySurfaces } from './capsules.js';
import { joined, type Capsule } from './geometry.js';

/** In radii of the forearm. A hand that reaches no farther from the wrist stays near the forearm's capsule however it bends. */
const MAX_MERGED_HAND = 2.2;
/** A chest that moves a smaller share of the torso's surface is a joint inside a rigid shell. */
const MIN_CHEST_SHARE = 0.15;

export function usualBodies(rig: ModifierRig, anatomy: Anatomy): number[] {
  const { joints, chest } = anatomy;
  const nodes = bodyTree(rig, new Map(joints.map((joint) => [joint, {}])));
  const surfaces = new Map(bodySurfaces(rig, nodes).map((surface, index) => [nodes[index].joint, surface]));
  const jointOf = (bone: string): number => rig.skeleton.humanoid.get(bone)!;
  const capsuleOf = (joint: number): Capsule => fitCapsule(anatomy.boneOf(joint)!, surfaces.get(joint)!);
  const areaOf = (joint: number): number =>
    joined([surfaces.get(joint)!.flesh, ...surfaces.get(joint)!.extras]).length;

  const sides = SIDES.filter((side) => rig.skeleton.humanoid.has(`${side}Hand`));
  const hands = sides.map((side) => jointOf(`${side}Hand`));
  const areHandsSmall = sides.every((side, i) => {
    const { end, radius } = capsuleOf(hands[i]);
    const reach = vec3d.distance(rig.restPosition(hands[i]), end) + radius;
    return reach <= MAX_MERGED_HAND * capsuleOf(jointOf(`${side}LowerArm`)).radius;
  });
  const isTorsoRigid = areaOf(chest) < MIN_CHEST_SHARE * (areaOf(chest) + areaOf(jointOf('Hips')));
  const merged = [...(areHandsSmall ? hands : []), ...(isTorsoRigid ? [chest] : [])];
  return joints.filter((joint) => !merged.includes(joint));
}
