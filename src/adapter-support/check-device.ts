import { PhalanxError } from '../common/errors.js';

/** Refuses a device whose vertex shaders cannot read the palette, as in WebGPU's compatibility mode. */
export function checkVertexStorage(operation: string, device: GPUDevice, buffersNeeded: number): void {
  const { maxStorageBuffersInVertexStage: available = Infinity } = device.limits;
  if (available >= buffersNeeded) return;
  throw new PhalanxError(
    'unsupported',
    `${operation}: this device gives a vertex shader ${available} storage buffers, and drawing a crowd takes ${buffersNeeded}. ` +
      "It is in WebGPU's compatibility mode. Request the adapter without featureLevel: 'compatibility', " +
      `or the device with requiredLimits: { maxStorageBuffersInVertexStage: ${buffersNeeded} }.`,
  );
}
