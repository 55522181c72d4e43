// In: the user's chains. Out: unbranched runs of links, each link with its own tuning.
import { checkChoice, checkOptions, invalidArgument } from '../../common/check.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import type { SpringBonesOptions } from './spring-bones.js';

export type SpringPreset = 'longHair' | 'ponytail' | 'cape' | 'antenna' | 'slungWeapon';

/** How a joint swings. The numbers mean what they do in a VRM file. */
export interface SpringTuning<Value = number> {
  /** The pull back toward the pose, 0 or more. Default 1. */
  stiffness?: Value;
  /** The fraction of its speed through the air that a tail loses in 1/60 s, from 0 to 1. Default 0.4. */
  damping?: Value;
  /** A pull on the same scale as `stiffness`. The Earth's is 0.16. Default 0. */
  gravity?: Value;
  /** World space. Default -Y. */
  gravityDirection?: ArrayLike<number>;
  /** Model space: the size of the sphere at the tail that colliders push. Default 0.02 units; 0 in mode 'vrm'. */
  radius?: Value;
  /** The widest swing away from the pose, from 0 to π. Default π. */
  limit?: Value;
}

export interface SpringJointOptions extends SpringTuning {
  joint: string;
}

/**
 * Options for one chain or for all chains. A list of numbers is spread evenly from the root to the farthest tip, so
 * `[2, 0.5]` is a ramp, and a list with one number per joint gives each joint its own value.
 */
export interface SpringStyle extends SpringTuning<number | readonly number[]> {
  /** Values to start from. An option given beside the preset overrides it. */
  preset?: SpringPreset;
  /**
   * Where a last joint's tail lies, in that joint's space. False makes that joint only the tail of the previous joint.
   * Default: a copy of the bone that leads to the joint.
   */
  tail?: ArrayLike<number> | false;
  /** A joint whose motion, and so the character's, causes no swing. Default: none. */
  center?: string;
}

/** Give `root`, with or without `tip`, or else `joints`. */
export interface SpringChainOptions extends SpringStyle {
  /** Without `tip`, all of the root's descendants swing too, branches included. A fork points at its first child. */
  root?: string;
  tip?: string;
  /** Root first. Each joint descends from the previous joint. Joints that are left out between them stay rigid. */
  joints?: readonly (string | SpringJointOptions)[];
  /** The colliders that act on the chain, by name or by index. Default: all. */
  colliders?: readonly (string | number)[];
}

/** Values for spring-bones.wgsl's `Link`. */
export type Link = {
  joint: number;
  child: number;
  tail: number[];
  stiffness: number;
  damping: number;
  gravity: number[];
  radius: number;
  minCosine: number;
};

/** An unbranched part of a chain: each link is the child of the previous link. The shader's `Chain`. */
export interface Run {
  readonly links: Link[];
  readonly center: number;
  readonly colliders: SpringChainOptions['colliders'];
}

/** A joint of a chain. `next` is the joint that it points at, or -1. */
interface Member {
  readonly joint: number;
  readonly next: number;
  readonly depth: number;
  readonly own?: SpringTuning;
}

const TUNING = ['stiffness', 'damping', 'gravity', 'gravityDirection', 'radius', 'limit'] as const;
export const STYLE_OPTIONS = /* @__PURE__ */ [TUNING, ['preset', 'tail', 'center'] as const].flat();
export const MAX_FORCE = 1e6;

const SPRING_PRESETS: Readonly<Record<SpringPreset, SpringStyle>> = {
  longHair: { stiffness: [0.6, 0.2], damping: 0.25, gravity: 0.16, limit: 1.2 },
  ponytail: { stiffness: [0.9, 0.3], damping: 0.14, gravity: 0.16, limit: 1.4 },
  cape: { stiffness: [0.35, 0.1], damping: 0.18, gravity: 0.2, limit: 1.3 },
  antenna: { stiffness: [3, 2], damping: 0.06, gravity: 0, limit: 0.7 },
  slungWeapon: { stiffness: 2.5, damping: 0.2, gravity: 0.16, limit: 0.25 },
};

const STEP = 1 / 60;
/** In multiples of `unit`: the tail of a last joint that has no bone leading to it. */
const STUB_LENGTH = 0.07;

export function findRuns(rig: ModifierRig, options: SpringBonesOptions, unit: number): Run[] {
  const { chains, mode } = options;
  if (!Array.isArray(chains) || chains.length === 0)
    throw invalidArgument(rig.operation, 'chains', 'a list of one or more chains', chains);
  const defaults = { stiffness: 1, damping: 0.4, radius: mode === 'vrm' ? 0 : 0.02 * unit, limit: Math.PI };
  const runs: Run[] = [];
  const taken = new Set<number>();
  chains.forEach((given: string | SpringChainOptions, index) => {
    const what = `chains[${index}]`;
    const chain = typeof given === 'string' ? { root: given } : given;
    checkOptions(`${rig.operation}: ${what}`, chain, [
      ...STYLE_OPTIONS,
      'root',
      'tip',
      'joints',
      'colliders',
    ]);
    const style = { ...defaults, ...styleOf(rig, options), ...styleOf(rig, chain) };
    const center = style.center === undefined ? -1 : rig.joint(style.center, 'center');
    const members = findMembers(rig, chain, what);
    const deepest = members.reduce((max, { depth }) => Math.max(max, depth), 1);
    const swinging = members.filter(({ next }) => next >= 0 || style.tail !== false);
    if (swinging.length === 0)
      throw rig.error(`${what} is only a tail, ${rig.quote(members[0].joint)}. Add a joint, or a \`tail\`.`);
    let run: Run | undefined;
    for (const member of swinging) {
      if (taken.has(member.joint))
        throw rig.error(`${rig.quote(member.joint)} is in two chains. Leave it out of one.`);
      taken.add(member.joint);
      if (run?.links.at(-1)?.child !== member.joint)
        runs.push((run = { links: [], center, colliders: chain.colliders }));
      const tuning = tune(rig, { ...style, ...defined(member.own ?? {}) }, member.depth / deepest, unit);
      run.links.push({ joint: member.joint, ...findTail(rig, member, style, unit), ...tuning });
    }
  });
  return runs;
}

