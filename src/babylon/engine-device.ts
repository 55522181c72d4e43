import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { invalidArgument } from '../common/check.js';
import { checkBabylon, deviceOf } from './internals.js';

/**
 * The device of a `WebGPUEngine` that has been initialised, for `createEngine`. Throws 'unsupported' for a WebGL
 * engine, or if Babylon.js is older than 9.37.
 *
 * @example
 * const engine = await createEngine({ device: engineDevice(babylon) });
 */
export function engineDevice(engine: AbstractEngine): GPUDevice {
  if (typeof engine?.isWebGPU !== 'boolean') {
    throw invalidArgument('engineDevice', 'the engine', "Babylon.js's WebGPUEngine", engine);
  }
  checkBabylon('engineDevice', engine);
  return deviceOf('engineDevice', engine);
}
