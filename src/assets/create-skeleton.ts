import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkList,
  checkNumber,
  checkOptions,
  invalidArgument,
} from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import { readVector } from '../common/vectors.js';
import {
  EXPRESSION_OVERRIDES,
  linkExpressions,
  OVERRIDE_GROUPS,
  type ExpressionOptions,
} from './expression.js';
import type { Pose } from './pose.js';
import { Skeleton, type MorphBinding } from './skeleton.js';
import type { JointInput, SkeletonInput } from './vector-inputs.js';

export interface JointOptions {
  /** Unique within the skeleton. */
  name: string;
  /** A joint's name, or its index in the list. Leave it out, or give -1, for a root. */
  parent?: string | number;
  /** Rest position in the parent's space, metres. Default [0, 0, 0]. */
  translation?: ArrayLike<number>;
  /** Rest rotation in the parent's space, xyzw; it is normalised. Default identity. */
  rotation?: ArrayLike<number>;
  /** Default [1, 1, 1]. */
  scale?: ArrayLike<number>;
}

export interface MorphOptions {
  name: string;
  /** The node whose meshes it deforms, where several have a morph of this name. */
  node?: string;
  /** Rest weight. Default 0. */
  weight?: number;
}

export interface SkeletonOptions {
  /** Used in messages. */
  name?: string;
  /** In any order. The order is kept, except that a parent moves up before its first child. */
  joints: readonly JointOptions[];
  morphs?: readonly (string | MorphOptions)[];
  /** Named mixes of morphs. Names that are given the very same list or object are aliases of one expression. */
  expressions?: ReadonlyMap<string, readonly MorphBinding[] | ExpressionOptions>;
  /** Humanoid bone name to joint name. Without it the bones are detected when first asked for. */
  humanoid?: Readonly<Record<string, string>>;
}

const OPERATION = 'createSkeleton';

/**
 * Builds a skeleton in code.
 *
 * @example
 * const arm = createSkeleton({
 *   joints: [{ name: 'shoulder' }, { name: 'elbow', parent: 'shoulder', translation: [0.3, 0, 0] }],
 * });
 */
export function createSkeleton(options: SkeletonInput): Skeleton {
  checkOptions(OPERATION, options, ['name', 'joints', 'morphs', 'expressions', 'humanoid']);
  const { name = 'the skeleton', joints, expressions = new Map<string, never>() } = options;
  if (typeof name !== 'string') throw invalidArgument(OPERATION, 'name', 'some text', name);
  if (!Array.isArray(joints) || joints.length === 0) {
    throw invalidArgument(OPERATION, 'joints', 'a list of at least one joint', joints);
  }
  const listedParents = resolveParents(joints, name);
  const order = parentsFirst(listedParents, joints);
  const sorted = order.map((listed): JointInput => joints[listed]);
  const jointByName = new Map(sorted.map((joint, index) => [joint.name, index]));
  const jointNamed = (wanted: string): number => {
    const joint = jointByName.get(wanted);
    if (joint === undefined) throw unknownName(OPERATION, 'joint', wanted, name, [...jointByName.keys()]);
    return joint;
  };

  const morphs = Array.from(checkList(OPERATION, 'morphs', options.morphs ?? []), checkMorph);
  const { humanoid } = options;
  if (humanoid && (typeof humanoid !== 'object' || Symbol.iterator in humanoid))
    throw invalidArgument(OPERATION, 'humanoid', "an object such as { Hips: 'pelvis' }", humanoid);
  return new Skeleton({
    name,
    names: sorted.map((joint) => joint.name),
    parents: Int32Array.from(order, (listed) =>
      listedParents[listed] < 0 ? -1 : jointNamed(joints[listedParents[listed]].name),
    ),
    rest: restPose(sorted, morphs),
    morphs: morphs.map((morph) => ({ name: morph.name, node: morph.node ?? '' })),
    expressions: linkExpressions(checkExpressions(expressions, morphs.length)),
    humanoid: humanoid && new Map(Object.entries(humanoid).map(([bone, joint]) => [bone, jointNamed(joint)])),
  });
}

function checkMorph(given: string | MorphOptions, index: number): MorphOptions {
  const morph = typeof given === 'string' ? { name: given } : given;
  if (typeof morph?.name !== 'string' || typeof (morph.node ?? '') !== 'string')
    throw invalidArgument(OPERATION, `morph ${index}`, 'a name, or { name, node } with text for each', given);
  return morph;
}

