import { checkVertexStorage } from '../adapter-support/check-device.js';
import { BUFFER, TEXTURE } from '../adapter-support/gpu-flags.js';
import { IndirectDraws } from '../adapter-support/indirect-draws.js';
import type { CrowdGeometry } from '../geometry/index.js';
import type { Crowd } from '../index.js';
import { ModelStore } from './character-model.js';
import { CrowdDraws, type Phase } from './crowd-draws.js';
import { OutlineDraws } from './outline-draws.js';
import type { OutlineSettings } from './outline.js';
import type { Output } from './output.js';
import { DEPTH_FORMAT, Pipelines, VERTEX_STORAGE_BUFFERS } from './pipelines.js';
import { RenderTargets } from './render-targets.js';
import type { RendererSettings } from './renderer-options.js';
import { Resources } from './resources.js';
import { packScene, packViews, SCENE_BYTES, VIEW_BYTES, type FrameInputs } from './scene-uniform.js';
import { SceneryDraws } from './scenery-draws.js';

interface Bundles {
  readonly cascades: GPURenderBundle[];
  readonly solid: GPURenderBundle;
  readonly blended: GPURenderBundle;
}

/** All that a renderer keeps on one device, and the order of a frame's passes. */
export class DeviceRenderer {
  readonly targets: RenderTargets;
  private readonly resources: Resources;
  private readonly models: ModelStore;
  private readonly crowds = new Map<Crowd, CrowdDraws>();
  private readonly outlines = new Map<OutlineSettings, OutlineDraws>();
  /** The draws of all crowds. They are recorded again only when a crowd's buffers or lists change. */
  private bundles: Bundles | undefined;
  private readonly scene: GPUBuffer;
  /** The camera's uniform, then each cascade's. */
  private readonly views: GPUBuffer[];
  private readonly cameraGroup: GPUBindGroup;
  private readonly cascades: { depth: GPUTextureView; group: GPUBindGroup }[];

  private constructor(
    readonly device: GPUDevice,
    format: GPUTextureFormat,
    settings: RendererSettings,
    private readonly pipelines: Pipelines,
    private readonly scenery: SceneryDraws,
  ) {
    const { cascades, resolution } = settings.shadows;
    const resources = (this.resources = new Resources(device));
    this.targets = new RenderTargets(device, format, settings);
    this.models = new ModelStore(device, pipelines, settings.warn);
    this.scene = resources.buffer('scene', SCENE_BYTES, BUFFER.uniform);
    this.views = Array.from({ length: 1 + cascades }, () =>
      resources.buffer('view', VIEW_BYTES, BUFFER.uniform),
    );
    const shadowMap = resources.texture('shadows', {
      size: [resolution, resolution, Math.max(cascades, 1)],
      format: DEPTH_FORMAT,
      usage: TEXTURE.attachment | TEXTURE.sampled,
      textureBindingViewDimension: '2d-array',
    });
    const uniforms = (view: GPUBuffer): GPUBindingResource[] => [{ buffer: view }, { buffer: this.scene }];
    this.cameraGroup = resources.bindGroup(pipelines.layouts.camera, [
      ...uniforms(this.views[0]),
      shadowMap.createView({ dimension: '2d-array' }),
      device.createSampler({ compare: 'less-equal', minFilter: 'linear', magFilter: 'linear' }),
    ]);
    this.cascades = this.views.slice(1).map((view, baseArrayLayer) => ({
      depth: shadowMap.createView({ dimension: '2d', baseArrayLayer, arrayLayerCount: 1 }),
      group: resources.bindGroup(pipelines.layouts.cascade, uniforms(view)),
    }));
  }

  static async create(
    device: GPUDevice,
    format: GPUTextureFormat,
    settings: RendererSettings,
  ): Promise<DeviceRenderer> {
    checkVertexStorage('createRenderer', device, VERTEX_STORAGE_BUFFERS);
    const pipelines = new Pipelines(device, format, settings);
    return new DeviceRenderer(
      device,
      format,
      settings,
      pipelines,
      await SceneryDraws.create(device, pipelines),
    );
  }

  /** Does nothing for a crowd that was already added. Calls must not overlap. */
  async add(crowd: Crowd, geometry: CrowdGeometry): Promise<void> {
    if (this.crowds.has(crowd)) return;
    try {
      const model = await this.models.acquire(crowd, geometry);
      const draws = new CrowdDraws(this.device, this.pipelines.layouts.page, crowd, geometry, model);
      this.crowds.set(crowd, draws);
    } catch (error) {
      this.models.release(geometry);
      throw error;
    }
  }

