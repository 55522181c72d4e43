// In: the arguments of `setJoints` or `setBodies`. Out: an override for each body that they name, or an error.
import { checkNumber, checkNumbers, checkOptions, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import {
  toNumbers,
  type ListInput,
  type MatrixLike,
  type Vector3Like,
  type Vector4Like,
} from '../../common/vectors.js';
import type { RagdollBody } from '../model.js';
import type { RagdollSetup } from '../setup.js';
import {
  centerOffset,
  poseOfMatrix,
  rotationOf,
  type BodyOverride,
  type BodyOverrides,
} from './body-poses.js';

/** World space. Each list has a value for each joint or body. For several ids, one character follows another. */
export interface WorldTransforms {
  /** Without them, bones keep their lengths. */
  positions?: ListInput<Vector3Like>;
  rotations: ListInput<Vector4Like>;
}

/** World space, in the order in which `crowd.readJoints` gives them. Their scales are ignored. */
export interface WorldMatrices {
  matrices: ListInput<MatrixLike>;
}

export interface ReleaseOptions {
  /** Default: all. The first body's joint takes all the others with it. */
  joints?: readonly string[];
  /** Seconds. Default 0.25. */
  fade?: number;
}

/** Gives the overrides of the character at an index among the ids. */
export type OverridesOf = (index: number, scale: number) => BodyOverrides;

/** Seconds. */
const DEFAULT_FADE = 0.25;
const MAX_FADE = 60;
const WIDTHS = { vector3: 3, quaternion: 4, matrix: 16 } as const;

/** The indexes of the bodies that have these joints. */
function checkBodies({ rig, model }: RagdollSetup, operation: string, names: readonly string[]): number[] {
  if (!Array.isArray(names) || names.length === 0 || names.some((name) => typeof name !== 'string'))
    throw invalidArgument(operation, 'the joints', 'a list of one or more names', names);
  const refuse = (problem: string): PhalanxError =>
    new PhalanxError('invalid-argument', `${operation}: ${problem}`);
  const bodies: number[] = [];
  for (const name of names) {
    const joint = rig.skeleton.joint(name, operation);
    const body = model.bodies.findIndex((each) => each.joint === joint);
    if (body < 0)
      throw refuse(
        `${rig.quote(joint)} has no body. Add it to ragdoll({ bodies }), or name one of ${model.bodies.map((each) => rig.quote(each.joint)).join(', ')}.`,
      );
    if (bodies.includes(body)) throw refuse(`the joints have ${rig.quote(joint)} twice. Name it once.`);
    bodies.push(body);
  }
  return bodies;
}

function checkBodiesOrAll(
  setup: RagdollSetup,
  operation: string,
  names: readonly string[] | undefined,
): number[] {
  return names === undefined ? [...setup.model.bodies.keys()] : checkBodies(setup, operation, names);
}

export function checkJointTransforms(
  setup: RagdollSetup,
  names: readonly string[],
  input: WorldTransforms | WorldMatrices,
  idCount: number,
): OverridesOf {
  const bodies = checkBodies(setup, 'setJoints', names);
  const count = idCount * bodies.length;
  checkOptions('setJoints', input, ['positions', 'rotations', 'matrices']);
  if ('matrices' in input) {
    if ('positions' in input || 'rotations' in input)
      throw new PhalanxError(
        'invalid-argument',
        'setJoints: give either matrices or rotations and positions.',
      );
    const matrices = checkMatrices('setJoints', input.matrices, count);
    return overridesOf(setup, bodies, ({ joint }, item) => poseOfMatrix(setup, joint, matrices[item]));
  }
  const transforms = checkTransforms('setJoints', input, count);
  return overridesOf(setup, bodies, ({ joint }, item) => {
    const { position, rotation } = transforms[item];
    const rest = rotationOf(setup.rig.restMatrix(joint));
    return { pivot: position, rotation: quatd.multiply(rotation, quatd.conjugate(rest)) };
  });
}

export function checkBodyTransforms(
  setup: RagdollSetup,
  names: readonly string[] | undefined,
  input: WorldTransforms,
  idCount: number,
): OverridesOf {
  const bodies = checkBodiesOrAll(setup, 'setBodies', names);
  checkOptions('setBodies', input, ['positions', 'rotations']);
  const transforms = checkTransforms('setBodies', input, idCount * bodies.length);
  return overridesOf(setup, bodies, (body, item, scale) => {
    const { position, rotation } = transforms[item];
    return { pivot: position && vec3d.subtract(position, centerOffset(body, rotation, scale)), rotation };
  });
}

export function checkRelease(
  setup: RagdollSetup,
  options: ReleaseOptions,
): { bodies: number[]; fade: number } {
  checkOptions('release', options, ['joints', 'fade']);
  return {
    bodies: checkBodiesOrAll(setup, 'release', options.joints),
    fade: checkNumber('release', 'fade', options.fade ?? DEFAULT_FADE, 0, MAX_FADE),
  };
}

export function checkMatrices(operation: string, input: ListInput<MatrixLike>, count: number): number[][] {
  const matrices = checkItems(operation, 'matrices', input, 'matrix', count);
  const flat = matrices.findIndex((matrix) => mat4d.determinant(matrix) === 0);
  if (flat >= 0) throw invalidArgument(operation, `matrix ${flat}`, 'one with no scale of 0', matrices[flat]);
  return matrices;
}

function checkTransforms(
  operation: string,
  input: WorldTransforms,
  count: number,
): { position: number[] | undefined; rotation: number[] }[] {
  const positions =
    input.positions === undefined
      ? []
      : checkItems(operation, 'positions', input.positions, 'vector3', count);
  return checkItems(operation, 'rotations', input.rotations, 'quaternion', count).map((rotation, item) => {
    const length = Math.hypot(...rotation);
    if (length < 1e-15) throw invalidArgument(operation, `rotation ${item}`, 'a quaternion', rotation);
    return { position: positions[item], rotation: rotation.map((part) => part / length) };
  });
}

/** Returns a copy of each of `count` values. */
function checkItems(
  operation: string,
  what: string,
  input: ListInput<Vector3Like | MatrixLike>,
  kind: keyof typeof WIDTHS,
  count: number,
): number[][] {
  const width = WIDTHS[kind];
  const numbers = toNumbers(operation, what, input, kind);
  if (numbers?.length !== count * width)
    throw invalidArgument(operation, what, `${count * width} numbers, or a list of ${count} objects`, input);
  checkNumbers(operation, what, numbers, count * width);
  const all = Array.from(numbers);
  return Array.from({ length: count }, (_, item) => all.slice(item * width, (item + 1) * width));
}

function overridesOf(
  { model }: RagdollSetup,
  bodies: readonly number[],
  overrideOf: (body: RagdollBody, item: number, scale: number) => BodyOverride,
): OverridesOf {
  return (index, scale) => {
    const overrides: BodyOverride[] = [];
    bodies.forEach(
      (body, at) => (overrides[body] = overrideOf(model.bodies[body], index * bodies.length + at, scale)),
    );
    return overrides;
  };
}
