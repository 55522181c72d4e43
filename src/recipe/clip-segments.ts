// Cuts a clip into time segments, each of which is packed into a table of its own in a few milliseconds.
// An ordinary clip is one segment.
import type { Clip, Track } from '../assets/clip.js';
import { keyBefore } from '../assets/sample-clip.js';
import { isAnimated, mergeTimes } from '../assets/track-keys.js';
import { PhalanxError } from '../common/errors.js';

/** Frames times animated tracks. An hour of 64 joints at 120 Hz fits. */
export const MAX_CLIP_KEYS = 2 ** 25;
const SEGMENT_KEYS = 2 ** 13;
/** Every table repeats a descriptor per joint and track, so a large rig gets larger segments. */
const MIN_KEYS_PER_DESCRIPTOR = 64;
/** A clip of up to this many segments is left whole. */
const MAX_WHOLE_SEGMENTS = 4;
/** A spline's key takes as long to pack as this many others. */
const CUBIC_KEY_COST = 4;

export interface ClipSegments {
  /** The tracks that change at some time in the clip. */
  readonly animated: ReadonlySet<Track>;
  /** Seconds: the start of each segment, and then the clip's end. */
  readonly borders: Float32Array;
  /** The most frames in one segment, before any are added between keys. */
  readonly segmentFrames: number;
}

const segmentsByClip = new WeakMap<Clip, ClipSegments>();

/** Throws for a clip that has too many keys. */
export function segmentsOf(operation: string, clip: Clip): ClipSegments {
  const segments = segmentsByClip.get(clip) ?? cutIntoSegments(operation, clip);
  segmentsByClip.set(clip, segments);
  return segments;
}

export function clipTooLarge(operation: string, clip: Clip, problem: string): PhalanxError {
  return new PhalanxError(
    'limit-exceeded',
    `${operation}: clip "${clip.name}" of ${clip.skeleton.name} has ${problem}. Split or resample it.`,
  );
}

/** `start`, `end`, and the times of all the tracks' keys between them. See `mergeTimes` for `maxLength`. */
export function keyTimesWithin(
  tracks: Iterable<Track>,
  start: number,
  end: number,
  maxLength?: number,
): Float32Array {
  const lists = [...new Set(Array.from(tracks, (track) => track.times))].map((times) =>
    times.subarray(keyBefore(times, start) + 1, keyBefore(times, end) + 1),
  );
  const edges = start < end ? Float32Array.of(start, end) : Float32Array.of(start);
  return mergeTimes([edges, mergeTimes(lists, maxLength)]);
}

function cutIntoSegments(operation: string, clip: Clip): ClipSegments {
  const tracks = clip.tracks.filter(isAnimated);
  const animated = new Set(tracks);
  const end = Math.fround(clip.duration);
  const frames = keyTimesWithin(tracks, 0, end, MAX_CLIP_KEYS / tracks.length);
  if (frames.length * tracks.length > MAX_CLIP_KEYS) {
    const size = `at least ${frames.length} frames of ${tracks.length} tracks`;
    throw clipTooLarge(operation, clip, `${size}, and a clip holds ${MAX_CLIP_KEYS} keys`);
  }

  const frameCost = tracks.reduce(
    (sum, { interpolation }) => sum + (interpolation === 'cubic' ? CUBIC_KEY_COST : 1),
    0,
  );
  const descriptors = Math.max(clip.skeleton.jointCount, tracks.length);
  const intervals = Math.ceil(Math.max(SEGMENT_KEYS, descriptors * MIN_KEYS_PER_DESCRIPTOR) / frameCost);
  const count = Math.ceil((frames.length - 1) / intervals);
  if (count <= MAX_WHOLE_SEGMENTS)
    return { animated, borders: Float32Array.of(0, end), segmentFrames: frames.length };
  const borders = Float32Array.from({ length: count + 1 }, (_, i) => frames[i * intervals] ?? end);
  return { animated, borders, segmentFrames: intervals + 1 };
}
