import { afterEach, beforeAll, expect } from 'vitest';

const errors = [];
let shared;

async function requestDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('No WebGPU adapter.');
  const device = await adapter.requestDevice();
  device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
  device.lost.then(() => (shared = undefined));
  return device;
}

/**
 * A device with default limits and no optional feature. All test files share it, so that shaders compile once.
 * A missing adapter fails the file, and a WebGPU error fails the test that caused it.
 */
export function useDevice() {
  const gpu = { device: undefined };
  beforeAll(async () => {
    gpu.device = await (shared ??= requestDevice());
  });
  afterEach(async () => {
    await gpu.device.queue.onSubmittedWorkDone();
    expect(errors.splice(0)).toEqual([]);
  });
  return gpu;
}
