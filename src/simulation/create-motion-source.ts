import { invalidArgument } from '../common/check.js';
import { loadCode } from '../common/load-code.js';
import { Crowd } from '../crowd/crowd.js';
import type { MotionBuffers } from './motion-buffers.js';
import type { MotionSource } from './motion-source.js';

const OPERATION = 'createMotionSource';

/**
 * Lets GPU buffers that your own shader writes move a crowd's characters, in place of `setMotion`. Each update reads the
 * buffers on the GPU, so submit your shader before `engine.update`. The source moves the characters that you `add`.
 *
 * @param buffers Null if they come later, by `setBuffers`.
 * @example
 * // struct Boid { position: vec3f, velocity: vec3f }
 * const source = await createMotionSource(crowd, {
 *   position: { buffer: boids, stride: 32 },
 *   velocity: { buffer: boids, stride: 32, offset: 16 },
 * });
 * source.add(crowd.spawnMany(10_000));
 */
export async function createMotionSource(crowd: Crowd, buffers: MotionBuffers | null): Promise<MotionSource> {
  if (!(crowd instanceof Crowd)) throw invalidArgument(OPERATION, 'the crowd', 'one from createCrowd', crowd);
  const { MotionSource } = await loadCode(OPERATION, import('./motion-source.js'));
  return MotionSource.create(OPERATION, crowd, buffers);
}
