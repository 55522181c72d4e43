// In: a character, and optionally its bodies. Out: capsules, masses and joint limits, from its skeleton and its mesh.
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { Point, RagdollBody, RagdollLimit, RagdollModel } from '../model.js';
import { Anatomy } from './anatomy.js';
import { bodyTree, chooseBodies, type BodyNode } from './body-tree.js';
import { plainBone, type Bone } from './bone.js';
import { fitCapsules } from './capsules.js';
import { collidingPairs } from './colliding-pairs.js';
import { directionTo, type Vector } from './geometry.js';
import { givenLimit } from './limits.js';
import { fitMasses } from './masses.js';
import type { RagdollFitOptions } from './options.js';
import { usualBodies } from './usual-bodies.js';

export type { RagdollFitOptions };

/** The result depends on the skeleton, the meshes and the options alone, and never on the clips. */
export function fitRagdoll(rig: ModifierRig, options: RagdollFitOptions = {}): RagdollModel {
  const anatomy = rig.skeleton.humanoid.size > 0 ? new Anatomy(rig) : undefined;
  const nodes = bodyTree(
    rig,
    chooseBodies(rig, options.bodies, () => usualBodies(rig, anatomy!)),
  );
  const bones = nodes.map((_, index) => boneOf(rig, anatomy, nodes, index));
  const capsules = fitCapsules(rig, nodes, bones, anatomy?.up ?? rig.up);
  const masses = fitMasses(rig, nodes, capsules, options.mass);
  const bodies = nodes.map((node, index): RagdollBody => ({
    name: rig.skeleton.names[node.joint],
    joint: node.joint,
    parent: node.parent,
    pivot: toPoint(rig.restPosition(node.joint)),
    start: toPoint(capsules[index].start),
    end: toPoint(capsules[index].end),
    radius: capsules[index].radius,
    mass: masses[index],
    limit: limitOf(rig, node, bones[index], nodes[node.parent]),
  }));
  return { bodies, collidingPairs: collidingPairs(rig.skeleton, bodies, anatomy?.chest) };
}

const toPoint = ([x, y, z]: Vector): Point => [x, y, z];

function boneOf(
  rig: ModifierRig,
  anatomy: Anatomy | undefined,
  nodes: readonly BodyNode[],
  index: number,
): Bone {
  const { joint, parent } = nodes[index];
  const bone = anatomy?.boneOf(joint, nodes[parent]?.joint) ?? plainBone(rig, nodes, index);
  // A forearm with no body after it reaches to the fingertips.
  const isLast = !nodes.some((node) => node.parent === index);
  return isLast && bone.shape === 'limb' ? { ...bone, shape: 'lengthwise' } : bone;
}

function limitOf(
  rig: ModifierRig,
  { joint, options }: BodyNode,
  bone: Bone,
  parent: BodyNode | undefined,
): RagdollLimit | undefined {
  if (options.limit === undefined) return parent && bone.limit;
  if (!parent)
    throw rig.error(`${rig.quote(joint)} is the first body, and is tied to nothing. Remove its limit.`);
  const above = directionTo(rig.restPosition(parent.joint), rig.restPosition(joint));
  return givenLimit(rig, joint, options.limit, above, bone.bearing[0]);
}