  /** Does nothing for an outline that was already added, or whose crowd was not. */
  async addOutline(crowd: Crowd, settings: OutlineSettings): Promise<void> {
    const base = this.crowds.get(crowd);
    if (!base || this.outlines.has(settings)) return;
    const byBatch = await OutlineDraws.compile(this.pipelines, base);
    if (this.crowds.get(crowd) === base)
      this.outlines.set(settings, new OutlineDraws(this.device, this.pipelines, base, settings, byBatch));
  }

  remove(crowd: Crowd): void {
    const draws = this.crowds.get(crowd);
    if (!draws) return;
    this.crowds.delete(crowd);
    this.pruneOutlines();
    this.bundles = undefined;
    draws.destroy();
    this.models.release(draws.geometry);
  }

  /** Draws the last pose, which must have been made for the frame's camera and cascades. */
  draw(frame: FrameInputs, lines: Float32Array<ArrayBuffer>, output: Output): void {
    const { device, scenery } = this;
    const { width, height } = output.target;
    const cameraPass = this.targets.describePass(output.view(device), width, height);
    const encoder = device.createCommandEncoder({ label: 'phalanx render' });
    device.queue.writeBuffer(this.scene, 0, packScene(frame, output.encodesSrgb));
    packViews(frame).forEach((view, index) => device.queue.writeBuffer(this.views[index], 0, view));
    scenery.prepare(frame.scenery.hasGround ? frame.scenery.terrain : undefined, lines);
    const bundles = this.prepareCrowds(encoder);

    this.cascades.forEach(({ depth, group }, cascade) => {
      const pass = encoder.beginRenderPass({
        label: 'phalanx shadows',
        colorAttachments: [],
        depthStencilAttachment: {
          view: depth,
          depthClearValue: 1,
          depthLoadOp: 'clear',
          depthStoreOp: 'store',
        },
      });
      pass.executeBundles([bundles.cascades[cascade]]);
      pass.setBindGroup(0, group);
      scenery.drawTerrain(pass, 'shadow');
      pass.end();
    });

    const pass = encoder.beginRenderPass(cameraPass);
    // Roughly from front to back, so that the depth test spares the shading of what is covered.
    pass.executeBundles([bundles.solid]);
    // A bundle leaves the pass with nothing bound.
    pass.setBindGroup(0, this.cameraGroup);
    scenery.drawTerrain(pass, 'color');
    scenery.drawBackdrop(pass);
    pass.executeBundles([bundles.blended]);
    pass.setBindGroup(0, this.cameraGroup);
    scenery.drawLines(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  destroy(): void {
    for (const crowd of this.crowds.keys()) this.remove(crowd);
    for (const part of [this.resources, this.targets, this.scenery]) part.destroy();
  }

  /** Fills the arguments of the indirect draws from the last pose, and returns the bundles that use them. */
  private prepareCrowds(encoder: GPUCommandEncoder): Bundles {
    this.pruneOutlines();
    for (const { lists } of this.outlines.values()) lists.update(encoder);
    const toFill: IndirectDraws[] = [];
    for (const draws of this.allDraws()) {
      if (draws.readPose()) this.bundles = undefined;
      if (draws.indirect.pages.length > 0) toFill.push(draws.indirect);
    }
    IndirectDraws.encodeAll(encoder, toFill);
    return (this.bundles ??= {
      cascades: this.cascades.map(({ group }, cascade) => this.recordBundle(group, 1 + cascade, 'shadow')),
      solid: this.recordBundle(this.cameraGroup, 0, 'solid'),
      blended: this.recordBundle(this.cameraGroup, 0, 'blended'),
    });
  }

  private *allDraws(): Generator<CrowdDraws> {
    yield* this.crowds.values();
    for (const { draws } of this.outlines.values()) yield draws;
  }

  /** Frees the outlines that were removed, by themselves or with their crowd. */
  private pruneOutlines(): void {
    for (const [settings, outline] of this.outlines) {
      if (!settings.isRemoved && this.crowds.has(outline.base.crowd)) continue;
      outline.destroy();
      this.outlines.delete(settings);
      this.bundles = undefined;
    }
  }

  private recordBundle(viewGroup: GPUBindGroup, view: number, phase: Phase): GPURenderBundle {
    const encoder = this.device.createRenderBundleEncoder({
      label: `phalanx ${phase} draws`,
      depthStencilFormat: DEPTH_FORMAT,
      ...(phase === 'shadow' ? { colorFormats: [] } : this.targets.layout),
    });
    encoder.setBindGroup(0, viewGroup);
    for (const draws of phase === 'solid' ? this.allDraws() : this.crowds.values())
      draws.record(encoder, view, phase);
    return encoder.finish();
  }
}