function defined<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

function styleOf(rig: ModifierRig, style: SpringStyle): SpringStyle {
  if (style.preset === undefined) return defined(style);
  const names = Object.keys(SPRING_PRESETS) as SpringPreset[];
  return { ...SPRING_PRESETS[checkChoice(rig.operation, 'preset', style.preset, names)], ...defined(style) };
}

/** Depth first, so that a joint's first child comes straight after it. */
function findMembers(rig: ModifierRig, { root, tip, joints }: SpringChainOptions, what: string): Member[] {
  if (joints !== undefined) {
    if (root !== undefined || tip !== undefined)
      throw rig.error(`${what} has \`joints\` as well as a root or a tip. Give one or the other.`);
    const entries = Array.isArray(joints)
      ? joints.map((entry) => (typeof entry === 'string' ? { joint: entry } : entry))
      : [];
    for (const entry of entries)
      checkOptions(`${rig.operation}: ${what}.joints`, entry, [...TUNING, 'joint']);
    const path = rig.joints(
      entries.map(({ joint }) => joint),
      `${what}.joints`,
    );
    path.slice(1).forEach((joint, index) => rig.chain(path[index], joint));
    return path.map((joint, depth) => ({ joint, depth, next: path[depth + 1] ?? -1, own: entries[depth] }));
  }
  const first = rig.joint(root as string, `${what}.root`);
  if (tip !== undefined) {
    const path = rig.chain(first, rig.joint(tip, `${what}.tip`));
    return path.map((joint, depth) => ({ joint, depth, next: path[depth + 1] ?? -1 }));
  }
  const children = rig.skeleton.names.map((): number[] => []);
  rig.skeleton.parents.forEach((parent, joint) => children[parent]?.push(joint));
  const members: Member[] = [];
  const waiting = [{ joint: first, depth: 0 }];
  for (let top = waiting.pop(); top; top = waiting.pop()) {
    const depth = top.depth + 1;
    members.push({ ...top, next: children[top.joint][0] ?? -1 });
    waiting.push(...children[top.joint].map((joint) => ({ joint, depth })).reverse());
  }
  return members;
}

function findTail(
  rig: ModifierRig,
  member: Member,
  style: SpringStyle,
  unit: number,
): Pick<Link, 'child' | 'tail'> {
  const { joint, next } = member;
  const { parents } = rig.skeleton;
  if (next >= 0 && parents[next] === joint) return { child: next, tail: [0, 0, 0] };
  if (next < 0 && style.tail !== undefined)
    return { child: -1, tail: rig.vector('tail', style.tail as ArrayLike<number>) };
  const [from, to] = next >= 0 ? [joint, next] : [parents[joint], joint];
  let bone = vec3d.subtract(rig.restPosition(to), rig.restPosition(from));
  if (next < 0 && vec3d.length(bone) < 1e-6 * unit)
    bone = vec3d.scale(vec3d.normalize(mat4d.getAxis(rig.restMatrix(joint), 1)), STUB_LENGTH * unit);
  return { child: -1, tail: rig.toJointSpace(joint, bone) };
}

/** @param along From 0 at the root to 1 at the farthest tip. */
function tune(
  rig: ModifierRig,
  style: SpringStyle,
  along: number,
  unit: number,
): Omit<Link, 'joint' | 'child' | 'tail'> {
  const read = (
    name: Exclude<(typeof TUNING)[number], 'gravityDirection'>,
    min: number,
    max?: number,
  ): number => {
    const values = [style[name] ?? 0].flat().map((value) => rig.number(name, value, min, max));
    if (values.length === 0) throw invalidArgument(rig.operation, name, 'one or more numbers', values);
    const at = along * (values.length - 1);
    return values[Math.floor(at)] + (values[Math.ceil(at)] - values[Math.floor(at)]) * (at % 1);
  };
  const gravity = read('gravity', -MAX_FORCE, MAX_FORCE) * unit * STEP;
  return {
    stiffness: read('stiffness', 0, MAX_FORCE) * unit * STEP,
    damping: read('damping', 0, 1),
    gravity: rig
      .direction('gravityDirection', style.gravityDirection ?? [0, -1, 0])
      .map((part) => part * gravity),
    radius: read('radius', 0, MAX_FORCE * unit),
    minCosine: Math.max(Math.cos(read('limit', 0, Math.PI) / 2) - 1e-9, 0),
  };
}
