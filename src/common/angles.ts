/** In radians. */
export const DEGREE = Math.PI / 180;
