import { afterAll, afterEach, beforeAll, expect } from 'vitest';

/**
 * One device with default limits and no optional feature for the calling test file.
 * A missing adapter fails the file, and a WebGPU error fails the test that caused it.
 */
export function useDevice() {
  const gpu = { device: undefined };
  const errors = [];
  beforeAll(async () => {
    const adapter = await navigator.gpu?.requestAdapter();
    if (!adapter) throw new Error('No WebGPU adapter.');
    gpu.device = await adapter.requestDevice();
    gpu.device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
  });
  afterEach(async () => {
    await gpu.device.queue.onSubmittedWorkDone();
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => gpu.device?.destroy());
  return gpu;
}
