import { TEXTURE } from '../adapter-support/gpu-flags.js';
import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';

/** A canvas is drawn at the size of its `width` and `height`. A texture must be 2D, with `RENDER_ATTACHMENT` usage. */
export type RenderTarget = HTMLCanvasElement | OffscreenCanvas | GPUTexture;

/** Where pictures go: a canvas, on whichever device is current, or a texture of one device. */
export class Output {
  readonly format: GPUTextureFormat;
  private readonly context: GPUCanvasContext | undefined;
  private isConfigured = false;

  constructor(
    operation: string,
    readonly target: RenderTarget,
    private device: GPUDevice,
  ) {
    if (isTexture(target)) {
      const { usage, dimension, sampleCount, format } = target;
      if (
        !(usage & TEXTURE.attachment) ||
        dimension !== '2d' ||
        sampleCount !== 1 ||
        /depth|stencil|int$/.test(format)
      ) {
        const expected = 'a 2D colour texture with RENDER_ATTACHMENT usage and one sample';
        throw invalidArgument(operation, 'the target', expected, `${dimension} ${format} of usage ${usage}`);
      }
      this.format = format;
      return;
    }
    if (typeof target?.getContext !== 'function')
      throw invalidArgument(operation, 'the target', 'a canvas, an OffscreenCanvas or a GPUTexture', target);
    this.context = ((target as OffscreenCanvas).getContext('webgpu') as GPUCanvasContext | null) ?? undefined;
    if (!this.context) {
      throw new PhalanxError(
        'unsupported',
        `${operation}: the canvas gives no WebGPU context. If it already has a 2D or WebGL one, use a new canvas.`,
      );
    }
    this.format = navigator.gpu.getPreferredCanvasFormat();
  }

  /** Whether the shader must apply the sRGB curve. An -srgb format does that itself, and a float one stays linear. */
  get encodesSrgb(): boolean {
    return !/srgb|float/.test(this.format);
  }

  /** This frame's texture. */
  view(device: GPUDevice): GPUTextureView {
    const { context, format } = this;
    if (!context) {
      if (device === this.device)
        return (this.target as GPUTexture).createView({ dimension: '2d', mipLevelCount: 1 });
      throw new PhalanxError(
        'invalid-state',
        "render: the target texture belongs to the engine's old device. Make one on engine.device and call setTarget.",
      );
    }
    if (!this.isConfigured || device !== this.device)
      context.configure({ device, format, alphaMode: 'premultiplied' });
    this.device = device;
    this.isConfigured = true;
    return context.getCurrentTexture().createView();
  }

  release(): void {
    if (this.isConfigured) this.context?.unconfigure();
    this.isConfigured = false;
  }
}

function isTexture(target: RenderTarget): target is GPUTexture {
  return typeof (target as GPUTexture)?.createView === 'function';
}
