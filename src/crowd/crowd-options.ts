import type { Character } from '../assets/character.js';
import { Skeleton } from '../assets/skeleton.js';
import { checkInteger, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { CONTROLLER_OPTIONS, type ControllerOptions } from '../control/controller-options.js';
import type { PoseSettings } from '../gpu/crowd-data.js';
import type { Modifier } from '../modifiers/index.js';

/**
 * Where the GPU spends less on a character that is small on screen. Each is a share of the screen's height,
 * and 0 turns that saving off. They apply only to a pose that is given views.
 */
export interface AnimationLodOptions {
  /** A limb shorter than this, such as a finger, stays at rest. Default 0.003: three pixels at 1080p. */
  joints?: number;
  /** A character smaller than this keeps only the two heaviest clips of each blend. Default 0.04. */
  blends?: number;
  /** Modifiers fade out as a character shrinks from twice this size to this size. Default 0.02. */
  modifiers?: number;
  /**
   * In a large crowd, characters smaller than this share a pose with those that play the same clips at nearly the same
   * time. Default 0.02, but no more than `blends` and `modifiers`.
   */
  poses?: number;
}

/** What limits the work of posing and drawing. All can be changed later with `crowd.setLimits`. */
export interface CrowdLimits {
  /** The most characters drawn at once, which limits the palette. Past it the farthest are left out.
   * Default: any number that share poses, and as many others as fit in 1 GiB, about 330,000 of 64 joints. */
  maxVisible?: number;
  /** The most triangles in one view. Past it all characters take coarser meshes, as far as there are any. Default: no limit. */
  triangleBudget?: number;
  /** Model-space length added to the culling bounds, for what your own shader adds to a character. Default 0. */
  boundsMargin?: number;
  /** `false` poses every character in full detail. */
  animationLod?: AnimationLodOptions | boolean;
}

export interface CrowdOptions extends ControllerOptions, CrowdLimits {
  /** Unique in the engine. `engine.restore` finds the crowd by it, whatever the order in which crowds were made. */
  name?: string;
  /** Run in order on the GPU, after the clips are blended. */
  modifiers?: readonly Modifier[];
  /**
   * Curves that no clip, material or modifier names yet, such as those of clips that are added later. An object also
   * gives each its rest value, in place of the clips' own.
   */
  curves?: readonly string[] | Readonly<Record<string, number>>;
}

const LIMITS = ['maxVisible', 'triangleBudget', 'boundsMargin', 'animationLod'];
const DEFAULT_PALETTE_BYTES = 2 ** 30;
const DEFAULT_LOD = { joints: 0.003, blends: 0.04, modifiers: 0.02, poses: 0.02 };

/** Checks the options' names and the character. The copy is proof against changes while the crowd's code loads. */
export function copyCrowdOptions(options: CrowdOptions): CrowdOptions {
  checkOptions('createCrowd', options, [...CONTROLLER_OPTIONS, ...LIMITS, 'modifiers', 'curves', 'name']);
  if (options.name !== undefined && (typeof options.name !== 'string' || options.name === ''))
    throw invalidArgument('createCrowd', 'name', 'a text that is not empty', options.name);
  const character: Partial<Character> | undefined = options.character;
  if (!(character?.skeleton instanceof Skeleton)) {
    throw invalidArgument(
      'createCrowd',
      'character',
      'the awaited result of loadCharacter, or of createCharacter',
      character,
    );
  }
  const { graph, rootMotion, tickRate, animationLod, modifiers, curves } = options;
  return {
    ...options,
    character: options.character,
    graph: copyData(graph),
    rootMotion: copyData(rootMotion),
    tickRate: copyData(tickRate),
    animationLod: copyData(animationLod),
    curves: copyData(curves),
    modifiers: Array.isArray(modifiers) ? [...modifiers] : modifiers,
  };
}

/** What cannot be cloned, such as a proxy or a mistake, is left to the checks. */
function copyData<Data>(data: Data): Data {
  try {
    return structuredClone(data);
  } catch {
    return data;
  }
}

export function controllerOptions(options: CrowdOptions): ControllerOptions {
  const own = Object.entries(options).filter(([key]) => CONTROLLER_OPTIONS.includes(key));
  return { ...Object.fromEntries(own), character: options.character };
}

/** Whether `createCrowd` waits for the code of shared poses. Node has nothing to download. */
export function sharesAtOnce({ animationLod }: CrowdLimits): boolean {
  return Boolean((animationLod as AnimationLodOptions)?.poses ?? globalThis.process?.versions?.node);
}

export function initialSettings(options: CrowdLimits, recordBytes: number): PoseSettings {
  const { maxVisible = Math.floor(DEFAULT_PALETTE_BYTES / recordBytes) } = options;
  const { triangleBudget = Infinity, boundsMargin = 0, animationLod = true } = options;
  const limits = limitSettings('createCrowd', { maxVisible, triangleBudget, boundsMargin, animationLod });
  const levels = [{ minScreenSize: 0, triangles: 0 }];
  const isMaxVisibleGiven = options.maxVisible !== undefined;
  return { levels, keepsPrevious: false, ...limits, isMaxVisibleGiven } as PoseSettings;
}

/** The settings for those limits that are given. */
export function limitSettings(operation: string, limits: CrowdLimits): Partial<PoseSettings> {
  checkOptions(operation, limits, LIMITS);
  const { maxVisible, triangleBudget, boundsMargin, animationLod } = limits;
  const settings: Partial<PoseSettings> = {};
  if (maxVisible !== undefined) {
    settings.isMaxVisibleGiven = true;
    settings.maxVisible =
      maxVisible === Infinity ? Infinity : checkInteger(operation, 'maxVisible', maxVisible, 0, 2 ** 32);
  }
  if (triangleBudget !== undefined) {
    settings.triangleBudget =
      triangleBudget === Infinity ? 0 : checkNumber(operation, 'triangleBudget', triangleBudget, 1);
  }
  if (boundsMargin !== undefined)
    settings.boundsMargin = checkNumber(operation, 'boundsMargin', boundsMargin, 0);
  if (animationLod !== undefined) {
    const lod = typeof animationLod === 'boolean' ? {} : animationLod;
    checkOptions(operation, lod, Object.keys(DEFAULT_LOD));
    const size = (key: keyof AnimationLodOptions, byDefault = DEFAULT_LOD[key]): number =>
      animationLod ? checkNumber(operation, `animationLod.${key}`, lod[key] ?? byDefault, 0) : 0;
    Object.assign(settings, {
      minJointSize: size('joints'),
      minBlendSize: size('blends'),
      minModifierSize: size('modifiers'),
      // A shared pose has no modifiers and only approximates a blend, so it must not undo those two thresholds.
      minOwnPoseSize: size('poses', Math.min(DEFAULT_LOD.poses, size('blends'), size('modifiers'))),
    });
  }
  return settings;
}
