// What the rest of the controller knows of root motion, whose code is fetched only for crowds that use it.

/** Numbers in a frame: x, y and z in metres, then yaw in radians about +Y, which does not wrap. */
export const FRAME_SIZE = 4;

/** Doubles in a character's row of the odometer. */
export const ODOMETER_ROW_SIZE = 18;

export const GAIT = { still: 0, glide: 0, turning: 4, general: 5, steady: 8 } as const;
