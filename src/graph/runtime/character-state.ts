// The layout of one character's state: a run of doubles with no pointers in it, so that it can be copied anywhere.
//
//   head | parameters | node states | blocks
//
// The first three have one size for the whole crowd. Blocks hold what only some characters need.

export const enum HEAD {
  /** Crowd time at which the state holds. In a stored state, that is the time of its last evaluation. */
  evaluatedAt = 0,
  /** Seconds from then until the graph must be evaluated again. May be infinite. */
  validFor = 1,
  speed = 2,
  /** `ACTIVITY` bits. */
  activity = 3,
  /** u32: the state of the character's random numbers. */
  seed = 4,
  /** Counts the character's fades, to tell their blocks apart. */
  fades = 5,
  /** Doubles in the whole state, blocks included. */
  length = 6,
  /** The offset of the first parameter. */
  size = 7,
}

/** Time runs only for a character that is active and not held. `setActive` sets the one, and `TimeHolds` the other. */
export const enum ACTIVITY {
  active = 1,
  held = 2,
}

/**
 * The values of a trigger parameter. A `lapsing` trigger set off no transition, and clears as soon as time moves on.
 * Until then another command may still make use of it. `used` and `awaited` occur only during an evaluation.
 */
export const enum TRIGGER {
  clear = 0,
  fired = 1,
  lapsing = 2,
  used = 3,
  awaited = 4,
}

/**
 * The header of a block. A block is either a queued clip, or a copy of the state of an input that is fading out and
 * goes on playing from that copy. A block that no node visits during an evaluation is dropped.
 */
export const enum BLOCK {
  /** Doubles, including this header. */
  length = 0,
  /** The number of the fade that the block belongs to, `QUEUED` or `DISCARDED`. */
  owner = 1,
  /** Which of the fading node's inputs the block copies. */
  input = 2,
  /** The input's weight when the fade began. */
  share = 3,
  /** 1 if the input's events still fire. */
  firesEvents = 4,
  /** 1 once a node has visited the block in this pass. */
  isVisited = 5,
  /** If an inertial fade interrupted another fade: how fast the share was changing, per unit of the new fade's progress. */
  drift = 6,
  /** 0 to 1: how much of its pace the input had lost to inertial fades when the present fade began. */
  slowdown = 7,
  size = 8,
}

export const DISCARDED = 0;
export const QUEUED = -1;

/** A number in the state that changes at a constant rate until the next evaluation, such as a clip's phase. */
export const enum RAMP {
  /** The number's offset in the state. It is negated if the ramp stops when the evaluation expires. */
  at = 0,
  /** Change per second. */
  rate = 1,
  size = 2,
}
