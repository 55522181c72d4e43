// The drawing contract's limits.

export const MAX_VIEWS = 16;
export const MAX_LEVELS = 8;
/** Parts after this many are always drawn. */
export const MAX_HIDABLE_PARTS = 96;
