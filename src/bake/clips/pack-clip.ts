// In: one segment of a clip, and the shape of the character that plays it. Out: its table: see table-layout.ts.
import type { Clip } from '../../assets/clip.js';
import { keyBefore } from '../../assets/sample-clip.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { trackWindow } from '../../assets/track-keys.js';
import { clipTooLarge, keyTimesWithin, segmentsOf } from './clip-segments.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { restExtents } from '../rig/joint-extents.js';
import { groupIntoChannels, restValues, sampleChannel, type Channel } from './channels.js';
import type { ClipMotion } from './clip-motion.js';
import { constant, quantize, RowLayout, valueRange, type Quantized, type ValueRange } from './quantize.js';
import { CHANNEL, ENTRIES_PER_LISTING, KEY_OFFSET_BITS, morphEntryCount, TABLE } from './table-layout.js';
import { addFramesBeforeJumps, chooseFrames } from './timeline.js';
import { clipExtents, trackTolerances } from './tolerances.js';

export interface PackedClip extends ClipMotion {
  /** The length is a multiple of four. */
  readonly words: Uint32Array<ArrayBuffer>;
}

type StoredChannel = Quantized & Pick<Channel, 'entry' | 'kind'> & { readonly isAtRest: boolean };

/** With this few keys in all, a table is mostly descriptors, so precision is free. */
const FEW_KEYS = 256;
const FEW_KEYS_TOLERANCE = 1 / 256;
/** A constant this close to rest, as a fraction of its tolerance, is left out. */
const REST_TOLERANCE = 1 / 4;
const FRAMES_PER_BUCKET = 4;
/** Splines and large rotations add frames. This bounds the time and the memory that they can take. */
const MAX_TABLE_KEYS = 2 ** 24;

/** @param segment An index into the clip's segments: see `segmentsOf`. */
export function packClip(operation: string, clip: Clip, shape: CharacterShape, segment: number): PackedClip {
  const { skeleton } = shape;
  const segments = segmentsOf(operation, clip);
  const [start, end] = segments.borders.subarray(segment, segment + 2);
  const windows = clip.tracks.map((track) => trackWindow(track, start, end));
  const animated = new Set(windows.filter((_, i) => segments.animated.has(clip.tracks[i])));
  const extents = clipExtents({ skeleton, tracks: windows });
  const trackTolerance = trackTolerances(shape, extents, [...animated]);
  const channels = groupIntoChannels(skeleton, windows);
  const movingTracks = (channel: Channel): Clip['tracks'] =>
    channel.tracks.filter((track) => animated.has(track));
  const isHeld = (channel: Channel): boolean =>
    movingTracks(channel).every((track) => track.interpolation === 'step');

  const frames = addFramesBeforeJumps(
    chooseFrames(keyTimesWithin(animated, start, end), [...animated], trackTolerance),
    channels.flatMap((channel) =>
      isHeld(channel) ? [] : movingTracks(channel).filter((track) => track.interpolation === 'step'),
    ),
  );
  const keyCount = frames.length * animated.size;
  if (keyCount > MAX_TABLE_KEYS)
    throw clipTooLarge(
      operation,
      clip,
      `curves that need ${frames.length} frames of ${animated.size} tracks`,
    );

  const row = new RowLayout();
  const stored = channels.flatMap((channel): StoredChannel[] => {
    const { entry, kind, tracks } = channel;
    const rest = restValues(shape, channel);
    const atRest = kind === CHANNEL.rotation ? [{ entry, kind, isAtRest: true, ...constant(rest) }] : [];
    if (tracks.length === 0) return atRest;
    const values = sampleChannel(
      shape,
      channel,
      movingTracks(channel).length > 0 ? frames : frames.subarray(0, 1),
    );
    let tolerance = Math.min(...tracks.map(trackTolerance)) * (keyCount <= FEW_KEYS ? FEW_KEYS_TOLERANCE : 1);
    const range = valueRange(values);
    if (kind === CHANNEL.rotation) tolerance *= projectionPerRadian(range);
    const fromRest = Math.max(
      ...rest.map((value, axis) => Math.max(range.high[axis] - value, value - range.low[axis])),
    );
    if (fromRest <= tolerance * REST_TOLERANCE) return atRest;
    return [{ entry, kind, isAtRest: false, ...quantize(values, range, tolerance, isHeld(channel), row) }];
  });
  if (row.bits >= 2 ** KEY_OFFSET_BITS)
    throw clipTooLarge(operation, clip, `${animated.size} animated tracks, more than a frame holds`);
  return {
    ...writeTable(skeleton, frames, stored, Math.ceil(row.bits / 32)),
    extents,
  };
}

