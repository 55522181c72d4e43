import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { PBRBaseMaterial } from '@babylonjs/core/Materials/PBR/pbrBaseMaterial.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import declarations from '../../shaders/hosts/babylon-declarations.wgsl?raw';
import deform from '../../shaders/hosts/babylon-deform.wgsl?raw';
import { invalidArgument } from '../common/check.js';
import { forPreviousPose, type Library } from '../hosts/library.js';
import { mendShadowShader } from './internals.js';

export const ATTRIBUTE = {
  joints: 'crowdJoints',
  weights: 'crowdWeights',
  morphRange: 'crowdMorphRange',
  part: 'crowdPart',
} as const;

const NAME = 'Phalanx';
const HAS_VELOCITY = 'defined(PREPASS) && (defined(PREPASS_VELOCITY) || defined(PREPASS_VELOCITY_LINEAR))';

export function checkMaterial(operation: string, material: Material): Material {
  const takesPlugin = material instanceof StandardMaterial || material instanceof PBRBaseMaterial;
  if (takesPlugin && material.shaderLanguage === ShaderLanguage.WGSL) return material;
  throw invalidArgument(
    operation,
    'material',
    'a StandardMaterial or a PBR material, without forceGLSL',
    material,
  );
}

/** Lets a material draw crowds and their shadows. On other meshes it looks as before. */
export function teachCrowds(material: Material, library: Library): void {
  if (!material.pluginManager?.getPlugin(NAME)) new CrowdPlugin(material, library);
  if (material.shadowDepthWrapper) return;
  const wrapper = new ShadowDepthWrapper(material, material.getScene());
  material.shadowDepthWrapper = wrapper;
  material.onDisposeObservable.addOnce(() => wrapper.dispose());
}

/** Adds the shader code. Each draw's buffers are bound by the mesh. */
class CrowdPlugin extends MaterialPluginBase {
  private readonly library: Library;

  constructor(material: Material, library: Library) {
    // Ahead of other plugins, so that theirs is a skinned vertex.
    super(material, NAME, 1, { PHALANX: false, PHALANX_MORPHS: false }, true, true);
    this.library = { wgsl: library.wgsl, previousWgsl: library.previousWgsl };
    this.doNotSerialize = true;
    this.markAllDefinesAsDirty();
  }

  override getClassName(): string {
    return 'PhalanxCrowdPlugin';
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.WGSL;
  }

  override prepareDefines(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    defines.PHALANX = mesh.isVerticesDataPresent(ATTRIBUTE.joints);
    defines.PHALANX_MORPHS = mesh.isVerticesDataPresent(ATTRIBUTE.morphRange);
  }

  override getAttributes(attributes: string[], _scene: Scene, mesh: AbstractMesh): void {
    attributes.push(...Object.values(ATTRIBUTE).filter((kind) => mesh.isVerticesDataPresent(kind)));
  }

  override getUniforms(): { externalUniforms: string[] } {
    return { externalUniforms: ['phalanxRecordsAt', 'phalanxOrigin', 'phalanxPreviousOrigin'] };
  }

  override getCustomCode(stage: string): Record<string, string> {
    // The base class asks once before this one's fields are set, to learn only the names of the places.
    const places =
      stage === 'vertex'
        ? vertexCode(this.library ?? { wgsl: '', previousWgsl: '' })
        : fragmentCode(this._material);
    for (const [place, code] of Object.entries(places)) {
      places[place] = `#ifdef PHALANX\n${code.replace(/\/\/.*/g, '')}\n#endif\n`;
    }
    return stage === 'vertex' ? places : mendShadowShader(places);
  }
}

function vertexCode(library: Library): Record<string, string> {
  return {
    CUSTOM_VERTEX_DEFINITIONS: `${declarations}\n${library.wgsl}
#if ${HAS_VELOCITY}
var<storage, read> phalanxPreviousPalette: array<vec4f>;
uniform phalanxPreviousOrigin: vec3f;
${library.previousWgsl}
#endif`,
    CUSTOM_VERTEX_UPDATE_POSITION: `
let crowdRecord = phalanxLists[uniforms.phalanxRecordsAt + vertexInputs.instanceIndex];
var crowdBound = mat2x3f(positionUpdated, vec3f());
#ifdef NORMAL
crowdBound[1] = normalUpdated;
#endif
${deform}
positionUpdated = phalanxVertex.position;
#ifdef NORMAL
normalUpdated = normalize(phalanxVertex.normal);
#endif
vertexOutputs.vPhalanxTint = phalanxTint(crowdRecord);`,
    CUSTOM_VERTEX_MAIN_END: `
#if ${HAS_VELOCITY}
${forPreviousPose(deform)}
vertexOutputs.vPreviousPosition = scene.previousViewProjection * finalPreviousWorld * vec4f(phalanxPreviousVertex.position, 1.0);
#endif`,
  };
}

function fragmentCode(material: Material): Record<string, string> {
  const tint = 'fragmentInputs.vPhalanxTint';
  const declared = { CUSTOM_FRAGMENT_DEFINITIONS: 'varying vPhalanxTint: vec4f;' };
  if (material instanceof PBRBaseMaterial) {
    return {
      ...declared,
      CUSTOM_FRAGMENT_UPDATE_ALPHA: `surfaceAlbedo *= ${tint}.rgb;\nalpha *= ${tint}.a;`,
    };
  }
  // A StandardMaterial works in gamma space.
  const color = `baseColor.rgb * toGammaSpaceVec3(max(${tint}.rgb, vec3f()))`;
  return {
    ...declared,
    CUSTOM_FRAGMENT_UPDATE_DIFFUSE: `baseColor = vec4f(${color}, baseColor.a);\nalpha *= ${tint}.a;`,
  };
}
