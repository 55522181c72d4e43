// A character's record: one run of doubles with no pointers in it, so that it can be copied anywhere.
//
//   head | parameters | node states | speakers | clocks | travellers | blocks
//
// The first three have one size for the whole crowd. The next three are the plan: what moves in a straight
// line from `plannedAt` on, until something is due. Blocks hold whatever only some characters need.

export const HEAD = {
  /** Crowd time at which the node states and the plan hold. */
  plannedAt: 0,
  /** Seconds from then until a new plan is due. May be infinite. */
  span: 1,
  speed: 2,
  /** 1 or 0. */
  isActive: 3,
  /** u32: the state of its random numbers. */
  seed: 4,
  /** Counts its fades, to tell their blocks apart. */
  fades: 5,
  /** The first parameter lies here. */
  size: 6,
} as const;

/**
 * What a trigger's parameter holds. `lapsing` found no use, and is clear as soon as time moves on: until then another
 * command may give it one. `used` and `awaited` occur only during a walk.
 */
export const TRIGGER = { clear: 0, fired: 1, lapsing: 2, used: 3, awaited: 4 } as const;

/** A clip whose events fire. */
export const SPEAKER = {
  /** Crowd time of its next event; infinite if there is none. */
  nextAt: 0,
  take: 1,
  /** Which event that is, counting on through the cycles. */
  cursor: 2,
  phase: 3,
  /** Phase per second. */
  rate: 4,
  weight: 5,
  slope: 6,
  /** 1 if it is left as its cycle ends, so that it must not announce the next. */
  isEnding: 7,
  size: 8,
} as const;

/** A number in the node states or blocks that changes with time. */
export const CLOCK = {
  /** Where it lies. Negative if it must stop at the end of the span; a phase need not. */
  at: 0,
  rate: 1,
  size: 2,
} as const;

/** A clip that moves the character. */
export const TRAVELLER = { take: 0, phase: 1, rate: 2, weight: 3, slope: 4, size: 5 } as const;

/**
 * A copy of the state of an input that is fading out, which goes on playing from there; or a queued clip.
 * A block that no node asks for during a plan is dropped.
 */
export const BLOCK = {
  /** With this header. */
  length: 0,
  /** The number of the fade that it belongs to, `QUEUED` or `DISCARDED`. */
  owner: 1,
  /** Which of the fading node's inputs it is. */
  input: 2,
  /** Its weight when the fade began. */
  share: 3,
  /** 1 if its events still fire. */
  isAudible: 4,
  /** 1 once asked for in this plan. */
  isKept: 5,
  size: 6,
} as const;

export const DISCARDED = 0;
export const QUEUED = -1;
