// Cuts a clip into time segments, each of which is packed into a table of its own in a few milliseconds.
// An ordinary clip is one segment.
import type { Clip, Track } from '../../assets/clip.js';
import { keyBefore } from '../../assets/sample-clip.js';
import { isAnimated, mergeTimes } from '../../assets/track-keys.js';
import { PhalanxError } from '../../common/errors.js';
import { finish, type Sliced } from '../../common/sliced.js';

/** Frames times animated tracks. An hour of 64 joints at 120 Hz fits. */
export const MAX_CLIP_KEYS = 2 ** 25;
const SEGMENT_KEYS = 2 ** 13;
/** Every table repeats a descriptor per joint and track, so a large rig gets larger segments. */
const MIN_KEYS_PER_DESCRIPTOR = 64;
/** A clip of up to this many segments is left whole. */
const MAX_WHOLE_SEGMENTS = 4;
/** A spline's key takes as long to pack as this many linear keys. */
const CUBIC_KEY_COST = 4;
const LISTS_PER_SLICE = 8;

export interface ClipSegments {
  /** The tracks that change at some time in the clip. */
  readonly animated: ReadonlySet<Track>;
  /** Seconds: the start of each segment, and then the clip's end. */
  readonly borders: Float32Array;
  /** The largest number of frames in one segment, before any are added between keys. */
  readonly segmentFrames: number;
}

const segmentsByClip = new WeakMap<Clip, ClipSegments>();

/** Throws for a clip that has too many keys. */
export function segmentsOf(operation: string, clip: Clip): ClipSegments {
  return segmentsByClip.get(clip) ?? finish(findSegmentsInSlices(operation, clip));
}

/** `segmentsOf`, in slices, since it may have to read every key. */
export function* findSegmentsInSlices(operation: string, clip: Clip): Sliced<ClipSegments> {
  const segments = segmentsByClip.get(clip) ?? (yield* cutIntoSegments(operation, clip));
  segmentsByClip.set(clip, segments);
  return segments;
}

export function clipTooLarge(operation: string, clip: Clip, problem: string): PhalanxError {
  return new PhalanxError(
    'limit-exceeded',
    `${operation}: clip "${clip.name}" of ${clip.skeleton.name} has ${problem}. Split or resample it.`,
  );
}

/** `start`, `end`, and the times of all the tracks' keys between them. */
export function keyTimesWithin(tracks: Iterable<Track>, start: number, end: number): Float32Array {
  return withEdges(mergeTimes(timeListsWithin(tracks, start, end)), start, end);
}

function withEdges(times: Float32Array, start: number, end: number): Float32Array {
  return mergeTimes([start < end ? Float32Array.of(start, end) : Float32Array.of(start), times]);
}

function timeListsWithin(tracks: Iterable<Track>, start: number, end: number): Float32Array[] {
  return [...new Set(Array.from(tracks, (track) => track.times))].map((times) =>
    times.subarray(keyBefore(times, start) + 1, keyBefore(times, end) + 1),
  );
}

function* cutIntoSegments(operation: string, clip: Clip): Sliced<ClipSegments> {
  const tracks: Track[] = [];
  for (const track of clip.tracks) {
    if (isAnimated(track)) tracks.push(track);
    yield;
  }
  const animated = new Set(tracks);
  const end = Math.fround(clip.duration);
  let keys: Float32Array = new Float32Array(0);
  const maxFrames = MAX_CLIP_KEYS / tracks.length;
  const lists = timeListsWithin(tracks, 0, end);
  for (let first = 0; first < lists.length && keys.length <= maxFrames; first += LISTS_PER_SLICE) {
    keys = mergeTimes([keys, ...lists.slice(first, first + LISTS_PER_SLICE)], maxFrames);
    yield;
  }
  const frames = withEdges(keys, 0, end);
  if (frames.length > maxFrames) {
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
