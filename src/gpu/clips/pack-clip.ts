// In: a clip, and the shape of the character that plays it. Out: its table, laid out as in table-layout.ts.
import type { Clip } from '../../assets/clip.js';
import { keyBefore } from '../../assets/sample-clip.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { PhalanxError } from '../../common/errors.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { restExtents, type JointExtents } from '../rig/joint-extents.js';
import { groupIntoChannels, restValues, sampleChannel, type Channel } from './channels.js';
import { constant, quantize, valueRange, type Quantized } from './quantize.js';
import {
  CHANNEL,
  CHANNEL_COUNT,
  FIRST_CHANNEL_FLAG,
  KEY_OFFSET_BITS,
  morphEntryCount,
  TABLE,
} from './table-layout.js';
import { addFramesBeforeJumps, chooseFrames } from './timeline.js';
import { clipExtents, isAnimated, trackTolerances } from './tolerances.js';

export interface PackedClip {
  /** A multiple of four. */
  readonly words: Uint32Array<ArrayBuffer>;
  /** Per entry, a bit for each `CHANNEL` that leaves the rest pose. */
  readonly channels: Uint8Array;
  readonly extents: JointExtents;
}

type StoredChannel = Quantized & Pick<Channel, 'entry' | 'kind'>;

/** With this few keys in all, a table is mostly descriptors, so precision is free. */
const FEW_KEYS = 256;
const FEW_KEYS_TOLERANCE = 1 / 256;
/** A constant this close to rest, as a share of its tolerance, is left out. */
const REST_TOLERANCE = 1 / 4;
const FRAMES_PER_BUCKET = 4;
/** Frames times animated channels. At 30 Hz and 64 joints, about an hour. */
const MOST_KEYS = 2 ** 23;

export function packClip(clip: Clip, shape: CharacterShape): PackedClip {
  const { skeleton } = shape;
  const extents = clipExtents(clip);
  const animated = new Set(clip.tracks.filter(isAnimated));
  const trackTolerance = trackTolerances(shape, extents, [...animated]);
  const channels = groupIntoChannels(skeleton, clip.tracks);
  const movingTracks = (channel: Channel): Clip['tracks'] =>
    channel.tracks.filter((track) => animated.has(track));
  const isHeld = (channel: Channel): boolean =>
    movingTracks(channel).every((track) => track.interpolation === 'step');

  const frames = addFramesBeforeJumps(
    chooseFrames(clip.duration, [...animated], trackTolerance),
    channels.flatMap((channel) =>
      isHeld(channel) ? [] : movingTracks(channel).filter((track) => track.interpolation === 'step'),
    ),
  );
  const keyCount = frames.length * animated.size;
  if (keyCount > MOST_KEYS) {
    throw tooLarge(
      clip,
      `${frames.length} frames of ${animated.size} tracks, and a clip holds ${MOST_KEYS} keys`,
    );
  }

  const stored = channels.flatMap((channel): StoredChannel[] => {
    const values = sampleChannel(shape, channel, movingTracks(channel).length > 0 ? frames : [0]);
    let tolerance = trackTolerance(channel.tracks[0]) * (keyCount <= FEW_KEYS ? FEW_KEYS_TOLERANCE : 1);
    if (channel.kind === CHANNEL.rotation) tolerance *= projectionPerRadian(values);
    const rest = restValues(shape, channel);
    if (values.every((value, at) => Math.abs(value - rest[at % 3]) <= tolerance * REST_TOLERANCE)) return [];
    return [{ entry: channel.entry, kind: channel.kind, ...quantize(values, tolerance, isHeld(channel)) }];
  });
  const { offsets, rowBits } = placeKeys(stored);
  if (rowBits >= 2 ** KEY_OFFSET_BITS)
    throw tooLarge(clip, `${animated.size} animated tracks, more than a frame holds`);
  return {
    ...writeTable(skeleton, clip.duration, frames, stored, offsets, Math.ceil(rowBits / 32)),
    extents,
  };
}

