// The rows that the controller writes and the GPU reads. shaders/common/blend-list.wgsl is the reader.
//
// A blend list says how to pose one character and how that pose changes with time, so that the GPU can carry it
// forward without the CPU. It is a header and a list of blend entries. Each entry is a sample or a mask entry.
//
// A mask entry gives `amount * mask[joint]` of a joint's weight to its inside, and the rest to its outside. A sample, or
// another mask entry, can lie on one side of a mask entry. A sample's weight on a joint is its own weight times the
// shares along that chain. So any nesting of masks and fades flattens to one list, whose order does not matter.
//
// The samples of layer 0 blend into the base pose, normalised by their total weight. If that is 0, the base is the rest
// pose. The samples of each later layer blend among themselves. Their offset from rest is then applied to the pose so
// far, scaled by their total weight, which may be negative or over 1. The weights in one layer all have the same sign.

/** Word offsets in a blend list's header. */
export const BLEND_LIST = {
  /** u32: the number of entries, or-ed with `ALIVE`. An all-zero row is a free slot. */
  count: 0,
  /** u32: the `clockStamp` at which the entries' times and weights hold. */
  stamp: 1,
  /** u32: changes at each spawn and teleport, so that stateful modifiers start afresh. */
  resets: 2,
  /** f32: radians per second about world +Y, from the transform's stamp on. */
  yawRate: 3,
  /** 3 f32: metres per second in world space, from the transform's stamp on. 0 unless ticks are skipped. */
  velocity: 4,
  words: 7,
} as const;

export const ALIVE = 1 << 16;

/** Word offsets in a blend entry. */
export const BLEND_ENTRY = {
  /** u32: see `sampleCode` and `maskCode`. */
  code: 0,
  /** f32: seconds into the clip. For ping-pong, up to twice the duration: the second half runs backward. */
  time: 1,
  /** f32: clip seconds per second. */
  rate: 2,
  /** f32: a sample's weight, or a mask entry's amount. */
  weight: 3,
  /** f32: change of weight per second. The GPU keeps base weights at 0 or more, and amounts within 0 to 1. */
  slope: 4,
  /** u32: see `DRIVERS`. 0 for an ordinary entry. */
  drivers: 5,
  words: 6,
} as const;

/**
 * The bits of an entry's `drivers`. A `locomotion` node writes an entry for its idle, and then a few blank gait entries.
 * Before each pose, the character's gait row gives all of them their shares, and the gait entries their clips and times.
 */
export const DRIVERS = {
  /** The entry's weight is a cubic in time: see `EASING_WORDS`. */
  isEased: 1,
  /**
   * The sample is in a fade. It is no gait entry, and in place of a withheld share it has its anchor: from 0 at the clip's
   * start to `lastAnchor` at its end. See blend-side.ts.
   */
  isAnchored: 2,
  lastAnchor: 2 ** 16 - 1,
  /** 0 in the idle's entry. The gait entries are numbered from 1 to `maxGait`. */
  gaitShift: 4,
  maxGait: 7,
  /** The id of the node's gait table, from 1 to `maxTable`. */
  tableShift: 7,
  maxTable: 2 ** 9 - 1,
  /** The share of its weight that the entry does not get, in units of 1 / `wholeShare`. */
  withheldShift: 16,
  wholeShare: 2 ** 15,
} as const;

/**
 * During an inertial fade, the last entry is followed by two f32 for each entry. They are the coefficients of t² and t³ in
 * its weight.
 */
export const EASING_WORDS = 2;

/** The factor on an entry's weight. */
export function entryShare(drivers: number): number {
  if (drivers & DRIVERS.isAnchored) return 1;
  return 1 - (drivers >>> DRIVERS.withheldShift) / DRIVERS.wholeShare;
}

/** 0 for an entry that is no gait entry. */
export function gaitRankOf(drivers: number): number {
  return (drivers >> DRIVERS.gaitShift) & DRIVERS.maxGait;
}

/** Word offsets in a character's world transform, which scales, then rotates, then translates. */
export const TRANSFORM = {
  /** 3 f32: world position, rounded to 32 bits. */
  position: 0,
  /** f32. */
  scale: 3,
  /** 4 f32: unit quaternion. */
  rotation: 4,
  /** 3 f32: what the rounding lost, so that motion stays smooth far from the origin. */
  positionRemainder: 8,
  /** u32: the `clockStamp` at which it holds. */
  stamp: 11,
  words: 12,
} as const;

/** What an entry is: a sample in one of three loop modes, or a mask entry. */
export const ENTRY_KIND = { repeat: 0, none: 1, pingPong: 2, mask: 3 } as const;

export const MAX_BLEND_ENTRIES = 64;
export const MAX_CLIPS = 1 << 16;
/** The clip id that samples the rest pose. */
export const REST_CLIP = 0;
export const NO_MASK = 0;

/** Refers to the inside or the outside of the mask entry at an index in the list. */
export function maskSide(index: number, inside: boolean): number {
  return ((index + 1) << 1) | (inside ? 1 : 0);
}

/** The index of the mask entry to which a `maskSide` refers. */
export function maskIndex(side: number): number {
  return (side >> 1) - 1;
}

export function isInside(side: number): boolean {
  return (side & 1) === 1;
}

/** @param mask `NO_MASK` or a `maskSide`. */
export function sampleCode(clip: number, kind: number, mask: number, layer: number): number {
  return (clip | (kind << 16) | (mask << 18) | (layer << 26)) >>> 0;
}

/** @param parent `NO_MASK`, or a `maskSide` of an earlier entry. */
export function maskCode(mask: number, parent: number): number {
  return sampleCode(mask, ENTRY_KIND.mask, parent, 0);
}

/** Undoes `sampleCode` and `maskCode`. `id` is the clip's or the mask's. */
export function decodeEntry(code: number): { id: number; kind: number; mask: number; layer: number } {
  return { id: code & 0xffff, kind: (code >> 16) & 3, mask: (code >> 18) & 0xff, layer: code >>> 26 };
}

/** Seconds into a clip, for a sample whose time has run on past the clip's ends. */
export function loopTime(time: number, duration: number, kind: number): number {
  if (kind === ENTRY_KIND.none || duration === 0) return Math.min(Math.max(time, 0), duration);
  const period = kind === ENTRY_KIND.pingPong ? duration * 2 : duration;
  const wrapped = time >= 0 && time <= period ? time : time - Math.floor(time / period) * period;
  return wrapped > duration ? period - wrapped : wrapped;
}

const STAMPS_PER_SECOND = 2 ** 20;

/** Seconds. A blend list must be rewritten before it is this old: stamps wrap, and the GPU's times are 32-bit. */
export const MAX_BLEND_LIST_AGE = 512;

/** A crowd's time as a wrapping integer, whose differences keep their precision however long it has run. */
export function clockStamp(seconds: number): number {
  return Math.round((seconds % 4096) * STAMPS_PER_SECOND) >>> 0;
}

export function secondsBetween(earlierStamp: number, laterStamp: number): number {
  return ((laterStamp - earlierStamp) | 0) / STAMPS_PER_SECOND;
}
