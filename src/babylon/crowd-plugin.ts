import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { PBRBaseMaterial } from '@babylonjs/core/Materials/PBR/pbrBaseMaterial.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import bendNormal from '../../shaders/babylon/bend-normal.wgsl?raw';
import declarations from '../../shaders/babylon/declarations.wgsl?raw';
import deform from '../../shaders/babylon/deform.wgsl?raw';
import solidShadow from '../../shaders/babylon/solid-shadow.wgsl?raw';
import { forPreviousPose, RECORD_WGSL, type ContractWgsl } from '../adapter-support/contract-wgsl.js';
import { JOINTS_WGSL } from '../adapter-support/overlay/joints-wgsl.js';
import {
  FINE_SKIN_FUNCTIONS,
  FINE_SKINNING_WGSL,
  SKIN_FUNCTIONS,
  type SkinFunction,
} from '../adapter-support/packed-attributes.js';
import { invalidArgument } from '../common/check.js';
import { blankComments } from '../wgsl/comments.js';
import { mendShadowShader, otherPlugins } from './internals.js';

export const ATTRIBUTE = {
  joints: 'crowdJoints',
  weights: 'crowdWeights',
  morphRange: 'crowdMorphRange',
  partAndLevel: 'crowdPartAndLevel',
} as const;

/** The function that skins each of the crowds' meshes. */
export const skinFunctions = new WeakMap<AbstractMesh, SkinFunction>();

const NAME = 'Phalanx';
const DEFINES = {
  PHALANX: false,
  PHALANX_MORPHS: false,
  PHALANX_WEIGHTS: false,
  /** An index into `SKIN_FUNCTIONS`. */
  PHALANX_SKIN: 0,
  PHALANX_SOLID: false,
};
/** Declares `phalanxSkinMesh`, which calls the mesh's own function. */
const SKIN_MESH = `#if PHALANX_SKIN >= ${SKIN_FUNCTIONS.indexOf(FINE_SKIN_FUNCTIONS[0])}
${FINE_SKINNING_WGSL}
#endif
fn phalanxSkinMesh(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
${SKIN_FUNCTIONS.map((name, index) => `#if PHALANX_SKIN == ${index}\nreturn ${name}(record, joints, weights, vertex);\n#endif`).join('\n')}
}`;
export const HAS_VELOCITY =
  'defined(PREPASS) && (defined(PREPASS_VELOCITY) || defined(PREPASS_VELOCITY_LINEAR))';

/** What a compiled shader is for. */
interface Pass {
  readonly drawsCrowds: boolean;
  readonly isShadow: boolean;
  readonly hasVelocity: boolean;
}

const passesByEffect = new WeakMap<Effect, Pass>();

/** Cached, since an effect's defines are thousands of characters and this is asked for every draw. */
export function passOf(effect: Effect): Pass {
  const pass = passesByEffect.get(effect) ?? {
    drawsCrowds: /#define PHALANX\b/.test(effect.defines),
    isShadow: effect.defines.includes('#define SM_'),
    hasVelocity: /#define PREPASS_VELOCITY(_LINEAR)?\b/.test(effect.defines),
  };
  passesByEffect.set(effect, pass);
  return pass;
}

export function takesPlugins(material: Material): boolean {
  const isKnown = material instanceof StandardMaterial || material instanceof PBRBaseMaterial;
  return isKnown && material.shaderLanguage === ShaderLanguage.WGSL;
}

export function checkMaterial(operation: string, material: Material): Material {
  if (takesPlugins(material)) return material;
  throw invalidArgument(
    operation,
    'material',
    'a StandardMaterial or a PBR material, without forceGLSL',
    material,
  );
}

/** Lets a material draw crowds and their shadows. On other meshes it looks as before. */
export function addCrowdPlugin(material: Material, contract: ContractWgsl): void {
  if (!material.pluginManager?.getPlugin(NAME)) new CrowdPlugin(material, contract);
  if (material.shadowDepthWrapper) return;
  const wrapper = new ShadowDepthWrapper(material, material.getScene());
  material.shadowDepthWrapper = wrapper;
  material.onDisposeObservable.addOnce(() => wrapper.dispose());
}

/** Adds the shader code. Each draw's buffers are bound by the mesh. */
class CrowdPlugin extends MaterialPluginBase {
  private readonly contract: ContractWgsl;

  constructor(material: Material, contract: ContractWgsl) {
    // Runs before other plugins, so that they see a skinned vertex.
    super(material, NAME, 1, DEFINES, true, true);
    this.contract = { wgsl: contract.wgsl, previousWgsl: contract.previousWgsl };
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
    defines.PHALANX_WEIGHTS = mesh.isVerticesDataPresent(ATTRIBUTE.weights);
    defines.PHALANX_SKIN = SKIN_FUNCTIONS.indexOf(skinFunctions.get(mesh) ?? 'phalanxSkin');
    defines.PHALANX_SOLID = defines.PHALANX && !otherPlugins(this).some(mayDiscard);
  }

  override getAttributes(attributes: string[], _scene: Scene, mesh: AbstractMesh): void {
    attributes.push(...Object.values(ATTRIBUTE).filter((kind) => mesh.isVerticesDataPresent(kind)));
  }

  override getUniforms(): { externalUniforms: string[] } {
    return {
      externalUniforms: [
        'phalanxFineRecordsAt',
        'phalanxCoarseRecordsAt',
        'phalanxOrigin',
        'phalanxPreviousOrigin',
      ],
    };
  }

  override getCustomCode(stage: string): Record<string, string> {
    // The base class calls this once before the subclass's fields are set, only to learn the injection points.
    const codeByPoint =
      stage === 'vertex'
        ? vertexCode(this.contract ?? { wgsl: '', previousWgsl: '' })
        : fragmentCode(this._material);
    for (const [point, code] of Object.entries(codeByPoint)) {
      codeByPoint[point] = `#ifdef PHALANX\n${blankComments(code)}\n#endif\n`;
    }
    return stage === 'vertex' ? codeByPoint : mendShadowShader(codeByPoint);
  }
}

