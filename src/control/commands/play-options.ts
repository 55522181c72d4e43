import { LOOP_MODES, type LoopMode } from '../../assets/clip.js';
import { checkChoice, invalidArgument } from '../../common/check.js';
import { readVector, type Vector3Like } from '../../common/vectors.js';
import { CURVE_NAMES } from '../../graph/curves.js';
import type { CurveName, Section, Velocity } from '../../graph/graph.js';
import type { ClipRequest } from '../../graph/runtime/clip-instance.js';
import { copyRootMotion, type ClipRootMotionOptions } from '../../root-motion/clip-options.js';
import { checkSeconds } from './checks.js';

export interface FadeOptions {
  /** Seconds. */
  fade?: number;
  /** Default 'linear', unless `setFade` or `swapCurve` gives another. */
  curve?: CurveName;
}

export interface QueueOptions extends FadeOptions {
  /** Default 'repeat'. */
  loop?: LoopMode;
  /** Default 1. A negative speed plays backward from the end. */
  speed?: number;
  /** Seconds into the clip at which to start. */
  time?: number;
  /** Starts each character at a random point of the cycle, in place of `time`. Default false. */
  randomStart?: boolean;
  /** From 0 (default) to 1. At 0.1, each character plays at a speed of its own, within 10% of `speed`. */
  speedSpread?: number;
  /** Plays, loops and ends on this part of the clip only. */
  section?: Section;
  /** Root motion to add to an in-place clip, when the crowd has root motion. */
  velocity?: Velocity | Vector3Like;
  /** When the crowd has root motion: `facing` and `yaw` for this clip alone, or false to leave its motion in its pose. */
  rootMotion?: boolean | ClipRootMotionOptions;
}

export interface PlayOptions extends QueueOptions {
  /** Starts the clip again even if it is playing. Default false, unless there is a `time`. */
  restart?: boolean;
}

export const FADE_OPTIONS = ['fade', 'curve'];
export const QUEUE_OPTIONS = [
  ...FADE_OPTIONS,
  'loop',
  'speed',
  'time',
  'section',
  'velocity',
  'rootMotion',
  'randomStart',
  'speedSpread',
];
export const PLAY_OPTIONS = [...QUEUE_OPTIONS, 'restart'];

export function curveIndex(operation: string, curve: CurveName = 'linear', what = 'curve'): number {
  return CURVE_NAMES.indexOf(checkChoice(operation, what, curve, CURVE_NAMES));
}

/** Checks the options that say how a clip is prepared, and copies them. */
export function toClipRequest(operation: string, name: string, options: QueueOptions): ClipRequest {
  const { loop = 'repeat', section, velocity, rootMotion = true } = options;
  if (typeof name !== 'string') throw invalidArgument(operation, 'the clip', "a clip's name", name);
  checkChoice(operation, 'loop', loop, LOOP_MODES);
  if (section !== undefined && (!Array.isArray(section) || section.length !== 2))
    throw invalidArgument(operation, 'section', '[start, end]', section);
  for (const bound of section ?? [])
    if (typeof bound !== 'string' && bound !== null) checkSeconds(operation, "the section's bounds", bound);
  const vector =
    velocity === undefined || velocity === 'auto'
      ? velocity
      : readVector(operation, 'velocity', velocity, 'vector3');
  return {
    operation,
    name,
    loop,
    section: section && [section[0], section[1]],
    velocity: typeof vector === 'object' ? [vector[0], vector[1], vector[2]] : vector,
    rootMotion: rootMotion === true ? undefined : copyRootMotion(operation, rootMotion),
  };
}
