// The public types of a modifier, and `defineModifier`, which makes built-in and custom modifiers alike.
import { checkBoolean, checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import type { VectorObject } from '../../common/vectors.js';
import type { Crowd } from '../../crowd/crowd.js';
import type { CrowdRagdolls } from '../../ragdoll/crowd-ragdolls.js';
import type { ModifierRig } from './modifier-rig.js';

/** The options that every modifier takes, in addition to its own. */
export interface ModifierOptions {
  /** For `crowd.modifier(name)` and the engine's stats. Default: the modifier's kind, such as 'twoBoneIk'. */
  name?: string;
  /** Each character's influence at spawn, from 0 to 1. Default 1. */
  influence?: number;
  /** A curve of the crowd, clamped from 0 to 1, that multiplies each character's influence. Default: none. */
  influenceCurve?: string;
  /** Whether the modifier is on for a character at spawn. Default true. */
  active?: boolean;
  /** Joints that `followJoint` may name. A joint named by a target in the options need not be listed. */
  follows?: readonly string[];
  /** False keeps the modifier at full strength however small a character is on screen. Default true. */
  lod?: boolean;
}

/** The target for characters that have none of their own: a fixed point, or a point on a joint. */
export type TargetOption =
  | {
      position: ArrayLike<number>;
      /** Default 'world'. */
      space?: 'world' | 'model';
    }
  | {
      joint: string;
      /** In the joint's own space. Default none. */
      offset?: ArrayLike<number>;
    };

/** A point or a rotation that each character can be given. The shader reads it by its index in `targets`. */
export interface TargetDefinition {
  readonly name: string;
  /** Default 'point'. */
  readonly kind?: 'point' | 'rotation';
  /** For characters that are given no target. Only a point can have a default. */
  readonly default?: TargetOption;
  /** Whether `space: 'local'` is accepted. The shader then gets the value as given, marked `isLocal`. */
  readonly canBeLocal?: boolean;
}

/** The value of a field of a WGSL struct. A `Joint` takes an index into the skeleton, or -1 for `NO_JOINT`. */
export type StructValue =
  number | boolean | ArrayLike<number> | VectorObject | readonly StructValue[] | StructValues;

/** By field name. A field left out is zero, or `NO_JOINT`. */
export interface StructValues {
  readonly [field: string]: StructValue | undefined;
}

/** Buffers by their names in the shader. A typed array is uploaded unless it is the same array as in the last pose. */
export type ModifierBuffers = Readonly<
  Record<string, GPUBuffer | Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>>
>;

/** @internal Characters of another crowd whose poses a modifier reads. They are posed first, visible or not. */
export interface Leaders {
  readonly crowd: Crowd;
  /** Called once for each upload. Returns their slots, in the order in which the shader expects their records. */
  updateSlots(): ArrayLike<number>;
}

/** One modifier, fitted to one crowd's skeleton. */
export interface ModifierSetup {
  /** Defines `fn modify()`. A list is joined. */
  readonly wgsl: string | readonly string[];
  /** @internal A user's part of a built-in modifier, such as `ground.wgsl`. Its names win over those of `wgsl`. */
  readonly userWgsl?: string;
  /**
   * @internal True for a root modifier, which calls `liftCharacter` and uses no joints. It runs for every character
   * before culling, so its `boundsMargin` is needed only while some character of the crowd is attached.
   */
  readonly isRoot?: boolean;
  /** @internal The shader gets their records as `leaderPalette`, and is skipped while there are none. */
  readonly leaders?: Leaders;
  /** The joints whose local transforms the shader may change. Influence is applied to these joints. */
  readonly writes: readonly number[];
  /** True if the shader changes rotations only, which takes less time and memory. Default false. */
  readonly rotationOnly?: boolean;
  /** @deprecated Use `rotationOnly`. */
  readonly turnsOnly?: boolean;
  /** For the shader's `struct Settings`, which it reads as `settings`. */
  readonly settings?: StructValues;
  /** Each character's first values for the shader's `struct Inputs`, which it reads as `inputs`. */
  readonly inputs?: StructValues;
  /** By the name of a struct: `{ Link: [...] }` gives the shader `loadLink(index)` and `linkCount()`. */
  readonly lists?: Readonly<Record<string, readonly StructValues[]>>;
  /** `{ chainLength: 3 }` gives `const CHAIN_LENGTH = 3u`. Each distinct set of values compiles a pipeline. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  readonly targets?: readonly TargetDefinition[];
  /** How many `vec4f`s each character keeps from pose to pose. Default 0. */
  readonly state?: number;
  /** How many `vec4f`s of working memory one run of `modify` needs. Default 0. */
  readonly work?: number;
  /** Model space: how far the shader may move the body other than by rotating joints. A function is called at each pose. */
  readonly boundsMargin?: number | (() => number);
  /**
   * The buffers that the shader declares for itself. Called at each pose. Given a list, the modifier runs once
   * for each entry, so an empty list skips the modifier.
   */
  buffers?(device: GPUDevice): ModifierBuffers | readonly ModifierBuffers[];
  /** Called with the numbers given to `set` before they are stored. Throw to refuse them. */
  checkInput?(name: string, values: ArrayLike<number>, operation: string): void;
  /** @internal Called with the words of each character's `Inputs` after a snapshot is restored. */
  noteRestored?(inputs: Uint32Array): void;
  /** Converts the argument of the handle's `configure` into new values for some of `settings`, or throws. */
  configure?(changes: Readonly<Record<string, unknown>>, operation: string): StructValues;
}

export interface ModifierDefinition<Options extends ModifierOptions> {
  /** The default name, and the start of error messages. */
  readonly kind: string;
  /** The names of the modifier's own options. Any other option is refused. */
  readonly options: readonly (keyof Options & string)[];
  /** Fits the modifier to a skeleton. Called by `createCrowd`. */
  setup(options: Options, rig: ModifierRig): ModifierSetup;
}

/** One entry of a crowd's stack. It holds no state, so many crowds can use it. */
export interface Modifier {
  readonly kind: string;
  readonly name: string;
  /** @internal Only `ragdoll` has it, which has kernels of its own in place of a `setup`. */
  readonly loadRagdolls?: () => Promise<CreateRagdolls>;
}

export type CreateRagdolls = (crowd: Crowd, modifiers: readonly Modifier[]) => CrowdRagdolls;

/** A modifier from `defineModifier`, which runs in the stack. */
export interface StackModifier extends Modifier {
  readonly common: Required<Omit<ModifierOptions, 'name' | 'influenceCurve'>> &
    Pick<ModifierOptions, 'influenceCurve'>;
  /** The definition's `setup`, with this modifier's options. */
  readonly setup: (rig: ModifierRig) => ModifierSetup;
}

const COMMON_OPTIONS = ['name', 'influence', 'influenceCurve', 'active', 'follows', 'lod'];

/**
 * Makes a new kind of modifier from WGSL. The built-in modifiers are made the same way.
 *
 * `Input` is the type that callers pass. It is `Options`, or `WithVectors<Options>` to accept vector objects as well
 * as arrays. `setup` must then read each vector through `rig.vector` or `rig.direction`.
 *
 * @example
 * const bigHead = defineModifier<{ name?: string; size: number }>({
 *   kind: 'bigHead',
 *   options: ['size'],
 *   setup: ({ size }, rig) => ({
 *     wgsl: `struct Settings { head: Joint, size: f32 }
 *       fn modify() { setLocalScale(settings.head, localScale(settings.head) * settings.size); }`,
 *     settings: { head: rig.joint('Head'), size },
 *     writes: [rig.joint('Head')],
 *   }),
 * });
 */
export function defineModifier<Options extends ModifierOptions = ModifierOptions, Input = Options>(
  definition: ModifierDefinition<Options>,
): (...options: ModifierOptions extends Options ? [options?: Input] : [options: Input]) => Modifier {
  checkOptions('defineModifier', definition, ['kind', 'options', 'setup']);
  const { kind, options: known } = definition;
  if (typeof kind !== 'string' || kind === '')
    throw invalidArgument('defineModifier', 'kind', 'a name', kind);
  if (!Array.isArray(known)) throw invalidArgument('defineModifier', 'options', 'a list of names', known);
  if (typeof definition.setup !== 'function')
    throw invalidArgument('defineModifier', 'setup', 'a function', definition.setup);

  return (input: unknown = {}): StackModifier => {
    checkOptions(kind, input as Options, [...known, ...COMMON_OPTIONS]);
    const options = { ...(input as Options) };
    const { name = kind, influence = 1, influenceCurve, active = true, follows = [], lod = true } = options;
    if (typeof name !== 'string' || name === '') throw invalidArgument(kind, 'name', 'a name', name);
    if (!Array.isArray(follows)) throw invalidArgument(kind, 'follows', 'a list of joint names', follows);
    if (influenceCurve !== undefined && typeof influenceCurve !== 'string')
      throw invalidArgument(kind, 'influenceCurve', "a curve's name", influenceCurve);
    const common = {
      influence: checkNumber(kind, 'influence', influence, 0, 1),
      influenceCurve,
      active: checkBoolean(kind, 'active', active),
      lod: checkBoolean(kind, 'lod', lod),
      follows,
    };
    return { kind, name, common, setup: (rig) => definition.setup(options, rig) };
  };
}
