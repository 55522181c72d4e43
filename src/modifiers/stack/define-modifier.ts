import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkBoolean, checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import type { VectorObject } from '../../common/vectors.js';
import type { ModifierRig } from './modifier-rig.js';

/** What every modifier takes, beside its own options. */
export interface ModifierOptions {
  /** For `crowd.modifier(name)` and the engine's stats. Default: the modifier's kind, such as 'twoBoneIk'. */
  name?: string;
  /** Each character's influence at spawn, from 0 to 1. Default 1. */
  influence?: number;
  /** Whether it is on for a character at spawn. Default true. */
  active?: boolean;
  /** Joints that `followJoint` may name. Those that a target in the options follows are included. */
  follows?: readonly string[];
  /** False keeps it at full strength however small a character is on screen. Default true. */
  lod?: boolean;
}

/** A target for every character that has none of its own: fixed in space, or on one of its joints. */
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

/** A point or a rotation that each character can be given, and that the shader reads by its place in the list. */
export interface TargetDefinition {
  readonly name: string;
  /** Default 'point'. */
  readonly kind?: 'point' | 'rotation';
  /** Points only. */
  readonly default?: TargetOption;
  /** Whether `space: 'local'` is accepted. The shader then gets the value as given, marked `isLocal`. */
  readonly canBeLocal?: boolean;
}

/** For a field of a WGSL struct. A `Joint` takes an index into the skeleton, or -1 for `NO_JOINT`. */
export type StructValue =
  number | boolean | ArrayLike<number> | VectorObject | readonly StructValue[] | StructValues;

/** By field name. A field left out is zero, or `NO_JOINT`. */
export interface StructValues {
  readonly [field: string]: StructValue | undefined;
}

/** By the shader's names. A typed array is uploaded when it is not the same one as last time. */
export type ModifierBuffers = Readonly<
  Record<string, GPUBuffer | Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>>
>;

/** One modifier, fitted to one crowd's skeleton. */
export interface ModifierSetup {
  /** Defines `fn modify()`. A list is joined. */
  readonly wgsl: string | readonly string[];
  /** The joints whose local transforms it may change. Influence is applied to these. */
  readonly writes: readonly number[];
  /** True if it changes rotations only, which takes less time and memory. Default false. */
  readonly turnsOnly?: boolean;
  /** For the shader's `struct Settings`, which it reads as `settings`. */
  readonly settings?: StructValues;
  /** Each character's first values for the shader's `struct Inputs`, which it reads as `inputs`. */
  readonly inputs?: StructValues;
  /** By the name of a struct: `{ Link: [...] }` gives the shader `loadLink(index)` and `linkCount()`. */
  readonly lists?: Readonly<Record<string, readonly StructValues[]>>;
  /** `{ chainLength: 3 }` gives `const CHAIN_LENGTH = 3u`. Each set of values is a pipeline of its own. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  readonly targets?: readonly TargetDefinition[];
  /** How many `vec4f`s each character keeps from pose to pose. Default 0. */
  readonly state?: number;
  /** How many `vec4f`s of working memory one run of `modify` needs. Default 0. */
  readonly work?: number;
  /** Model space: how far it may move the body other than by turning joints. A function is asked at each pose. */
  readonly boundsMargin?: number | (() => number);
  /**
   * The buffers that the shader declares for itself, asked for at each pose. With a list the modifier runs once
   * for each entry, so an empty one skips it.
   */
  buffers?(device: GPUDevice): ModifierBuffers | readonly ModifierBuffers[];
  /** Sees the numbers given to `set` before they are stored, and may throw. */
  checkInput?(name: string, values: ArrayLike<number>, operation: string): void;
  /** @internal Sees the words of one character's `Inputs` that a snapshot has brought back. */
  noteRestored?(inputs: Uint32Array): void;
  /** Turns the argument of the handle's `configure` into new values for some of `settings`, or throws. */
  configure?(changes: Readonly<Record<string, unknown>>, operation: string): StructValues;
}

export interface ModifierDefinition<Options extends ModifierOptions> {
  /** The default name, and the start of messages. */
  readonly kind: string;
  /** The names of its own options. Others are refused. */
  readonly options: readonly (keyof Options & string)[];
  /** Runs when a crowd is made. */
  setup(options: Options, rig: ModifierRig): ModifierSetup;
}

/** One entry of a crowd's stack. It holds no state, so many crowds can use it. */
export interface Modifier {
  readonly kind: string;
  readonly name: string;
  /** @internal */
  readonly common: Required<Omit<ModifierOptions, 'name'>>;
  /** @internal */
  readonly loadSetup: () => Promise<(rig: ModifierRig) => ModifierSetup>;
}

export interface LoadedModifier extends Modifier {
  readonly setup: (rig: ModifierRig) => ModifierSetup;
}

export interface BuiltInDefinition<Options extends ModifierOptions> extends Omit<
  ModifierDefinition<Options>,
  'setup'
> {
  load(): Promise<{ setUp: ModifierDefinition<Options>['setup'] }>;
}

const COMMON_OPTIONS = ['name', 'influence', 'active', 'follows', 'lod'];

/**
 * Makes a new kind of modifier from WGSL. The built-in ones are made the same way.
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
export function defineModifier<Options extends ModifierOptions = ModifierOptions>(
  definition: ModifierDefinition<Options>,
): (...options: ModifierOptions extends Options ? [options?: Options] : [options: Options]) => Modifier {
  checkOptions('defineModifier', definition, ['kind', 'options', 'setup']);
  const { kind, options: known } = definition;
  if (typeof kind !== 'string' || kind === '')
    throw invalidArgument('defineModifier', 'kind', 'a name', kind);
  if (!Array.isArray(known)) throw invalidArgument('defineModifier', 'options', 'a list of names', known);
  if (typeof definition.setup !== 'function')
    throw invalidArgument('defineModifier', 'setup', 'a function', definition.setup);
  const setUp = (options: Options, rig: ModifierRig): ModifierSetup => definition.setup(options, rig);
  // Whether a custom modifier takes vector objects is for its own options type to say.
  return defineBuiltIn({ kind, options: known, load: async () => ({ setUp }) }) as (
    options?: unknown,
  ) => Modifier;
}

/** Like `defineModifier`, but its set-up and shaders are fetched only when a crowd is made with it. */
export function defineBuiltIn<Options extends ModifierOptions>({
  kind,
  options: known,
  load,
}: BuiltInDefinition<Options>): (
  ...options: ModifierOptions extends Options
    ? [options?: WithVectors<Options>]
    : [options: WithVectors<Options>]
) => Modifier {
  return (input: unknown = {}) => {
    // A set-up reads each vector through `rig.vector`, which takes an object as well as numbers.
    const given = input as Options;
    checkOptions(kind, given, [...known, ...COMMON_OPTIONS]);
    const options = { ...given };
    const { name = kind, influence = 1, active = true, follows = [], lod = true } = options;
    if (typeof name !== 'string' || name === '') throw invalidArgument(kind, 'name', 'a name', name);
    if (!Array.isArray(follows)) throw invalidArgument(kind, 'follows', 'a list of joint names', follows);
    const common = {
      influence: checkNumber(kind, 'influence', influence, 0, 1),
      active: checkBoolean(kind, 'active', active),
      lod: checkBoolean(kind, 'lod', lod),
      follows,
    };
    const loadSetup: Modifier['loadSetup'] = () =>
      load().then(
        ({ setUp }) =>
          (rig) =>
            setUp(options, rig),
      );
    return { kind, name, common, loadSetup };
  };
}