/** A user's fragment code may discard pixels by anything that the vertex stage passes on. Ours uses none of that. */
function mayDiscard(plugin: MaterialPluginBase): boolean {
  return !plugin.name.startsWith(NAME) && Boolean(plugin.getCustomCode('fragment', ShaderLanguage.WGSL));
}

function vertexCode(contract: ContractWgsl): Record<string, string> {
  return {
    CUSTOM_VERTEX_DEFINITIONS: `${declarations}\n${RECORD_WGSL}\n${contract.wgsl}\n${SKIN_MESH}\n${JOINTS_WGSL}
#if ${HAS_VELOCITY}
var<storage, read> phalanxPreviousPalette: array<vec4f>;
uniform phalanxPreviousOrigin: vec3f;
${contract.previousWgsl}
${forPreviousPose(SKIN_MESH)}
${forPreviousPose(JOINTS_WGSL)}
#endif`,
    CUSTOM_VERTEX_UPDATE_POSITION: `
let crowdLevel = vertexInputs.crowdPartAndLevel.y & 7u;
let crowdRecordsAt = select(uniforms.phalanxFineRecordsAt, uniforms.phalanxCoarseRecordsAt, crowdLevel >= 4u);
let crowdRecord = phalanxRecord(crowdRecordsAt[crowdLevel % 4u], vertexInputs.crowdPartAndLevel.x, vertexInputs.instanceIndex);
var crowdBound = mat2x3f(positionUpdated, vec3f());
#ifdef NORMAL
crowdBound[1] = normalUpdated;
#endif
#ifdef PHALANX_WEIGHTS
let crowdSkinWeights = vertexInputs.crowdWeights;
#else
let crowdSkinWeights = vec4f(1.0, 0.0, 0.0, 0.0);
#endif
${deform}
positionUpdated = phalanxVertex.position;
#ifdef NORMAL
normalUpdated = normalize(phalanxVertex.normal);
#endif
vertexOutputs.vPhalanxTint = phalanxTint(crowdRecord);`,
    CUSTOM_VERTEX_MAIN_END: `
${bendNormal}
#if ${HAS_VELOCITY}
${forPreviousPose(deform)}
vertexOutputs.vPreviousPosition = scene.previousViewProjection * finalPreviousWorld * vec4f(phalanxPreviousVertex.position, 1.0);
#endif
${solidShadow}`,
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
