import { createEngine } from 'phalanx-gpu';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { useDevice } from './device.js';

/**
 * One engine for the calling test file, on a device from `useDevice`.
 * Crowds made by `gpu.crowd(options)` are destroyed after each test.
 */
export function useEngine(options = {}) {
  const gpu = useDevice();
  const crowds = [];
  beforeAll(async () => {
    gpu.engine = await createEngine({ device: gpu.device, ...options });
  });
  afterEach(() => crowds.splice(0).forEach((crowd) => crowd.destroy()));
  afterAll(() => gpu.engine?.destroy());
  gpu.crowd = async (crowdOptions) => {
    const crowd = await gpu.engine.createCrowd(crowdOptions);
    crowds.push(crowd);
    return crowd;
  };
  return gpu;
}