/** The rest pose, with every channel of every entry. Other tables fall back on its translations and scales. */
export function packRestPose(shape: CharacterShape): PackedClip {
  const { skeleton } = shape;
  const vectors = Array.from({ length: entryCount(skeleton) }, (_, entry) =>
    [CHANNEL.translation, CHANNEL.scale].map((kind): Channel => ({ entry, kind, tracks: [] })),
  );
  const stored = [...groupIntoChannels(skeleton, []), ...vectors.flat()].map((channel) => ({
    ...channel,
    ...constant(restValues(shape, channel)),
    isAtRest: true,
  }));
  const table = writeTable(skeleton, new Float32Array(1), stored, 0);
  return { ...table, extents: restExtents(skeleton) };
}

export function entryCount(skeleton: Skeleton): number {
  return skeleton.jointCount + morphEntryCount(skeleton.morphs.length);
}

const listingsOffset = (skeleton: Skeleton): number => TABLE.rotations + skeleton.jointCount * 4;

/** Where the descriptors of a table's translations and scales start, in words. */
export function vectorsOffset(skeleton: Skeleton): number {
  return roundUpToFour(listingsOffset(skeleton) + Math.ceil(entryCount(skeleton) / ENTRIES_PER_LISTING) * 2);
}

const roundUpToFour = (words: number): number => Math.ceil(words / 4) * 4;

/** The minimum distance that a projected rotation moves per radian, over this range: (1 + |p|²) / 4. */
function projectionPerRadian({ low, high }: ValueRange): number {
  const nearest = low.map((min, axis) => Math.max(min, -high[axis], 0));
  return (1 + Math.hypot(...nearest) ** 2) / 4;
}

function writeTable(
  skeleton: Skeleton,
  frames: Float32Array,
  stored: readonly StoredChannel[],
  rowWords: number,
): Omit<PackedClip, 'extents'> {
  const bucketCount = Math.ceil(frames.length / FRAMES_PER_BUCKET);
  const timesAt = vectorsOffset(skeleton) + (stored.length - skeleton.jointCount) * 4;
  const bucketsAt = timesAt + frames.length;
  const rowsAt = bucketsAt + bucketCount + 1;
  // The shader always reads two words, so there is padding after the last key.
  const words = new Uint32Array(roundUpToFour(rowsAt + frames.length * rowWords + 2));
  const floats = new Float32Array(words.buffer);

  floats[TABLE.start] = frames[0];
  floats[TABLE.duration] = frames[frames.length - 1] - frames[0];
  words[TABLE.frameCount] = frames.length;
  words[TABLE.bucketCount] = bucketCount;
  words[TABLE.rowWords] = rowWords;
  words[TABLE.times] = timesAt;
  words[TABLE.rows] = rowsAt;
  floats.set(frames, timesAt);
  for (let bucket = 0; bucket < bucketCount; bucket++) {
    words[bucketsAt + bucket] = keyBefore(
      frames,
      frames[0] + (floats[TABLE.duration] * bucket) / bucketCount,
    );
  }
  words[bucketsAt + bucketCount] = frames.length - 1;

  const channels = new Uint8Array(entryCount(skeleton));
  stored.forEach((channel, index) => {
    const { entry, kind, isAtRest, descriptor } = channel;
    let at = TABLE.rotations + index * 4;
    if (kind !== CHANNEL.rotation) {
      at = vectorsOffset(skeleton) + (index - skeleton.jointCount) * 4;
      const listing = listingsOffset(skeleton) + Math.floor(entry / ENTRIES_PER_LISTING) * 2;
      if (words[listing] === 0) words[listing + 1] = at / 4;
      words[listing] |= 1 << ((entry % ENTRIES_PER_LISTING) * 2 + kind - CHANNEL.translation);
    }
    if (!isAtRest) channels[entry] |= 1 << kind;
    words.set(descriptor, at);
    writeKeys(words.subarray(rowsAt), rowWords, channel);
  });
  return { words, channels };
}

function writeKeys(rows: Uint32Array, rowWords: number, { offset, widths, keys }: Quantized): void {
  for (let axis = 0, bit = offset; axis < 3; bit += widths[axis++]) {
    const shift = bit & 31;
    for (let at = axis, word = bit >> 5; at < keys.length; at += 3, word += rowWords) {
      rows[word] |= keys[at] << shift;
      rows[word + 1] |= (keys[at] >>> 1) >>> (31 - shift);
    }
  }
}