/** Copies each expression once, so that aliases still share an object. */
function checkExpressions(
  expressions: NonNullable<SkeletonOptions['expressions']>,
  morphCount: number,
): Map<string, ExpressionOptions> {
  if (!(expressions instanceof Map)) throw invalidArgument(OPERATION, 'expressions', 'a Map', expressions);
  const copies = new Map<unknown, ExpressionOptions>();
  return new Map(
    [...expressions].map(([name, given]) => {
      if (typeof name !== 'string') throw invalidArgument(OPERATION, "an expression's name", 'text', name);
      if (!copies.has(given)) copies.set(given, checkExpression(name, given, morphCount));
      return [name, copies.get(given)!];
    }),
  );
}

function checkExpression(
  name: string,
  given: readonly MorphBinding[] | ExpressionOptions,
  morphCount: number,
): ExpressionOptions {
  const of = `of expression "${name}"`;
  const options = (Array.isArray(given) ? { bindings: given } : given) as ExpressionOptions;
  const overrides = OVERRIDE_GROUPS.map(([override]) => override);
  checkOptions(OPERATION, options, ['bindings', 'isBinary', ...overrides]);
  checkBoolean(OPERATION, `isBinary ${of}`, options.isBinary ?? false);
  for (const override of overrides)
    checkChoice(OPERATION, `${override} ${of}`, options[override] ?? 'none', EXPRESSION_OVERRIDES);
  const bindings = Array.from(checkList(OPERATION, `the bindings ${of}`, options.bindings), (binding) => ({
    morph: checkInteger(OPERATION, `a morph ${of}`, binding?.morph, 0, morphCount - 1),
    weight: checkNumber(OPERATION, `a weight ${of}`, binding.weight),
  }));
  return { ...options, bindings };
}

function resolveParents(joints: readonly JointInput[], skeletonName: string): number[] {
  const listedByName = new Map<string, number>();
  for (const [listed, joint] of joints.entries()) {
    checkOptions(OPERATION, joint, ['name', 'parent', 'translation', 'rotation', 'scale']);
    if (typeof joint.name !== 'string' || joint.name === '' || listedByName.has(joint.name)) {
      throw invalidArgument(
        OPERATION,
        `the name of joint ${listed}`,
        'text that no other joint has',
        joint.name,
      );
    }
    listedByName.set(joint.name, listed);
  }
  return joints.map(({ name, parent }) => {
    if (typeof parent !== 'string') {
      return checkInteger(OPERATION, `the parent of "${name}"`, parent ?? -1, -1, joints.length - 1);
    }
    const listed = listedByName.get(parent);
    if (listed === undefined)
      throw unknownName(OPERATION, 'parent', parent, skeletonName, [...listedByName.keys()]);
    return listed;
  });
}

function parentsFirst(parents: readonly number[], joints: readonly JointInput[]): number[] {
  const order = new Set<number>();
  for (let listed = 0; listed < parents.length; listed++) {
    const waiting = new Set<number>();
    for (let joint = listed; joint >= 0 && !order.has(joint); joint = parents[joint]) {
      if (waiting.has(joint)) {
        throw new PhalanxError(
          'invalid-argument',
          `${OPERATION}: joint "${joints[joint].name}" is its own ancestor.`,
        );
      }
      waiting.add(joint);
    }
    for (const joint of [...waiting].reverse()) order.add(joint);
  }
  return [...order];
}

function restPose(joints: readonly JointInput[], morphs: readonly MorphOptions[]): Pose {
  const pose = {
    translations: new Float32Array(joints.length * 3),
    rotations: new Float32Array(joints.length * 4),
    scales: new Float32Array(joints.length * 3),
    morphs: Float32Array.from(morphs, ({ name, weight = 0 }) =>
      checkNumber(OPERATION, `the weight of "${name}"`, weight),
    ),
  };
  joints.forEach((rest, joint) => {
    const { name } = rest;
    const translation = readVector(
      OPERATION,
      `the translation of "${name}"`,
      rest.translation ?? [0, 0, 0],
      'vector3',
    );
    const rotation = readVector(
      OPERATION,
      `the rotation of "${name}"`,
      rest.rotation ?? [0, 0, 0, 1],
      'quaternion',
    );
    const scale = readVector(OPERATION, `the scale of "${name}"`, rest.scale ?? [1, 1, 1], 'vector3');
    const length = Math.hypot(...Array.from(rotation));
    if (length === 0) throw invalidArgument(OPERATION, `the rotation of "${name}"`, 'a quaternion', rotation);
    pose.translations.set(translation, joint * 3);
    pose.rotations.set(
      Array.from(rotation, (value) => value / length),
      joint * 4,
    );
    pose.scales.set(scale, joint * 3);
  });
  return pose;
}
