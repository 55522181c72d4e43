// The options and set-up that ccdIk, fabrikIk and jacobianIk share.
// In: a root, tips and limits. Out: the set-up that shaders/modifiers/ik/chain-solver.wgsl reads.
import { checkChoice, checkInteger, checkOptions, invalidArgument } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import type { ModifierOptions, ModifierSetup, StructValues, TargetOption } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** How far a joint may rotate, in radians. */
export type JointLimit =
  | {
      /** The only axis that the joint rotates about, in model space at rest. */
      hinge: ArrayLike<number>;
      /** Default -π. */
      min?: number;
      /** Default π. */
      max?: number;
    }
  | {
      /** The maximum swing of the joint's bone, to any side. 0 keeps the bone straight. */
      cone: number;
      /** The maximum twist about the bone, either way. Default π. */
      twist?: number;
    };

export interface ChainTipOptions {
  /** The joint that reaches for the target. */
  tip: string;
  /** A point in the tip's own space that reaches instead of the tip, so that the tip rotates too. Default none. */
  tipOffset?: ArrayLike<number>;
  /** The target for characters that have none of their own. Default: none, and the chain is left as animated. */
  target?: TargetOption;
}

export interface ChainSolverOptions extends ModifierOptions {
  /** The first joint that rotates. Its position does not change. */
  root: string;
  /** The maximum per pose. Fewer run once within `tolerance`, or for a character small on screen. Default 32. */
  iterations?: number;
  /** The distance from the target that is close enough, as a fraction of the chain's length. Default 0.001. */
  tolerance?: number;
  /** For every joint that `limits` leaves out. Default none. */
  limit?: JointLimit;
  /** By joint name. */
  limits?: Readonly<Record<string, JointLimit>>;
  /** What limits are measured from. Default 'rest'. */
  limitsFrom?: 'rest' | 'animation';
  /** 'cold', the default, starts from the animated pose. 'warm' continues from the last solution, which is faster. */
  start?: 'cold' | 'warm';
}

/** For `fabrikIk` and `ccdIk`. */
export interface ChainIkOptions extends ChainSolverOptions, ChainTipOptions {}

export const TIP_OPTIONS = ['tip', 'tipOffset', 'target'] as const;
export const SOLVER_OPTIONS = [
  'root',
  'iterations',
  'tolerance',
  'limit',
  'limits',
  'limitsFrom',
  'start',
] as const;

const MAX_ITERATIONS = 1024;
const LIMIT = { hinge: 1, cone: 2 } as const;

export type ChainBone = { joint: number; next: number; offset: number[] };

/** The bones from `root` to a tip. With an offset, the tip has a bone too. */
export function chainBones(rig: ModifierRig, root: number, { tip, tipOffset }: ChainTipOptions): ChainBone[] {
  const joints = rig.chain(root, rig.joint(tip, 'tip'));
  const { translations } = rig.skeleton.rest;
  const bones = joints.slice(1).map((next, i) => ({
    joint: joints[i],
    next,
    offset: [...translations.subarray(next * 3, next * 3 + 3)],
  }));
  if (tipOffset !== undefined)
    bones.push({ joint: joints[joints.length - 1], next: -1, offset: rig.vector('tipOffset', tipOffset) });
  if (bones.length > 0) return bones;
  throw rig.error(`${rig.quote(root)} is both root and tip, so there is no bone. Name a tip farther out.`);
}

