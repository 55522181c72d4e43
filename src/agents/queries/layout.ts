// The numbers that shaders/agents/queries and the CPU both use.

/** A member of this team has no enemies, and is nobody's enemy. It suits civilians, and the fallen. */
export const NEUTRAL_TEAM = 255;

/** Metres. No two fixed-point positions are this far apart. */
export const ANY_RANGE = 1_000_000;

/** The points in a leaf of the tree. */
export const LEAF_SIZE = 8;
/** The entries that one invocation of a merge writes. */
export const MERGE_STRETCH = 16;

/** An `'enemy'` event's kind is this plus the pair's birth. The lower kinds are statuses. */
export const ENEMY_EVENT = 2 ** 30;

/** The bits of a NaN, which a modifier takes for no target. */
export const NO_TARGET = 0x7fc00000;

export const areEnemyTeams = (first: number, second: number): boolean =>
  first !== second && first !== NEUTRAL_TEAM && second !== NEUTRAL_TEAM;
