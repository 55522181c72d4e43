import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import { ThinTexture } from '@babylonjs/core/Materials/Textures/thinTexture.js';
import type { ShadingImages } from '../adapter-support/shading/shading-images.js';
import type { ShadingTexture } from '../adapter-support/shading/shading.js';
import { SAMPLING, WRAPPING } from './default-materials.js';
import { deviceOf } from './internals.js';

/** A mesh's masks and variants, as Babylon.js textures on the engine's current device. */
export class ArrayTextures {
  private wrappers: ThinTexture[] = [];
  private device: GPUDevice | undefined = undefined;

  constructor(
    private readonly engine: AbstractEngine,
    private readonly sources: readonly ShadingTexture[],
    private readonly images: ShadingImages,
  ) {}

  bind(effect: Effect): void {
    const device = deviceOf('render', this.engine);
    if (device !== this.device) {
      this.dispose();
      this.device = device;
      this.wrappers = this.sources.map((source) => this.wrap(this.images.texture(device, source), source));
    }
    this.sources.forEach(({ name }, at) => effect.setTexture(name, this.wrappers[at]));
  }

  dispose(): void {
    for (const wrapper of this.wrappers.splice(0)) wrapper.dispose();
  }

  private wrap(texture: GPUTexture, { layers }: ShadingTexture): ThinTexture {
    const { wrapU = 'repeat', wrapV = 'repeat', filter = 'linear' } = layers[0];
    const engine = this.engine as WebGPUEngine;
    const internal = Object.assign(engine.wrapWebGPUTexture(texture), {
      is2DArray: true,
      depth: layers.length,
      generateMipMaps: true,
      useMipMaps: true,
      samplingMode: SAMPLING[filter],
    });
    // This makes the texture's view, by the settings above.
    engine.updateWrappedWebGPUTexture(internal, texture);
    return Object.assign(new ThinTexture(internal), { wrapU: WRAPPING[wrapU], wrapV: WRAPPING[wrapV] });
  }
}
