// Shared by the tests of each renderer with several mesh levels and several crowds.
import { vi } from 'vitest';

/** Runs a frame, and counts its submissions and the indirect draws that the CPU records in it. */
export async function countGpuCalls(frame) {
  const spies = [
    vi.spyOn(GPUQueue.prototype, 'submit'),
    vi.spyOn(GPURenderPassEncoder.prototype, 'drawIndexedIndirect'),
    vi.spyOn(GPURenderBundleEncoder.prototype, 'drawIndexedIndirect'),
  ];
  await frame();
  const [submits, passDraws, bundleDraws] = spies.map((spy) => spy.mock.calls.length);
  for (const spy of spies) spy.mockRestore();
  return { submits, draws: passDraws + bundleDraws };
}

/** Seven coarser levels that look like the full meshes. Each takes over at 0.7 of the size of the level before. */
export const identicalLevels = ({ meshes }) =>
  Array.from({ length: 7 }, (_, level) => ({ meshes, below: 0.5 * 0.7 ** level }));

/** A row of characters that recedes from the test stages' camera, through the screen sizes of `identicalLevels`. */
export const RECEDING = [0, 2, 5, 9, 15, 24].map((depth, at) => [(at % 2 ? 1 : -1) * depth * 0.2, 0, -depth]);
