import own from '../../../shaders/modifiers/body/proportions.wgsl?raw';
import { checkNumber, invalidArgument } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import { SIDES } from '../../humanoid/profile.js';
import { commonAncestor } from '../ground/legs.js';
import { defineModifier, type Modifier, type ModifierOptions } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

export interface ProportionsOptions extends ModifierOptions {
  /**
   * Bones that change length together, each named by the joint that it starts at. A group's name is an input, so it
   * is letters, digits and underscores. Default, for a humanoid: legs, arms, spine, neck and shoulders.
   */
  groups?: Readonly<Record<string, readonly string[]>>;
  /** The lowest of these joints keeps its height. Default: a humanoid's feet and toes, or else none. */
  feet?: readonly string[];
}

type Stretch = { joint: number; axis: ArrayLike<number>; group: number };

const MAX_FACTOR = 10;
/** Each bone is also looked up with the prefixes Left and Right. */
const HUMANOID_GROUPS = {
  legs: ['UpperLeg', 'LowerLeg'],
  arms: ['UpperArm', 'LowerArm'],
  spine: ['Spine', 'Chest', 'UpperChest'],
  neck: ['Neck'],
  shoulders: ['Shoulder'],
};

const define = /* @__PURE__ */ defineModifier<ProportionsOptions>({
  kind: 'proportions',
  options: ['groups', 'feet'],
  setup(options, rig) {
    const groups = findGroups(rig, options.groups);
    const names = [...groups.keys()];
    const bones = findBones(rig, [...groups.values()]);
    const stretches = [...bones.values()].flatMap(({ joint, axis, group }) =>
      childrenOf(rig, joint).map((child) => ({ joint: child, axis, group })),
    );
    const feet = findFeet(rig, options.feet, bones);
    const tops = feet.flatMap(({ joint, shin }) => [rig.skeleton.parents[joint], shin?.joint ?? joint]);
    const hips = feet.length > 0 ? commonAncestor(rig, [...tops, ...hipsOf(rig, stretches, feet)]) : -1;
    if (feet.length > 0 && hips < 0)
      throw rig.error('the feet have no common ancestor. Name feet that have one.');

    const reach = longestStretch(rig, stretches, feet);
    let maxChange = 0;
    return {
      wgsl: [
        own,
        `struct Inputs { ${names.map((name) => `${name}: f32`)} }`,
        `fn groupFactor(group: u32) -> f32 { return array(${names.map((name) => `inputs.${name}`)})[group]; }`,
      ],
      writes: [hips, ...[...stretches, ...feet].map(({ joint }) => joint)],
      settings: { hips },
      inputs: Object.fromEntries(names.map((name) => [name, 1])),
      lists: { Stretch: stretches, Foot: feet },
      constants: { maxFeet: Math.max(feet.length, 1) },
      // Once for the bones themselves, and once for the lift that keeps the feet in place.
      boundsMargin: () => 2 * maxChange * reach,
      checkInput(name, values, operation) {
        const changes = Array.from(values, (value) => checkNumber(operation, name, value, 0, MAX_FACTOR) - 1);
        maxChange = changes.reduce((max, change) => Math.max(max, Math.abs(change)), maxChange);
      },
    };
  },
});

/**
 * Gives each character its own bone lengths, while all share the same clips. Each group is an input: a factor from 0 to
 * 10, which starts at 1. The hips rise or sink so that the feet stay on the ground, and the culling bounds grow as
 * needed. Put it before IK, foot placement and springs. `lod` is false by default.
 *
 * @example
 * const crowd = await engine.createCrowd({ character, modifiers: [proportions()] });
 * crowd.modifier('proportions').set(id, 'legs', 1.15);
 */
export function proportions(options: ProportionsOptions = {}): Modifier {
  return define({ lod: false, ...options });
}

function childrenOf(rig: ModifierRig, parent: number): number[] {
  return [...rig.skeleton.parents.keys()].filter((joint) => rig.skeleton.parents[joint] === parent);
}

function humanoidJoints(rig: ModifierRig, bones: readonly string[]): number[] {
  return bones.flatMap((bone) =>
    ['', ...SIDES].flatMap((side) => rig.skeleton.humanoid.get(side + bone) ?? []),
  );
}

