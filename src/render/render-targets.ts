import { TEXTURE } from '../adapter-support/gpu-flags.js';
import { DEPTH_FORMAT, MOTION_FORMAT } from './pipelines.js';
import type { RendererSettings } from './renderer-options.js';
import { Resources } from './resources.js';

/** The camera pass's depth, multisample and motion textures. They are made again when the target's size changes. */
export class RenderTargets {
  motion: GPUTexture | undefined;
  private readonly resources: Resources;
  private views: { depth: GPUTextureView; samples: GPUTextureView[]; motion: GPUTextureView[] } | undefined;
  private size = [0, 0];

  constructor(
    device: GPUDevice,
    private readonly format: GPUTextureFormat,
    private readonly settings: RendererSettings,
  ) {
    this.resources = new Resources(device);
  }

  /** The colour formats and sample count of the camera pass. */
  get layout(): { colorFormats: GPUTextureFormat[]; sampleCount: number } {
    const { sampleCount, hasMotion } = this.settings;
    return { colorFormats: hasMotion ? [this.format, MOTION_FORMAT] : [this.format], sampleCount };
  }

  describePass(color: GPUTextureView, width: number, height: number): GPURenderPassDescriptor {
    if (!this.views || width !== this.size[0] || height !== this.size[1])
      this.views = this.create([width, height]);
    const { depth, samples, motion } = this.views;
    return {
      label: 'phalanx camera',
      colorAttachments: [color, ...motion].map((view, index) =>
        samples[index]
          ? { view: samples[index], resolveTarget: view, loadOp: 'clear', storeOp: 'discard' }
          : { view, loadOp: 'clear', storeOp: 'store' },
      ),
      depthStencilAttachment: {
        view: depth,
        depthClearValue: 0,
        depthLoadOp: 'clear',
        depthStoreOp: 'discard',
      },
    };
  }

  destroy(): void {
    this.resources.destroy();
  }

  private create(size: number[]): NonNullable<RenderTargets['views']> {
    const { resources } = this;
    const { sampleCount, hasMotion } = this.settings;
    resources.destroy();
    this.size = size;
    const scratch = (format: GPUTextureFormat): GPUTextureView =>
      resources.texture(format, { size, format, sampleCount, usage: TEXTURE.attachment }).createView();
    if (hasMotion) {
      const usage = TEXTURE.attachment | TEXTURE.sampled | TEXTURE.copyFrom;
      this.motion = resources.texture('motion vectors', { size, format: MOTION_FORMAT, usage });
    }
    return {
      depth: scratch(DEPTH_FORMAT),
      samples: sampleCount > 1 ? this.layout.colorFormats.map(scratch) : [],
      motion: this.motion ? [this.motion.createView()] : [],
    };
  }
}
