// A clip on the GPU, or one time segment of a long clip. shaders/pose/clip-table.wgsl is the reader.
// Offsets are relative to the table's start.
//
//   header    see TABLE
//   rotations a 4-word descriptor per joint
//   listings  per 16 entries, two words: a bit for each translation and scale that the clip has, and where the
//             first of their descriptors is, in descriptors. The rest pose's table supplies the others
//   vectors   those descriptors
//   times     an f32 per frame. All tracks share the frames; they need not be evenly spaced
//   buckets   per equal slice of the duration, and one more: the last frame at or before the slice's start
//   rows      per frame, the keys of all animated tracks, bit-packed
//
// An entry is a joint, or after the joints, three morphs. Every channel is three numbers: origin + key * step.
// A descriptor's first three words are the f32 origin, whose lowest WIDTH_BITS bits double as each number's
// width in a key. Its last word holds the key's offset in a row, the step and the HOLD flag. A constant track
// has step 0 and takes no room in the rows. A key lies within two words, which are read as signed: see quantize.ts.
//
// Rotations are stored in bind space: see bind-frame.ts. Their three numbers are the stereographic projection,
// xyz / (1 + w) with w >= 0. It needs no square root or branch to undo, and its precision is within a
// factor of two everywhere.

/** Word offsets in the header. */
export const TABLE = {
  /** f32: seconds from the first frame to the last. */
  duration: 0,
  frameCount: 1,
  bucketCount: 2,
  rowWords: 3,
  times: 4,
  rows: 5,
  /** f32: the first frame's time in the clip. */
  start: 6,
  rotations: 8,
} as const;

/**
 * Each crowd has a directory, with a word per clip id: the address of its table, which is a multiple of four.
 * For a clip of several segments, that word is instead `SEGMENTED` plus four times the offset in the directory of:
 * the number of segments, their f32 starts, the clip's f32 duration, and the segments' addresses.
 */
export const SEGMENTED = 1;

/** Morphs use the translation channel. */
export const CHANNEL = { rotation: 0, translation: 1, scale: 2 } as const;
export const ENTRIES_PER_LISTING = 16;
export const MORPHS_PER_ENTRY = 3;

export const WIDTH_BITS = 5;
/** A key must lie within 63 bits. */
export const MAX_BITS_PER_NUMBER = 21;
/** The low bits of a descriptor's last word: the key's offset in a row, in bits. The rest is the step as an f32. */
export const KEY_OFFSET_BITS = 18;
/** In the step's sign bit: keys are held, not interpolated. */
export const HOLD = 0x8000_0000;

export function morphEntryCount(morphCount: number): number {
  return Math.ceil(morphCount / MORPHS_PER_ENTRY);
}
