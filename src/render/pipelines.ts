import characterWgsl from '../../shaders/render/character.wgsl?raw';
import lightWgsl from '../../shaders/render/light.wgsl?raw';
import sceneryWgsl from '../../shaders/render/scenery.wgsl?raw';
import viewWgsl from '../../shaders/render/view.wgsl?raw';
import { RECORD_WGSL } from '../adapter-support/contract-wgsl.js';
import { STAGE } from '../adapter-support/gpu-flags.js';
import { PhalanxError } from '../common/errors.js';
import type { CrowdDrawing, Material } from '../index.js';
import type { RendererSettings } from './renderer-options.js';
import { VERTEX_LAYOUT } from './vertices.js';

export const DEPTH_FORMAT = 'depth32float';
export const MOTION_FORMAT = 'rg16float';
/** Storage buffers that character.wgsl's vertex stage binds. */
export const VERTEX_STORAGE_BUFFERS = 4;

export interface MaterialPipelines {
  readonly color: GPURenderPipeline;
  /** Undefined without shadows. */
  readonly shadow: GPURenderPipeline | undefined;
}

type Layouts = Record<'camera' | 'cascade' | 'page' | 'material', GPUBindGroupLayout>;
type PipelineParts = Omit<GPURenderPipelineDescriptor, 'layout'>;

