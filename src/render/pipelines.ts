import characterShadingWgsl from '../../shaders/render/character-shading.wgsl?raw';
import characterWgsl from '../../shaders/render/character.wgsl?raw';
import lightWgsl from '../../shaders/render/light.wgsl?raw';
import outlineWgsl from '../../shaders/render/outline.wgsl?raw';
import sceneryWgsl from '../../shaders/render/scenery.wgsl?raw';
import viewWgsl from '../../shaders/render/view.wgsl?raw';
import { RECORD_WGSL } from '../adapter-support/contract-wgsl.js';
import { STAGE } from '../adapter-support/gpu-flags.js';
import type { Shading } from '../adapter-support/shading/shading.js';
import { cached } from '../common/cached.js';
import { PhalanxError } from '../common/errors.js';
import type { PackedBatch } from '../geometry/index.js';
import type { CrowdDrawing, Material } from '../index.js';
import type { RendererSettings } from './renderer-options.js';

export const DEPTH_FORMAT = 'depth32float';
export const MOTION_FORMAT = 'rg16float';
/** Storage buffers that character.wgsl's vertex stage binds. */
export const VERTEX_STORAGE_BUFFERS = 4;

export interface MaterialPipelines {
  readonly color: GPURenderPipeline;
  /** Undefined without shadows. */
  readonly shadow: GPURenderPipeline | undefined;
}

/** What a pipeline needs to know of a packed batch. */
export interface BatchFormat extends Pick<PackedBatch, 'wgsl' | 'previousWgsl'> {
  /** The shape, and then the surface. */
  readonly buffers: GPUVertexBufferLayout[];
}

interface CharacterModule {
  readonly module: GPUShaderModule;
  readonly label: string;
}

type Layouts = Record<'camera' | 'cascade' | 'page' | 'outline', GPUBindGroupLayout>;
type Entry = Omit<GPUBindGroupLayoutEntry, 'binding'>;
type PipelineParts = Omit<GPURenderPipelineDescriptor, 'layout'>;