function findGroups(rig: ModifierRig, given: ProportionsOptions['groups']): Map<string, number[]> {
  if (given === undefined) {
    if (rig.skeleton.humanoid.size === 0)
      throw rig.error(`${rig.skeleton.name} is not a humanoid. Name its bones in \`groups\`.`);
    return new Map(
      Object.entries(HUMANOID_GROUPS).map(([name, bones]) => [name, humanoidJoints(rig, bones)]),
    );
  }
  const entries = typeof given === 'object' && given !== null ? Object.entries(given) : [];
  if (entries.length === 0) throw invalidArgument(rig.operation, 'groups', 'one or more named lists', given);
  return new Map(
    entries.map(([name, members]) => {
      if (!/^[a-z]\w*$/i.test(name))
        throw invalidArgument(rig.operation, "a group's name", 'a letter, then letters, digits or _', name);
      const joints = rig.joints(members, `groups.${name}`);
      const leaf = joints.find((joint) => childrenOf(rig, joint).length === 0 && !detachedFootOf(rig, joint));
      if (leaf !== undefined)
        throw rig.error(
          `no joint hangs on ${rig.quote(leaf)}, so it has no length. Name the joint above it.`,
        );
      return [name, joints];
    }),
  );
}

/** The humanoid foot that belongs to this shin, if the foot is not the shin's descendant. */
function detachedFootOf(rig: ModifierRig, shin: number): number | undefined {
  const { humanoid } = rig.skeleton;
  const foot = humanoid.get(`${SIDES.find((side) => humanoid.get(`${side}LowerLeg`) === shin)}Foot`);
  return foot === undefined || rig.isWithin(shin, foot) ? undefined : foot;
}

/** The bones that stretch, by the joint that each starts at. A humanoid bone includes its twist bones. */
function findBones(rig: ModifierRig, groups: readonly number[][]): Map<number, Stretch> {
  const mapped = [...rig.skeleton.humanoid.values()];
  const named = new Set(groups.flat());
  const bones = new Map<number, Stretch>();
  const add = (joint: number, group: number, isHumanoid: boolean): void => {
    if (bones.has(joint)) throw rig.error(`${rig.quote(joint)} is in two groups. Leave it out of one.`);
    const children = childrenOf(rig, joint);
    const onward = children.filter((child) => mapped.some((bone) => rig.isWithin(child, bone)));
    const foot = detachedFootOf(rig, joint);
    const ends = foot === undefined ? (onward.length > 0 ? onward : children) : [foot];
    const line = vec3d.create();
    for (const end of ends)
      vec3d.add(line, vec3d.subtract(rig.restPosition(end), rig.restPosition(joint)), line);
    bones.set(joint, { joint, axis: vec3d.normalize(rig.toJointSpace(joint, line)), group });
    for (const child of isHumanoid ? onward : [])
      if (!mapped.includes(child) && !named.has(child)) add(child, group, true);
  };
  groups.forEach((joints, group) => joints.forEach((joint) => add(joint, group, mapped.includes(joint))));
  return bones;
}

type Foot = { joint: number; restHeight: number; shin?: Stretch };

/** Parents first, so that toes are measured after their foot has been moved. */
function findFeet(
  rig: ModifierRig,
  given: readonly string[] | undefined,
  bones: Map<number, Stretch>,
): Foot[] {
  const isNone = Array.isArray(given) && given.length === 0;
  const joints =
    given === undefined ? humanoidJoints(rig, ['Foot', 'Toes']) : isNone ? [] : rig.joints(given, 'feet');
  const shins = humanoidJoints(rig, ['LowerLeg']);
  return joints
    .sort((a, b) => a - b)
    .map((joint) => {
      const shin = shins.find((shin) => detachedFootOf(rig, shin) === joint);
      return {
        joint,
        restHeight: rig.restPosition(joint)[1],
        shin:
          shin === undefined ? undefined : (bones.get(shin) ?? { joint: shin, axis: [0, 0, 0], group: 0 }),
      };
    });
}

/** The start of every stretching bone above a foot. The joint that is lifted must be an ancestor of them all. */
function hipsOf(rig: ModifierRig, stretches: readonly Stretch[], feet: readonly Foot[]): number[] {
  return stretches
    .filter(({ joint }) => feet.some((foot) => rig.isWithin(joint, foot.joint)))
    .map(({ joint }) => rig.skeleton.parents[joint]);
}

/** Model space: the largest total length of stretching bones between a root and any joint. */
function longestStretch(rig: ModifierRig, stretches: readonly Stretch[], feet: readonly Foot[]): number {
  const { parents } = rig.skeleton;
  const span = (from: number, to: number): number =>
    vec3d.distance(rig.restPosition(from), rig.restPosition(to));
  const moved = new Set(stretches.map(({ joint }) => joint));
  const totals: number[] = [];
  parents.forEach((parent, joint) =>
    totals.push((totals[parent] ?? 0) + (moved.has(joint) ? span(parent, joint) : 0)),
  );
  for (const { joint, shin } of feet) if (shin) totals.push(totals[shin.joint] + span(shin.joint, joint));
  return totals.reduce((max, total) => Math.max(max, total));
}
