import { TEXTURE } from '../drawing/index.js';
import { DEPTH_FORMAT, MOTION_FORMAT } from './pipelines.js';
import type { RendererSettings } from './renderer-options.js';
import { Resources } from './resources.js';

/** The camera pass's own textures, which follow the target's size. */
export class Attachments {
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

  private create(size: number[]): NonNullable<Attachments['views']> {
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
    const formats: GPUTextureFormat[] = hasMotion ? [this.format, MOTION_FORMAT] : [this.format];
    return {
      depth: scratch(DEPTH_FORMAT),
      samples: sampleCount > 1 ? formats.map(scratch) : [],
      motion: this.motion ? [this.motion.createView()] : [],
    };
  }
}
