// The plugin that puts an overlay's mesh on each character, or a highlight just in front of its character.
import { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import anchorWgsl from '../../shaders/babylon/anchor.wgsl?raw';
import declarations from '../../shaders/babylon/overlay-declarations.wgsl?raw';
import { forPreviousPose } from '../adapter-support/contract-wgsl.js';
import { billboardAxes, depthBias } from '../adapter-support/overlay/camera-terms.js';
import type { Anchor } from '../adapter-support/overlay/overlay-options.js';
import { blankComments } from '../wgsl/comments.js';
import { HAS_VELOCITY } from './crowd-plugin.js';
import { needNormals } from './internals.js';

/** An overlay has an anchor, and a highlight has an outline's width, which may be 0. */
export type Placement =
  { readonly anchor: Anchor } | { readonly anchor?: undefined; readonly outlineWidth: number };

const NAME = 'PhalanxOverlay';
const DEFINES = {
  PHALANX_ANCHOR: false,
  PHALANX_ANCHOR_JOINT: false,
  PHALANX_BILLBOARD: false,
  PHALANX_HIGHLIGHT: false,
  PHALANX_OUTLINE: false,
};
const UNIFORMS = [
  'crowdAnchorJoint',
  'crowdAnchorBind',
  'crowdAnchorOffset',
  'crowdBillboardAxes',
  'crowdDepthBias',
  'crowdOutlineWidth',
];

/** It follows the crowd's plugin, and replaces that plugin's results. */
const VERTEX_CODE = {
  CUSTOM_VERTEX_DEFINITIONS: blankComments(declarations),
  CUSTOM_VERTEX_UPDATE_POSITION: `
#ifdef PHALANX_ANCHOR
${blankComments(anchorWgsl)}
positionUpdated = (phalanxAnchor * vec4f(crowdBound[0], 1.0)).xyz;
#ifdef NORMAL
normalUpdated = normalize((phalanxAnchor * vec4f(crowdBound[1], 0.0)).xyz);
#endif
#endif
#ifdef PHALANX_HIGHLIGHT
positionUpdated = positionUpdated * uniforms.crowdDepthBias.w + uniforms.crowdDepthBias.xyz;
#endif
#if defined(PHALANX_OUTLINE) && defined(NORMAL)
positionUpdated += normalUpdated * uniforms.crowdOutlineWidth * f32(!phalanxIsHidden(crowdRecord, vertexInputs.crowdPartAndLevel.x));
#endif
#if defined(PHALANX_ANCHOR) || defined(PHALANX_HIGHLIGHT) || defined(PHALANX_OUTLINE)
vertexOutputs.vPhalanxTint = vec4f(1.0);
#endif`,
  CUSTOM_VERTEX_MAIN_END: `
#if defined(PHALANX_ANCHOR) && ${HAS_VELOCITY}
${forPreviousPose(blankComments(anchorWgsl))}
vertexOutputs.vPreviousPosition = scene.previousViewProjection * finalPreviousWorld * phalanxPreviousAnchor * vec4f(crowdBound[0], 1.0);
#endif`,
};

const placements = new WeakMap<AbstractMesh, Placement>();
const cameraToMesh = new Matrix();

/** The mesh's material must have the crowd's plugin. Other meshes with that material look as before. */
export function placeMesh(mesh: AbstractMesh, placement: Placement): void {
  placements.set(mesh, placement);
  const material = mesh.material as Material;
  if (!material.pluginManager?.getPlugin(NAME)) new OverlayPlugin(material);
}

class OverlayPlugin extends MaterialPluginBase {
  constructor(material: Material) {
    super(material, NAME, 3, DEFINES);
    this.doNotSerialize = true;
    this.registerForExtraEvents = true;
    this._enable(true);
    this.markAllDefinesAsDirty();
  }

  override getClassName(): string {
    return 'PhalanxOverlayPlugin';
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.WGSL;
  }

  override prepareDefinesBeforeAttributes(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    const placement = placements.get(mesh);
    defines.PHALANX_ANCHOR = placement?.anchor !== undefined;
    defines.PHALANX_ANCHOR_JOINT = placement?.anchor?.joint !== undefined;
    defines.PHALANX_BILLBOARD = placement?.anchor?.billboard ?? false;
    const outlineWidth = placement && !placement.anchor ? placement.outlineWidth : undefined;
    defines.PHALANX_HIGHLIGHT = outlineWidth === 0;
    defines.PHALANX_OUTLINE = Boolean(outlineWidth);
    if (outlineWidth) needNormals(defines);
  }

  override getUniforms(): { externalUniforms: string[] } {
    return { externalUniforms: UNIFORMS };
  }

  override hardBindForSubMesh(
    _uniforms: UniformBuffer,
    scene: Scene,
    _engine: AbstractEngine,
    subMesh: SubMesh,
  ): void {
    const { effect } = subMesh;
    const mesh = subMesh.getMesh();
    const placement = placements.get(mesh);
    if (!effect || !placement) return;
    const { m } = mesh.getWorldMatrix().multiplyToRef(scene.getViewMatrix(), cameraToMesh).invert();
    if (!placement.anchor) {
      const [x, y, z, w] = depthBias(m, orthographicDepth(scene));
      effect.setFloat4('crowdDepthBias', x, y, z, w);
      effect.setFloat('crowdOutlineWidth', placement.outlineWidth);
      return;
    }
    const { joint, offset, billboard } = placement.anchor;
    effect.setFloat3('crowdAnchorOffset', offset[0], offset[1], offset[2]);
    if (billboard) effect.setMatrix('crowdBillboardAxes', Matrix.FromArray(billboardAxes(m)));
    if (!joint) return;
    effect.setUInt('crowdAnchorJoint', joint.index);
    effect.setMatrix('crowdAnchorBind', Matrix.FromArray(joint.bind));
  }

  override getCustomCode(stage: string): Record<string, string> | null {
    return stage === 'vertex' ? VERTEX_CODE : null;
  }
}

function orthographicDepth({ activeCamera, useRightHandedSystem }: Scene): number | undefined {
  if (activeCamera?.mode !== Camera.ORTHOGRAPHIC_CAMERA) return undefined;
  return (activeCamera.maxZ - activeCamera.minZ) * (useRightHandedSystem ? 1 : -1);
}