const TWO_VECTORS: GPUVertexBufferLayout = {
  arrayStride: 24,
  attributes: [
    { shaderLocation: 0, offset: 0, format: 'float32x3' },
    { shaderLocation: 1, offset: 12, format: 'float32x3' },
  ],
};
const OVER: GPUBlendState = {
  color: { srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' },
  alpha: { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' },
};
const CASTER_DEPTH: GPUDepthStencilState = {
  format: DEPTH_FORMAT,
  depthWriteEnabled: true,
  depthCompare: 'less',
  depthBiasSlopeScale: 1,
};

/** One renderer's pipelines on one device. Each is compiled when first asked for, without blocking. */
export class Pipelines {
  readonly layouts: Layouts;
  private readonly compiled = new Map<string, Promise<GPURenderPipeline>>();
  private readonly sceneryModule: GPUShaderModule;
  private characterModule: GPUShaderModule | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly format: GPUTextureFormat,
    private readonly settings: RendererSettings,
  ) {
    this.layouts = createLayouts(device);
    this.sceneryModule = device.createShaderModule({ code: viewWgsl + lightWgsl + sceneryWgsl });
  }

  backdrop(): Promise<GPURenderPipeline> {
    const module = this.sceneryModule;
    return this.compile('the sky', ['camera'], {
      vertex: { module, entryPoint: 'coverScreen' },
      fragment: { module, entryPoint: 'shadeBackdrop', targets: this.targets() },
      ...this.cameraDepth('always'),
    });
  }

  lines(): Promise<GPURenderPipeline> {
    const module = this.sceneryModule;
    return this.compile('debug lines', ['camera'], {
      vertex: { module, entryPoint: 'placeLine', buffers: [TWO_VECTORS] },
      fragment: { module, entryPoint: 'shadeLine', targets: this.targets() },
      primitive: { topology: 'line-list' },
      ...this.cameraDepth('always'),
    });
  }

  async terrain(): Promise<MaterialPipelines> {
    const module = this.sceneryModule;
    const vertex = { module, entryPoint: 'placeTerrain', buffers: [TWO_VECTORS] };
    return this.withShadow(
      this.compile('the heightfield', ['camera'], {
        vertex,
        fragment: { module, entryPoint: 'shadeTerrain', targets: this.targets() },
        primitive: { cullMode: 'back' },
        ...this.cameraDepth('greater-equal'),
      }),
      // Only slopes that face away from the sun can shade anything, and leaving out the others avoids shadow acne.
      () =>
        this.compile("the heightfield's shadow", ['cascade'], {
          vertex,
          primitive: { cullMode: 'front' },
          depthStencil: CASTER_DEPTH,
        }),
    );
  }

  character(drawing: CrowdDrawing, { alphaMode, doubleSided }: Material): Promise<MaterialPipelines> {
    const module = (this.characterModule ??= this.device.createShaderModule({
      code: viewWgsl + lightWgsl + characterWgsl + RECORD_WGSL + drawing.wgsl + drawing.previousWgsl,
    }));
    const constants = {
      HAS_MOTION: Number(this.settings.hasMotion),
      IS_CUT_OUT: Number(alphaMode !== 'opaque'),
      IS_BLENDED: Number(alphaMode === 'blend'),
    };
    const stage = (entryPoint: string): GPUProgrammableStage => ({ module, entryPoint, constants });
    const sides = doubleSided ? 'two-sided' : 'one-sided';
    return this.withShadow(
      this.compile(`${sides} ${alphaMode} materials`, ['camera', 'page', 'material'], {
        vertex: { ...stage('placeVertex'), buffers: [VERTEX_LAYOUT] },
        fragment: {
          ...stage('shadeFragment'),
          targets: this.targets(alphaMode === 'blend' ? OVER : undefined),
        },
        primitive: { cullMode: doubleSided ? 'none' : 'back' },
        ...this.cameraDepth('greater'),
      }),
      () =>
        this.compile(`the shadows of ${alphaMode} materials`, ['cascade', 'page', 'material'], {
          vertex: { ...stage('placeShadowVertex'), buffers: [VERTEX_LAYOUT] },
          fragment: alphaMode === 'opaque' ? undefined : { ...stage('cutOutShadow'), targets: [] },
          depthStencil: CASTER_DEPTH,
        }),
    );
  }

  private async withShadow(
    color: Promise<GPURenderPipeline>,
    shadow: () => Promise<GPURenderPipeline>,
  ): Promise<MaterialPipelines> {
    const both = await Promise.all([color, this.settings.shadows.cascades > 0 ? shadow() : undefined]);
    return { color: both[0], shadow: both[1] };
  }

  private targets(blend?: GPUBlendState): GPUColorTargetState[] {
    const color = { format: this.format, blend };
    return this.settings.hasMotion ? [color, { format: MOTION_FORMAT }] : [color];
  }

  private cameraDepth(depthCompare: GPUCompareFunction): Partial<PipelineParts> {
    return {
      depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: true, depthCompare },
      multisample: { count: this.settings.sampleCount },
    };
  }

  /** @param purpose The pipeline's key in the cache, and its name in errors. */
  private compile(
    purpose: string,
    groups: (keyof Layouts)[],
    parts: PipelineParts,
  ): Promise<GPURenderPipeline> {
    const { device } = this;
    let pipeline = this.compiled.get(purpose);
    if (!pipeline) {
      const layout = device.createPipelineLayout({
        bindGroupLayouts: groups.map((name) => this.layouts[name]),
      });
      pipeline = device
        .createRenderPipelineAsync({ label: `phalanx ${purpose}`, layout, ...parts })
        .catch((cause) => {
          const message = `The device refused to draw ${purpose} into ${this.format}: ${cause.message}`;
          throw new PhalanxError('gpu-failed', message, { cause });
        });
      this.compiled.set(purpose, pipeline);
    }
    return pipeline;
  }
}

function createLayouts(device: GPUDevice): Layouts {
  type Entry = Omit<GPUBindGroupLayoutEntry, 'binding'>;
  const layout = (...entries: Entry[]): GPUBindGroupLayout =>
    device.createBindGroupLayout({ entries: entries.map((entry, binding) => ({ binding, ...entry })) });
  const uniform: Entry = { visibility: STAGE.vertex | STAGE.fragment, buffer: {} };
  const storage: Entry = { visibility: STAGE.vertex, buffer: { type: 'read-only-storage' } };
  const map: Entry[] = [
    { visibility: STAGE.fragment, texture: {} },
    { visibility: STAGE.fragment, sampler: {} },
  ];
  return {
    camera: layout(
      uniform,
      uniform,
      { visibility: STAGE.fragment, texture: { sampleType: 'depth', viewDimension: '2d-array' } },
      { visibility: STAGE.fragment, sampler: { type: 'comparison' } },
    ),
    cascade: layout(uniform, uniform),
    page: layout(...new Array<Entry>(VERTEX_STORAGE_BUFFERS).fill(storage), {
      visibility: STAGE.vertex,
      buffer: { hasDynamicOffset: true },
    }),
    material: layout(uniform, ...map, ...map, ...map, ...map),
  };
}
