import type { Crowd } from '../crowd/index.js';
import { BUFFER, checkVertexStorage, TEXTURE, type CrowdGeometry } from '../drawing/index.js';
import { Attachments } from './attachments.js';
import { ModelStore } from './character-model.js';
import { CrowdPainter } from './crowd-painter.js';
import type { Output } from './output.js';
import { DEPTH_FORMAT, Pipelines, VERTEX_STORAGE_BUFFERS } from './pipelines.js';
import type { RendererSettings } from './renderer-options.js';
import { Resources } from './resources.js';
import { packScene, packViews, SCENE_BYTES, VIEW_BYTES, type Shot } from './scene-uniform.js';
import { SceneryPainter } from './scenery-painter.js';

/** All that a renderer keeps on one device, and the order of a frame's passes. */
export class DeviceRenderer {
  readonly attachments: Attachments;
  private readonly resources: Resources;
  private readonly models: ModelStore;
  private readonly painters = new Map<Crowd, CrowdPainter>();
  private readonly scene: GPUBuffer;
  /** The camera's, then each cascade's. */
  private readonly views: GPUBuffer[];
  private readonly cameraGroup: GPUBindGroup;
  private readonly cascades: { depth: GPUTextureView; group: GPUBindGroup }[];

  private constructor(
    readonly device: GPUDevice,
    format: GPUTextureFormat,
    settings: RendererSettings,
    private readonly pipelines: Pipelines,
    private readonly scenery: SceneryPainter,
  ) {
    const { cascades, resolution } = settings.shadows;
    const resources = (this.resources = new Resources(device));
    this.attachments = new Attachments(device, format, settings);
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
      await SceneryPainter.create(device, pipelines),
    );
  }

  /** Does nothing for a crowd that it has. Calls must not overlap. */
  async add(crowd: Crowd, geometry: CrowdGeometry): Promise<void> {
    if (this.painters.has(crowd)) return;
    try {
      const model = await this.models.take(crowd, geometry);
      const painter = new CrowdPainter(
        this.device,
        this.pipelines.layouts.page,
        crowd.drawing,
        geometry,
        model,
      );
      this.painters.set(crowd, painter);
    } catch (error) {
      this.models.release(geometry);
      throw error;
    }
  }

  remove(crowd: Crowd): void {
    const painter = this.painters.get(crowd);
    if (!painter) return;
    this.painters.delete(crowd);
    painter.destroy();
    this.models.release(painter.geometry);
  }

  /** Draws the last pose, which must have been made for the shot's camera and cascades. */
  draw(shot: Shot, lines: Float32Array<ArrayBuffer>, output: Output): void {
    const { device, scenery } = this;
    const { width, height } = output.target;
    const cameraPass = this.attachments.describePass(output.view(device), width, height);
    const encoder = device.createCommandEncoder({ label: 'phalanx render' });
    const painters = [...this.painters.values()];
    device.queue.writeBuffer(this.scene, 0, packScene(shot, output.encodesSrgb));
    packViews(shot).forEach((view, index) => device.queue.writeBuffer(this.views[index], 0, view));
    scenery.prepare(shot.scenery.hasGround ? shot.scenery.terrain : undefined, lines);
    for (const painter of painters) painter.prepare(encoder);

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
      pass.setBindGroup(0, group);
      for (const painter of painters) painter.draw(pass, 1 + cascade, 'shadow');
      scenery.drawTerrain(pass, 'shadow');
      pass.end();
    });

    const pass = encoder.beginRenderPass(cameraPass);
    pass.setBindGroup(0, this.cameraGroup);
    scenery.drawBackdrop(pass);
    for (const painter of painters) painter.draw(pass, 0, 'solid');
    scenery.drawTerrain(pass, 'color');
    for (const painter of painters) painter.draw(pass, 0, 'blended');
    scenery.drawLines(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  destroy(): void {
    for (const crowd of this.painters.keys()) this.remove(crowd);
    for (const part of [this.resources, this.attachments, this.scenery]) part.destroy();
  }
}
