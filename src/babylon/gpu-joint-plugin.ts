// The plugin that draws a follower's ordinary meshes on the GPU's joint, in place of the follower's matrix.
import { StorageBuffer } from '@babylonjs/core/Buffers/storageBuffer.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import gpuJointWgsl from '../../shaders/babylon/gpu-joint.wgsl?raw';
import type { GpuJoint } from '../adapter-support/overlay/followed-joints.js';
import { blankComments } from '../wgsl/comments.js';
import { BEFORE_WORLD_POSITION, bindStorage } from './internals.js';

export interface GpuJointSource {
  /** Its parent's space is the crowd's. */
  readonly follower: Node;
  find(): GpuJoint | undefined;
}

/** The meshes that are drawn on a GPU's joint. */
export const gpuJointSources = new WeakMap<AbstractMesh, GpuJointSource>();

const NAME = 'PhalanxGpuJoint';
const MATRIX_BYTES = 64;

const VERTEX_CODE = {
  CUSTOM_VERTEX_DEFINITIONS: `
#ifdef PHALANX_GPU_JOINT
var<storage, read> followedJoints: array<mat4x4f>;
uniform followedIndex: u32;
uniform followedToScene: mat4x4f;
uniform followedFromScene: mat4x4f;
#endif`,
  [BEFORE_WORLD_POSITION]: `\n#ifdef PHALANX_GPU_JOINT\n${blankComments(gpuJointWgsl)}\n#endif\n$0`,
};

const [product, shift] = [new Matrix(), new Matrix()];

/** Call `markAllDefinesAsDirty` on the result when a mesh joins or leaves `gpuJointSources`. */
export function gpuJointPluginOf(material: Material): MaterialPluginBase {
  return material.pluginManager?.getPlugin(NAME) ?? new GpuJointPlugin(material);
}

class GpuJointPlugin extends MaterialPluginBase {
  /** A matrix of zeros, like that of a character that no view sees. */
  private readonly noJoint: StorageBuffer;

  constructor(material: Material) {
    super(material, NAME, 3, { PHALANX_GPU_JOINT: false });
    this.noJoint = new StorageBuffer(material.getScene().getEngine() as WebGPUEngine, MATRIX_BYTES);
    this.doNotSerialize = true;
    this.registerForExtraEvents = true;
    this._enable(true);
    this.markAllDefinesAsDirty();
  }

  override getClassName(): string {
    return 'PhalanxGpuJointPlugin';
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.WGSL;
  }

  override prepareDefines(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    defines.PHALANX_GPU_JOINT = gpuJointSources.has(mesh);
  }

  override getUniforms(): { externalUniforms: string[] } {
    return { externalUniforms: ['followedIndex', 'followedToScene', 'followedFromScene'] };
  }

  override hardBindForSubMesh(
    _uniforms: UniformBuffer,
    _scene: Scene,
    engine: AbstractEngine,
    subMesh: SubMesh,
  ): void {
    const { effect } = subMesh;
    const mesh = subMesh.getMesh();
    const source = gpuJointSources.get(mesh);
    const joint = source?.find();
    const crowdToScene = source?.follower.parent?.getWorldMatrix();
    // A mesh that has left its follower casts one more shadow with the shader that it had there.
    if (!effect || !source || !joint || !crowdToScene) {
      effect?.setUInt('followedIndex', 0);
      return (engine as WebGPUEngine).setStorageBuffer('followedJoints', this.noJoint);
    }

    effect.setUInt('followedIndex', joint.index);
    bindStorage(engine, 'followedJoints', joint.matrices);
    // Babylon.js multiplies in the order in which the matrices apply.
    const { x, y, z } = mesh.getWorldMatrix().getTranslation();
    Matrix.TranslationToRef(joint.origin[0], joint.origin[1], joint.origin[2], shift);
    effect.setMatrix(
      'followedToScene',
      shift.multiplyToRef(crowdToScene, product).addTranslationFromFloats(-x, -y, -z),
    );
    product.copyFrom(source.follower.getWorldMatrix()).addTranslationFromFloats(-x, -y, -z);
    effect.setMatrix('followedFromScene', product.invert());
  }

  override getCustomCode(stage: string): Record<string, string> | null {
    return stage === 'vertex' ? VERTEX_CODE : null;
  }

  override dispose(): void {
    this.noJoint.dispose();
  }
}
