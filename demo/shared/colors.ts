/** Tints, in linear rgb. */
export const RED = [0.85, 0.13, 0.07];
export const ORANGE = [0.95, 0.42, 0.04];
export const GOLD = [0.95, 0.72, 0.2];
export const IVORY = [0.85, 0.82, 0.75];
export const TEAL = [0.04, 0.5, 0.45];
export const BLUE = [0.05, 0.25, 0.7];
export const COLORS = [RED, ORANGE, GOLD, IVORY, TEAL, BLUE];