const ENTRY_POINTS = {
  vertex: 'placeVertex',
  fragment: 'shadeFragment',
  shadowVertex: 'placeShadowVertex',
  shadowFragment: 'cutOutShadow',
};
const SHADED_ENTRY_POINTS = {
  vertex: 'placeShadedVertex',
  fragment: 'shadeShadedFragment',
  shadowVertex: 'placeShadedShadowVertex',
  shadowFragment: 'cutOutShadedShadow',
};
/** The textures that character.wgsl declares. */
const MAP_COUNT = 4;
const UNIFORM: Entry = { visibility: STAGE.vertex | STAGE.fragment, buffer: {} };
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
  /** By the WGSL of their batch and their shading. */
  private readonly characterModules = new Map<string, CharacterModule>();
  private readonly materialLayouts = new Map<number, GPUBindGroupLayout>();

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
    return this.compile('the sky', [this.layouts.camera], {
      vertex: { module, entryPoint: 'coverScreen' },
      fragment: { module, entryPoint: 'shadeBackdrop', constants: this.lighting, targets: this.targets() },
      ...this.cameraDepth('greater-equal'),
    });
  }

  lines(): Promise<GPURenderPipeline> {
    const module = this.sceneryModule;
    return this.compile('debug lines', [this.layouts.camera], {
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
      this.compile('the heightfield', [this.layouts.camera], {
        vertex,
        fragment: { module, entryPoint: 'shadeTerrain', constants: this.lighting, targets: this.targets() },
        primitive: { cullMode: 'back' },
        ...this.cameraDepth('greater-equal'),
      }),
      // Only slopes that face away from the sun can shade anything, and leaving out the others avoids shadow acne.
      () =>
        this.compile("the heightfield's shadow", [this.layouts.cascade], {
          vertex,
          primitive: { cullMode: 'front' },
          depthStencil: CASTER_DEPTH,
        }),
    );
  }

  character(
    drawing: CrowdDrawing,
    batch: BatchFormat,
    { alphaMode, doubleSided }: Material,
    shading: Shading | undefined,
  ): Promise<MaterialPipelines> {
    const canDissolve = shading?.changes.has('opacity') ?? false;
    // The shadow of an opaque surface that cannot dissolve needs only its shape.
    const cutsShadow = alphaMode !== 'opaque' || canDissolve;
    const { module, label } = this.characterModule(drawing, batch, shading);
    const { buffers } = batch;
    const entryPoints = shading ? SHADED_ENTRY_POINTS : ENTRY_POINTS;
    const constants = {
      ...this.lighting,
      HAS_MOTION: Number(this.settings.hasMotion),
      IS_CUT_OUT: Number(alphaMode !== 'opaque'),
      IS_BLENDED: Number(alphaMode === 'blend'),
      ...(shading && { CAN_DISSOLVE: Number(canDissolve) }),
    };
    const stage = (entryPoint: string): GPUProgrammableStage => ({ module, entryPoint, constants });
    const { camera, cascade, page } = this.layouts;
    const material = this.materialLayout(shading);
    const sides = doubleSided ? 'two-sided' : 'one-sided';
    return this.withShadow(
      this.compile(`${sides} ${alphaMode} materials${label}`, [camera, page, material], {
        vertex: { ...stage(entryPoints.vertex), buffers },
        fragment: {
          ...stage(entryPoints.fragment),
          targets: this.targets(alphaMode === 'blend' ? OVER : undefined),
        },
        primitive: { cullMode: doubleSided ? 'none' : 'back' },
        ...this.cameraDepth('greater'),
      }),
      () =>
        this.compile(`the shadows of ${alphaMode} materials${label}`, [cascade, page, material], {
          vertex: cutsShadow
            ? { ...stage(entryPoints.shadowVertex), buffers }
            : { ...stage('placeSolidShadowVertex'), buffers: buffers.slice(0, 1) },
          fragment: cutsShadow ? { ...stage(entryPoints.shadowFragment), targets: [] } : undefined,
          depthStencil: CASTER_DEPTH,
        }),
    );
  }

  outline(drawing: CrowdDrawing, batch: BatchFormat): Promise<GPURenderPipeline> {
    const { module, label } = this.characterModule(drawing, batch, undefined);
    const { camera, page, outline } = this.layouts;
    const constants = { HAS_MOTION: Number(this.settings.hasMotion) };
    return this.compile(`outlines${label}`, [camera, page, outline], {
      vertex: { module, entryPoint: 'placeOutlineVertex', constants, buffers: batch.buffers },
      fragment: { module, entryPoint: 'shadeOutline', targets: this.targets() },
      primitive: { cullMode: 'front' },
      ...this.cameraDepth('greater'),
    });
  }

  /** character.wgsl's group 2, followed by the shading's textures and their samplers. */
  materialLayout(shading: Shading | undefined): GPUBindGroupLayout {
    const arrayCount = shading?.textures.length ?? 0;
    return cached(this.materialLayouts, arrayCount, () => {
      const dimensions = [...new Array(MAP_COUNT).fill('2d'), ...new Array(arrayCount).fill('2d-array')];
      const maps = dimensions.flatMap((viewDimension): Entry[] => [
        { visibility: STAGE.fragment, texture: { viewDimension } },
        { visibility: STAGE.fragment, sampler: {} },
      ]);
      return createLayout(this.device, UNIFORM, ...maps);
    });
  }

  /** `label` tells the module's pipelines from those of other modules. */
  private characterModule(
    drawing: CrowdDrawing,
    batch: BatchFormat,
    shading: Shading | undefined,
  ): CharacterModule {
    return cached(this.characterModules, batch.wgsl + (shading?.wgsl ?? ''), () => {
      const skinning = RECORD_WGSL + drawing.wgsl + drawing.previousWgsl + batch.wgsl + batch.previousWgsl;
      const common = viewWgsl + lightWgsl + characterWgsl + outlineWgsl + skinning;
      const code = shading ? common + characterShadingWgsl + declareTextures(shading) + shading.wgsl : common;
      const label = ` (shader ${this.characterModules.size})`;
      return { module: this.device.createShaderModule({ code }), label };
    });
  }

  /** light.wgsl's overrides. */
  private get lighting(): Record<string, number> {
    return { HAS_SHADOWS: Number(this.settings.shadows.cascades > 0) };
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
    bindGroupLayouts: GPUBindGroupLayout[],
    parts: PipelineParts,
  ): Promise<GPURenderPipeline> {
    const { device } = this;
    let pipeline = this.compiled.get(purpose);
    if (!pipeline) {
      const layout = device.createPipelineLayout({ bindGroupLayouts });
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

function declareTextures({ textures }: Shading): string {
  const declarations = textures.flatMap(({ name }) => [
    `${name}: texture_2d_array<f32>`,
    `${name}Sampler: sampler`,
  ]);
  return declarations
    .map((each, at) => `@group(2) @binding(${1 + MAP_COUNT * 2 + at}) var ${each};\n`)
    .join('');
}

function createLayout(device: GPUDevice, ...entries: Entry[]): GPUBindGroupLayout {
  return device.createBindGroupLayout({ entries: entries.map((entry, binding) => ({ binding, ...entry })) });
}

function createLayouts(device: GPUDevice): Layouts {
  const layout = (...entries: Entry[]): GPUBindGroupLayout => createLayout(device, ...entries);
  const storage: Entry = { visibility: STAGE.vertex, buffer: { type: 'read-only-storage' } };
  const palette: Entry = { ...storage, visibility: STAGE.vertex | STAGE.fragment };
  return {
    camera: layout(
      UNIFORM,
      UNIFORM,
      { visibility: STAGE.fragment, texture: { sampleType: 'depth', viewDimension: '2d-array' } },
      { visibility: STAGE.fragment, sampler: { type: 'comparison' } },
    ),
    cascade: layout(UNIFORM, UNIFORM),
    outline: layout(UNIFORM),
    page: layout(palette, ...new Array<Entry>(VERTEX_STORAGE_BUFFERS - 1).fill(storage), {
      visibility: STAGE.vertex,
      buffer: { hasDynamicOffset: true },
    }),
  };
}
