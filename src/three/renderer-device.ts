import type * as THREE from 'three/webgpu';
import { invalidArgument } from '../common/check.js';
import { checkThree, deviceOf } from './internals.js';

/**
 * Starts a renderer if need be, and gives its device, for `createEngine` or `engine.recover`. Rejects with
 * 'unsupported' if three.js is older than r186, or the renderer has fallen back to WebGL.
 *
 * @example
 * const engine = await createEngine({ device: await rendererDevice(renderer) });
 */
export async function rendererDevice(renderer: THREE.Renderer): Promise<GPUDevice> {
  checkThree('rendererDevice');
  if (renderer?.isRenderer !== true) {
    throw invalidArgument('rendererDevice', 'the renderer', "a WebGPURenderer from 'three/webgpu'", renderer);
  }
  await renderer.init();
  return deviceOf('rendererDevice', renderer);
}
