// In: the option `bodies`. Out: the joints that are bodies, parents first.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { humanoidProfile } from '../../humanoid/profile.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import { MAX_BODIES } from '../model.js';
import type { RagdollBodyOptions, RagdollFitOptions } from './options.js';

export interface BodyNode {
  readonly joint: number;
  /** An index among the bodies, or -1. */
  readonly parent: number;
  readonly options: RagdollBodyOptions;
}

/** By joint. */
export type BodyChoice = Map<number, RagdollBodyOptions>;

const BODY_OPTIONS = ['parent', 'radius', 'ends', 'mass', 'limit'];

/** @param humanoidJoints Gives a humanoid's usual bodies. */
export function chooseBodies(
  rig: ModifierRig,
  bodies: RagdollFitOptions['bodies'] = {},
  humanoidJoints: () => number[],
): BodyChoice {
  if (Array.isArray(bodies)) return readList(rig, bodies);
  if (typeof bodies !== 'object' || bodies === null)
    throw invalidArgument(rig.operation, 'bodies', 'a list of bodies, or changes by joint name', bodies);
  if (rig.skeleton.humanoid.size === 0)
    throw rig.error(`${rig.skeleton.name} is not a humanoid. Give \`bodies\` a list of its joints.`);
  const choice: BodyChoice = new Map(humanoidJoints().map((joint) => [joint, {}]));
  const changes = Object.entries(bodies);
  if (changes.length === 0) return choice;
  rig.joints(Object.keys(bodies), 'bodies').forEach((joint, index) => {
    const [name, options] = changes[index];
    if (options === false) return void choice.delete(joint);
    checkOptions(`${rig.operation}: bodies.${name}`, options, BODY_OPTIONS);
    choice.set(joint, options);
  });
  return choice;
}

function readList(rig: ModifierRig, list: readonly (string | { joint: string })[]): BodyChoice {
  const entries = Array.from(list, (entry, index) => {
    const options = typeof entry === 'string' ? { joint: entry } : entry;
    checkOptions(`${rig.operation}: bodies[${index}]`, options, ['joint', ...BODY_OPTIONS]);
    return options;
  });
  const names = entries.map(({ joint }) => joint);
  return new Map(rig.joints(names, 'bodies').map((joint, i) => [joint, entries[i] as RagdollBodyOptions]));
}

export function bodyTree(rig: ModifierRig, choice: BodyChoice): BodyNode[] {
  if (choice.size === 0 || choice.size > MAX_BODIES)
    throw rig.error(`a ragdoll has 1 to ${MAX_BODIES} bodies, not ${choice.size}.`);
  const joints = [...choice.keys()];
  const parents = new Map(joints.map((joint) => [joint, parentJoint(rig, choice, joint)]));
  const roots = joints.filter((joint) => parents.get(joint) === -1);
  if (roots.length > 1) {
    throw rig.error(
      `neither ${rig.quote(roots[0])} nor ${rig.quote(roots[1])} has a body above it. Give one a \`parent\`, or list a joint above both.`,
    );
  }
  const nodes: BodyNode[] = [];
  const add = (joint: number, parent: number): void => {
    const index = nodes.push({ joint, parent, options: choice.get(joint)! }) - 1;
    for (const child of joints) if (parents.get(child) === joint) add(child, index);
  };
  for (const root of roots) add(root, -1);
  const left = joints.find((joint) => !nodes.some((node) => node.joint === joint));
  if (left !== undefined)
    throw rig.error(`the parents of ${rig.quote(left)} form a loop. Change a \`parent\`.`);
  return nodes;
}

function parentJoint(rig: ModifierRig, choice: BodyChoice, joint: number): number {
  const { parent: name } = choice.get(joint)!;
  if (name !== undefined) {
    const parent = rig.joint(name, `the parent of ${rig.quote(joint)}`);
    if (rig.isWithin(joint, parent))
      throw rig.error(
        `${rig.quote(joint)} moves ${rig.quote(parent)}, which cannot be its parent. Name another body.`,
      );
    if (choice.has(parent)) return parent;
    throw rig.error(
      `the parent of ${rig.quote(joint)} is ${rig.quote(parent)}, which is not a body. Name a body.`,
    );
  }
  const anatomical = humanoidParent(rig, choice, joint);
  if (anatomical !== undefined && !rig.isWithin(anatomical, joint)) return anatomical;
  let ancestor = rig.skeleton.parents[joint];
  while (ancestor >= 0 && !choice.has(ancestor)) ancestor = rig.skeleton.parents[ancestor];
  return ancestor;
}

/** The nearest body above a humanoid bone in a human, whatever the file's hierarchy says. */
function humanoidParent({ skeleton }: ModifierRig, choice: BodyChoice, joint: number): number | undefined {
  let bone = humanoidProfile.bones.find(({ name }) => skeleton.humanoid.get(name) === joint);
  while (bone) {
    const { parent } = bone;
    const above = skeleton.humanoid.get(parent ?? '');
    if (above !== undefined && choice.has(above)) return above;
    bone = humanoidProfile.bones.find(({ name }) => name === parent);
  }
  return undefined;
}
