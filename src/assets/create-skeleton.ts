import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkList,
  checkNumber,
  checkOptions,
  invalidArgument,
} from '../common/check.js';
import { enableClipBinding } from './binding/clip-binder.js';
import { BoneSearch } from '../humanoid/search/bone-search.js';
import { buildSkeleton } from './build-skeleton.js';
import { checkJoints } from './check-joints.js';
import { ExpressionSet } from './expression-set.js';
import { EXPRESSION_OVERRIDES, OVERRIDE_GROUPS, type ExpressionOptions } from './expression.js';
import type { MorphBinding, Skeleton } from './skeleton.js';
import type { SkeletonInput } from './vector-inputs.js';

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
  const { name = 'the skeleton', joints, humanoid, expressions = new Map<string, never>() } = options;
  if (typeof name !== 'string') throw invalidArgument(OPERATION, 'name', 'some text', name);
  if (!Array.isArray(joints) || joints.length === 0) {
    throw invalidArgument(OPERATION, 'joints', 'a list of at least one joint', joints);
  }
  const morphs = Array.from(checkList(OPERATION, 'morphs', options.morphs ?? []), checkMorph);
  if (humanoid && (typeof humanoid !== 'object' || Symbol.iterator in humanoid))
    throw invalidArgument(OPERATION, 'humanoid', "an object such as { Hips: 'pelvis' }", humanoid);
  const expressionSet = new ExpressionSet(checkExpressions(expressions, morphs.length));
  const skeleton = buildSkeleton({
    name,
    joints: checkJoints(joints, name),
    morphs,
    humanoid,
    expressionSet,
  });
  enableClipBinding();
  if (!humanoid) skeleton.boneSearch = new BoneSearch(skeleton);
  return skeleton;
}

function checkMorph(given: string | MorphOptions, index: number): MorphOptions {
  const morph = typeof given === 'string' ? { name: given } : given;
  if (typeof morph?.name !== 'string' || typeof (morph.node ?? '') !== 'string')
    throw invalidArgument(OPERATION, `morph ${index}`, 'a name, or { name, node } with text for each', given);
  if (morph.weight !== undefined) checkNumber(OPERATION, `the weight of "${morph.name}"`, morph.weight);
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
