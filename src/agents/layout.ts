// The rows and numbers that shaders/agents and the CPU both use.
import { PhalanxError } from '../common/errors.js';

/** Positions are stored as wrapping integers with this many steps in a metre. */
export const FIXED_PER_METRE = 4096;
/** Metres from the origin. Within it, the difference of two fixed-point positions does not wrap. */
export const MAX_COORDINATE = 250_000;
/** Metres per second. It fits 16 bits of millimetres. */
export const MAX_SPEED = 65;
/** Metres. It fits 16 bits of centimetres. */
export const MAX_DISTANCE = 650;
/** A final yaw is stored as 1 to this, over a full turn from -π. 0 means none. */
export const YAW_STEPS = 65_534;

/** A member is named by its group's index, followed by this many bits of its slot. */
export const SLOT_BITS = 22;
export const MAX_GROUPS = 2 ** (32 - SLOT_BITS);
/** In one space. Their bodies then fit one binding, and one dispatch. */
export const MAX_MEMBERS = 4_000_000;

/** Word offsets in the shaders' `Agent`. */
export const AGENT = {
  radiusAndSpeed: 0,
  accelerationAndReach: 1,
  flags: 2,
  yawAndDistance: 3,
  goal: 4,
  goalHeight: 6,
  route: 7,
  words: 8,
} as const;

/** The sizes of the shaders' `AgentState` and `Body`. */
export const STATE_BYTES = 40;
export const BODY_BYTES = 32;

/** Some bits of one word of an `Agent`. */
export interface BitField {
  readonly word: number;
  readonly shift: number;
  readonly bits: number;
}

/** The fields of `Agent.flags`. */
export const FLAG = {
  team: { word: AGENT.flags, shift: 0, bits: 8 },
  priority: { word: AGENT.flags, shift: 8, bits: 4 },
  order: { word: AGENT.flags, shift: 12, bits: 3 },
  fallen: { word: AGENT.flags, shift: 15, bits: 1 },
  status: { word: AGENT.flags, shift: 16, bits: 2 },
  held: { word: AGENT.flags, shift: 18, bits: 1 },
  serial: { word: AGENT.flags, shift: 19, bits: 13 },
} as const satisfies Record<string, BitField>;

/** What a member has been told to do. With `game`, the game moves it. From `follow` on, an order has a target. */
export const ORDER = {
  game: 0,
  stop: 1,
  move: 2,
  flee: 3,
  velocity: 4,
  follow: 5,
  chase: 6,
  chaseEnemy: 7,
} as const;

/** How far an agent is with its order. `idle` is for an order that has no end to reach. */
export const STATUS = { moving: 0, arrived: 1, blocked: 2, idle: 3 } as const;

export function checkMemberCount(operation: string, count: number): void {
  if (count <= MAX_MEMBERS) return;
  throw new PhalanxError(
    'limit-exceeded',
    `${operation}: a space holds at most ${MAX_MEMBERS} characters, not ${count}. Give some crowds a space of their own.`,
  );
}

export const memberOf = (group: number, slot: number): number => ((group << SLOT_BITS) | slot) >>> 0;
export const groupOfMember = (member: number): number => member >>> SLOT_BITS;
export const slotOfMember = (member: number): number => member & (2 ** SLOT_BITS - 1);
