// What the rest of the controller knows of root motion, whose code is fetched only for crowds that use it.

/** Numbers in a frame: x, y and z in metres, then yaw in radians about +Y, which does not wrap. */
export const FRAME_SIZE = 4;
