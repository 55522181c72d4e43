import type { BufferAttribute, Renderer } from 'three/webgpu';
import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { bufferOf } from './internals.js';

const OPERATION = 'storageBufferOf';

/**
 * The GPU buffer behind a TSL storage node or its attribute, for `createMotionSource` or `setTargetBuffer`. three.js
 * makes the buffer when a shader first uses it, so call this after a `renderer.compute` that does.
 *
 * @example
 * const velocities = instancedArray(10_000, 'vec3');
 * renderer.compute(flock);
 * const source = await createMotionSource(crowd, { velocity: storageBufferOf(renderer, velocities) });
 */
export function storageBufferOf(
  renderer: Renderer,
  storage: BufferAttribute | { readonly value: BufferAttribute },
): GPUBuffer {
  if (!renderer?.isRenderer) throw invalidArgument(OPERATION, 'the renderer', 'a WebGPURenderer', renderer);
  const attribute = (storage as { value?: BufferAttribute })?.value ?? (storage as BufferAttribute);
  if (!attribute?.isBufferAttribute)
    throw invalidArgument(OPERATION, 'the storage', 'a storage node or its attribute', storage);
  const buffer = renderer.hasInitialized() ? bufferOf(OPERATION, renderer, attribute) : undefined;
  if (buffer) return buffer;
  throw new PhalanxError(
    'invalid-state',
    `${OPERATION}: three.js has not made this buffer yet. First run a compute shader that uses it.`,
  );
}
