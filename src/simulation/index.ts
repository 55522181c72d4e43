export { createMotionSource } from './create-motion-source.js';
export type { MotionBuffers, MotionField, MotionVectorField } from './motion-buffers.js';
export type { MotionSource, MotionSourceAddOptions } from './motion-source.js';
