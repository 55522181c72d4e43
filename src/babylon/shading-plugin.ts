// In: the `Shading` of a crowd's meshes. Out: the plugin that applies it to standard and PBR materials.
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { PBRBaseMaterial } from '@babylonjs/core/Materials/PBR/pbrBaseMaterial.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import shadingWgsl from '../../shaders/babylon/shading.wgsl?raw';
import type { ShadingImages } from '../adapter-support/shading/shading-images.js';
import { MASK_NAMES, VARIANTS_NAME, type Shading } from '../adapter-support/shading/shading.js';
import { cached } from '../common/cached.js';
import type { CrowdDrawing } from '../index.js';
import { blankComments } from '../wgsl/comments.js';
import { ArrayTextures } from './array-textures.js';
import { needUvs, SHADER_READS } from './internals.js';

interface MeshShading {
  readonly shading: Shading;
  /** The value of PHALANX_SHADING. Babylon.js tells shaders apart by their defines alone. */
  readonly id: number;
  readonly textures: ArrayTextures;
}

const NAME = 'PhalanxShading';
const DEFINES = { PHALANX_SHADING: 0, PHALANX_DISSOLVES: false, PHALANX_BLENDS: false, PHALANX_GAMMA: false };

const idsByWgsl = new Map<string, number>();
const shadingsByMesh = new WeakMap<AbstractMesh, MeshShading>();

/** Shades one of a crowd's meshes. Other meshes with its material look as before, or have shadings of their own. */
export function shadeMesh(
  mesh: AbstractMesh,
  shading: Shading,
  drawing: CrowdDrawing,
  images: ShadingImages,
): void {
  const material = mesh.material as Material;
  const id = cached(idsByWgsl, shading.wgsl, () => idsByWgsl.size + 1);
  const textures = new ArrayTextures(mesh.getEngine(), shading.textures, images);
  shadingsByMesh.set(mesh, { shading, id, textures });
  mesh.onDisposeObservable.addOnce(() => textures.dispose());
  const plugin =
    material.pluginManager?.getPlugin<ShadingPlugin>(NAME) ?? new ShadingPlugin(material, drawing.wgsl);
  plugin.shadings.set(id, shading);
}

class ShadingPlugin extends MaterialPluginBase {
  /** By their ids. The code holds them all, since Babylon.js does not say for which mesh it wants the code. */
  readonly shadings = new Map<number, Shading>();
  private readonly contractWgsl: string;

  constructor(material: Material, contractWgsl: string) {
    super(material, NAME, 2, DEFINES);
    this.contractWgsl = contractWgsl;
    this.doNotSerialize = true;
    this.registerForExtraEvents = true;
    this._enable(true);
    this.markAllDefinesAsDirty();
  }

  override getClassName(): string {
    return 'PhalanxShadingPlugin';
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.WGSL;
  }

  override prepareDefinesBeforeAttributes(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    const { shading, id = 0 } = shadingsByMesh.get(mesh) ?? {};
    const isPbr = this._material instanceof PBRBaseMaterial;
    defines.PHALANX_SHADING = id;
    if (!shading) return;
    defines.PHALANX_DISSOLVES = shading.changes.has('opacity');
    defines.PHALANX_BLENDS = this._material.needAlphaBlendingForMesh(mesh);
    defines.PHALANX_GAMMA = !isPbr;
    if (shading.textures.length > 0) needUvs(defines);
    if (shading.hasVariants) defines[isPbr ? 'ALBEDO' : 'DIFFUSE'] = false;
  }

  override getSamplers(samplers: string[]): void {
    samplers.push(...MASK_NAMES, VARIANTS_NAME);
  }

  override hardBindForSubMesh(
    _uniforms: UniformBuffer,
    _scene: Scene,
    _engine: AbstractEngine,
    subMesh: SubMesh,
  ): void {
    if (subMesh.effect) shadingsByMesh.get(subMesh.getMesh())?.textures.bind(subMesh.effect);
  }

  override getCustomCode(stage: string): Record<string, string> {
    if (stage === 'vertex') return ifShaded(VERTEX_CODE);
    // The base class calls this once before the subclass's fields are set, only to learn the injection points.
    const cases = [...(this.shadings ?? [])].map(
      ([id, shading]) =>
        `#if PHALANX_SHADING == ${id}\n${this.contractWgsl}\n${declareTextures(shading)}${shading.wgsl}\n#endif\n`,
    );
    const isPbr = this._material instanceof PBRBaseMaterial;
    return {
      CUSTOM_FRAGMENT_DEFINITIONS: blankComments(`${shadingWgsl}\n${cases.join('')}`),
      ...ifShaded(isPbr ? PBR_CODE : STANDARD_CODE),
      [SHADER_READS.baseColor]: 'crowdBaseColor($0)',
      [SHADER_READS.pbrEmissive]: 'crowdEmissive($1);',
      [SHADER_READS.uv]: 'crowdUv($0)',
    };
  }
}

const VERTEX_CODE = {
  CUSTOM_VERTEX_DEFINITIONS: 'flat varying vPhalanxRecord: u32;\nvarying vPhalanxUv: vec2f;',
  CUSTOM_VERTEX_MAIN_END:
    'vertexOutputs.vPhalanxRecord = crowdRecord;\nvertexOutputs.vPhalanxUv = uvUpdated;',
};

const PBR_CODE = {
  CUSTOM_FRAGMENT_MAIN_BEGIN: 'crowdDissolve(uniforms.vAlbedoColor.a);',
  CUSTOM_FRAGMENT_UPDATE_ALBEDO: `
let crowdTexel = crowdOutfit();
surfaceAlbedo *= crowdTexel.rgb;
#if defined(ALPHATEST) || defined(PHALANX_BLENDS)
alpha *= crowdTexel.a;
#endif`,
};

const STANDARD_CODE = {
  CUSTOM_FRAGMENT_MAIN_BEGIN: 'crowdDissolve(uniforms.vDiffuseColor.a);',
  CUSTOM_FRAGMENT_UPDATE_DIFFUSE: `
let crowdTexel = crowdOutfit();
baseColor = vec4f(baseColor.rgb * toGammaSpaceVec3(max(crowdTexel.rgb, vec3f())), baseColor.a);
#ifdef ALPHATEST
if (crowdTexel.a < uniforms.alphaCutOff) { discard; }
#endif
#ifdef PHALANX_BLENDS
alpha *= crowdTexel.a;
#endif`,
  // Its own emissive colour only brightens the diffuse texture, so it could not flash a dark surface.
  CUSTOM_FRAGMENT_BEFORE_FOG: 'color = vec4f(crowdEmissive(color.rgb), color.a);',
};

function ifShaded(codeByPoint: Record<string, string>): Record<string, string> {
  const entries = Object.entries(codeByPoint);
  return Object.fromEntries(
    entries.map(([point, code]) => [point, `#if PHALANX_SHADING > 0\n${code}\n#endif\n`]),
  );
}

function declareTextures({ textures }: Shading): string {
  return textures
    .map(({ name }) => `var ${name}Sampler: sampler;\nvar ${name}: texture_2d_array<f32>;\n`)
    .join('');
}
