import type { Clip, LoopMode } from '../../assets/clip.js';
import { ENTRY_KIND, REST_CLIP } from '../../blend-list/layout.js';
import type { MotionCurve } from '../../root-motion/motion-curve.js';
import type { ClipRootMotionOptions } from '../../root-motion/clip-options.js';
import type { Reference, Section, Velocity } from '../graph.js';
import type { EventKind } from './event-kind.js';

/** A clip by name, and how to play it. Each library answers a request with its own `ClipInstance`. */
export interface ClipRequest {
  /** Starts the messages of the request's errors. */
  readonly operation: string;
  readonly name: string;
  readonly loop: LoopMode;
  readonly section?: Section;
  readonly velocity?: Velocity;
  /** False leaves the clip's root motion in its pose. Undefined takes it out as the crowd's options say. */
  readonly rootMotion?: false | ClipRootMotionOptions;
  /** Present if the clip plays in an additive layer. */
  readonly reference?: Reference;
  /** One cycle's sync markers, if the clip plays in a blend that is synced by markers. */
  readonly markers?: readonly string[];
  /** For a `locomotion` node: gives the clip to sample, or throws if the library's clip will not do. */
  readonly inPlace?: (clip: Clip) => Clip;
  /** For the idle of a `locomotion` node: see `EventKind`. */
  readonly isMuted?: (id: number) => boolean;
}

/** The index of the request for the rest pose. */
export const REST_REQUEST = 0;

/** The library's clips that an instance is made from. */
export interface SourceClips {
  readonly clip: Clip;
  readonly reference: Clip | undefined;
}

/**
 * A clip, prepared for one way of playing it. All characters share the instance, so it holds no time of its own.
 * The defaults are those of the rest pose.
 *
 * Time in an instance is a phase: 0 to 1 over one cycle, which for ping-pong is there and back. So a clip can be
 * swapped for a longer one without a jump in its stride.
 */
export class ClipInstance {
  /** Index into `ClipBank.instances`. */
  id = 0;
  /** The index of the request that the instance answers. */
  request = 0;
  /** The id of `sampledClip` in `ClipSlots`. */
  clipId = REST_CLIP;
  /** The last call that required the instance: see `ClipBank.beginCall`. */
  lastCall = -1;
  name = '';
  sources: SourceClips | undefined = undefined;
  /** The clip that the GPU samples: without root motion, and an offset from rest if it is additive. */
  sampledClip: Clip | undefined = undefined;
  /** The loop mode, as an `ENTRY_KIND`. */
  kind: number = ENTRY_KIND.none;
  loops = false;
  isSection = false;
  /** Seconds: where the played part of the clip starts, the length of that part, and the length of a cycle. */
  start = 0;
  length = 0;
  period = 0;
  /** One cycle's event keys in order, including its 'looped' or 'finished', and the phase of each. */
  eventKeys: EventKind[] = [];
  eventPhases = new Float64Array(0);
  /** Playback within this phase of an event key has reached the key. */
  tolerance = 0;
  startedEvent: EventKind | undefined = undefined;
  /** The phase of each sync marker, then of the first marker again in the next cycle. Empty without markers. */
  markerPhases = new Float64Array(0);
  /** Undefined if the clip does not move the character. */
  motion: MotionCurve | undefined = undefined;
}

/** Answers requests, by index, from the libraries that one character plays from. */
export interface ClipResolver {
  instance(request: number): ClipInstance;
}

/**
 * The phase at which a clip starts, as does each cycle of a loop. Played backward, a clip starts at its end, which
 * ping-pong reaches at phase 0.5.
 */
export function startPhase(instance: ClipInstance, isBackward: boolean): number {
  if (!isBackward) return 0;
  return instance.kind === ENTRY_KIND.pingPong ? 0.5 : 1;
}