/** The rest pose, with every channel of every entry in order. Other tables fall back on its descriptors. */
export function packRestPose(shape: CharacterShape): PackedClip {
  const { skeleton } = shape;
  const stored = Array.from({ length: entryCount(skeleton) * CHANNEL_COUNT }, (_, index): StoredChannel => {
    const channel = { entry: Math.floor(index / CHANNEL_COUNT), kind: index % CHANNEL_COUNT, tracks: [] };
    return { ...channel, ...constant(restValues(shape, channel)) };
  });
  const { words, channels } = writeTable(
    skeleton,
    0,
    new Float32Array(1),
    stored,
    stored.map(() => 0),
    0,
  );
  return { words, channels: channels.fill(0), extents: restExtents(skeleton) };
}

export function entryCount(skeleton: Skeleton): number {
  return skeleton.jointCount + morphEntryCount(skeleton.morphs.length);
}

/** Where a table's descriptors start, in words. */
export function descriptorsOffset(skeleton: Skeleton): number {
  return roundUpToFour(TABLE.listings + entryCount(skeleton));
}

const roundUpToFour = (words: number): number => Math.ceil(words / 4) * 4;

function tooLarge(clip: Clip, why: string): PhalanxError {
  return new PhalanxError(
    'limit-exceeded',
    `Clip "${clip.name}" of ${clip.skeleton.name} has ${why}. Split or resample it.`,
  );
}

/** The least that a projected rotation moves per radian, over these values: (1 + |p|²) / 4. */
function projectionPerRadian(values: Float64Array): number {
  const { low, high } = valueRange(values);
  const nearest = low.map((least, axis) => Math.max(least, -high[axis], 0));
  return (1 + Math.hypot(...nearest) ** 2) / 4;
}

/** Gives each key its offset in a row, in bits, such that none touches more than two words. */
function placeKeys(stored: readonly StoredChannel[]): { offsets: number[]; rowBits: number } {
  let rowBits = 0;
  const offsets = stored.map(({ widths }) => {
    const bits = widths[0] + widths[1] + widths[2];
    if (bits === 0) return 0;
    if ((rowBits % 32) + bits > 64) rowBits = Math.ceil(rowBits / 32) * 32;
    rowBits += bits;
    return rowBits - bits;
  });
  return { offsets, rowBits };
}

function writeTable(
  skeleton: Skeleton,
  duration: number,
  frames: Float32Array,
  stored: readonly StoredChannel[],
  offsets: readonly number[],
  rowWords: number,
): Omit<PackedClip, 'extents'> {
  const bucketCount = Math.ceil(frames.length / FRAMES_PER_BUCKET);
  const descriptorsAt = descriptorsOffset(skeleton);
  const timesAt = descriptorsAt + stored.length * 4;
  const bucketsAt = timesAt + frames.length;
  const rowsAt = bucketsAt + bucketCount + 1;
  // The reader always takes two words, so some lie past the last key.
  const words = new Uint32Array(roundUpToFour(rowsAt + frames.length * rowWords + 2));
  const floats = new Float32Array(words.buffer);

  floats[TABLE.duration] = duration;
  words[TABLE.frameCount] = frames.length;
  words[TABLE.bucketCount] = bucketCount;
  words[TABLE.rowWords] = rowWords;
  words[TABLE.times] = timesAt;
  words[TABLE.rows] = rowsAt;
  floats.set(frames, timesAt);
  for (let bucket = 0; bucket <= bucketCount; bucket++) {
    words[bucketsAt + bucket] = keyBefore(frames, (floats[TABLE.duration] * bucket) / bucketCount);
  }

  const channels = new Uint8Array(entryCount(skeleton));
  stored.forEach(({ entry, kind, descriptor, widths, keys }, index) => {
    const at = descriptorsAt + index * 4;
    if (channels[entry] === 0) words[TABLE.listings + entry] = at / 4;
    words[TABLE.listings + entry] |= FIRST_CHANNEL_FLAG << kind;
    channels[entry] |= 1 << kind;
    words.set(descriptor, at);
    words[at + 3] |= offsets[index];
    for (let frame = 0; frame * 3 < keys.length; frame++) {
      let bit = offsets[index];
      for (let axis = 0; axis < 3; axis++) {
        const word = rowsAt + frame * rowWords + (bit >> 5);
        const key = keys[frame * 3 + axis];
        words[word] |= key << (bit & 31);
        words[word + 1] |= (key >>> 1) >>> (31 - (bit & 31));
        bit += widths[axis];
      }
    }
  });
  return { words, channels };
}