/** @param workPerLink The vec4s of working memory that the solver needs for itself. */
export function chainSetup(
  rig: ModifierRig,
  options: ChainSolverOptions,
  tips: readonly ChainTipOptions[],
  workPerLink: number,
): Omit<ModifierSetup, 'wgsl'> {
  const { iterations = 32, tolerance = 0.001, limitsFrom = 'rest', start = 'cold' } = options;
  const root = rig.joint(options.root, 'root');
  const bones = new Map<number, ChainBone & { tips: number }>();
  tips.forEach((tip, index) => {
    for (const bone of chainBones(rig, root, tip))
      bones.set(bone.joint, { ...bone, tips: (bones.get(bone.joint)?.tips ?? 0) | (1 << index) });
  });
  const joints = [...bones.keys()];
  const limits = limitsByJoint(rig, options, joints);
  const bendAxis = straightBendAxis(rig, root, rig.joint(tips[0].tip));
  const { parents, rest } = rig.skeleton;
  const links = [...bones.values()].map(({ joint, next, offset, tips }) => ({
    joint,
    next,
    tips,
    parent: Math.max(joints.indexOf(parents[joint]), 0),
    axis: rig.toJointAxis(parents[joint], bendAxis),
    bone: offset.some(Boolean)
      ? vec3d.normalize(offset.map((part, axis) => part * rest.scales[joint * 3 + axis]))
      : [0, 1, 0],
    ...limitFields(rig, joint, limits.get(joint) ?? options.limit),
  }));
  const isWarm = checkChoice(rig.operation, 'start', start, ['cold', 'warm']) === 'warm';
  return {
    writes: joints,
    rotationOnly: true,
    work: joints.length * (1 + workPerLink),
    state: isWarm ? joints.length : 0,
    constants: { hasLimits: limits.size > 0 || options.limit !== undefined },
    settings: {
      base: parents[root],
      iterations: checkInteger(rig.operation, 'iterations', iterations, 1, MAX_ITERATIONS),
      tolerance: rig.number('tolerance', tolerance, 0, 1),
      limitsFollowAnimation:
        checkChoice(rig.operation, 'limitsFrom', limitsFrom, ['rest', 'animation']) !== 'rest',
      isWarm,
    },
    lists: {
      Link: links,
      Tip: tips.map(({ tip, tipOffset }) => ({ joint: rig.joint(tip), offset: tipOffset })),
    },
    targets: [{ name: 'target', default: tips[0].target }],
  };
}

/** Model space: the axis that bows a straight chain forward, or up if the chain points forward. */
function straightBendAxis(rig: ModifierRig, root: number, tip: number): Float64Array {
  const line = vec3d.normalize(vec3d.subtract(rig.restPosition(tip), rig.restPosition(root)));
  const { forward, up } = rig;
  return vec3d.cross(Math.abs(vec3d.dot(line, forward)) < 0.9 ? forward : up, line);
}

function limitsByJoint(
  rig: ModifierRig,
  { limits = {} }: ChainSolverOptions,
  joints: number[],
): Map<number, JointLimit> {
  if (typeof limits !== 'object' || limits === null || Array.isArray(limits))
    throw invalidArgument(rig.operation, 'limits', 'limits by joint name', limits);
  return new Map(
    Object.entries(limits).map(([name, limit]) => {
      const joint = rig.joint(name);
      if (joints.includes(joint)) return [joint, limit];
      throw rig.error(
        `limits names "${name}", which the chain does not rotate. Name one from the root to the tip's parent.`,
      );
    }),
  );
}

function limitFields(rig: ModifierRig, joint: number, limit: JointLimit | undefined): StructValues {
  if (limit === undefined) return {};
  const what = `the limit of ${rig.quote(joint)}`;
  if (typeof limit === 'object' && limit !== null && 'hinge' in limit) {
    checkOptions(`${rig.operation}: ${what}`, limit, ['hinge', 'min', 'max']);
    const min = rig.number(`min in ${what}`, limit.min ?? -Math.PI, -2 * Math.PI, 2 * Math.PI);
    const max = rig.number(`max in ${what}`, limit.max ?? Math.PI, min, 2 * Math.PI);
    const axis = rig.toJointAxis(rig.skeleton.parents[joint], rig.direction(`hinge in ${what}`, limit.hinge));
    return { limit: LIMIT.hinge, axis, range: [min, max] };
  }
  checkOptions(`${rig.operation}: ${what}`, limit, ['cone', 'twist']);
  const cone = rig.number(`cone in ${what}`, limit.cone, 0, Math.PI);
  return {
    limit: LIMIT.cone,
    range: [cone, rig.number(`twist in ${what}`, limit.twist ?? Math.PI, 0, Math.PI)],
  };
}
