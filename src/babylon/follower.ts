import type { Material } from '@babylonjs/core/Materials/material.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { JointTracker } from '../adapter-support/joint-tracker.js';
import type { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { addCrowdPlugin, takesPlugins } from './crowd-plugin.js';
import { gpuJointPluginOf, gpuJointSources, type GpuJointSource } from './gpu-joint-plugin.js';

/** A child of the crowd's mesh whose matrix is a joint's, as the CPU knows it. */
export function createFollower(
  parent: TransformNode,
  source: SceneCrowd,
  tracker: JointTracker,
): TransformNode {
  const scene = parent.getScene();
  const node = new TransformNode(tracker.joint, scene);
  node.parent = parent;
  const meshes = tracker.usesGpuJoint ? new GpuJointMeshes(node, source, tracker) : undefined;
  const update = (): void => {
    const matrix = tracker.read();
    if (matrix) Matrix.FromArray(matrix).decomposeToTransformNode(node);
    else node.setEnabled(false);
    meshes?.update();
  };
  update();
  const observer = scene.onBeforeActiveMeshesEvaluationObservable.add(update);
  node.onDisposeObservable.addOnce(() => {
    observer.remove();
    meshes?.dispose();
  });
  return node;
}

const warned = new WeakSet<AbstractMesh>();

/** Keeps a follower's descendants on the GPU's joint for as long as they are its descendants. */
class GpuJointMeshes implements GpuJointSource {
  /** Each with its own `alwaysSelectAsActiveMesh`. */
  private readonly adopted = new Map<AbstractMesh, boolean>();

  constructor(
    readonly follower: TransformNode,
    private readonly source: SceneCrowd,
    private readonly tracker: JointTracker,
  ) {
    source.gpuTrackers.add(tracker);
  }

  find(): ReturnType<GpuJointSource['find']> {
    return this.source.gpuJoint(this.tracker);
  }

  /** No event tells of a change deep in the tree. */
  update(): void {
    const meshes = new Set(this.follower.getChildMeshes().filter(canAdopt));
    for (const mesh of this.adopted.keys()) if (!meshes.has(mesh)) this.release(mesh);
    for (const mesh of meshes) this.adopt(mesh);
  }

  dispose(): void {
    this.source.gpuTrackers.delete(this.tracker);
    for (const mesh of this.adopted.keys()) this.release(mesh);
  }

  private adopt(mesh: AbstractMesh): void {
    const owner = gpuJointSources.get(mesh) as GpuJointMeshes | undefined;
    if (owner !== this) {
      owner?.release(mesh);
      gpuJointSources.set(mesh, this);
      this.adopted.set(mesh, mesh.alwaysSelectAsActiveMesh);
      // The CPU's matrix would cull it in the wrong place.
      mesh.alwaysSelectAsActiveMesh = true;
    }
    for (const material of materialsOf(mesh)) {
      // The crowd's plugin makes a material draw its shadows with its own vertex shader.
      addCrowdPlugin(material, this.source.crowd.drawing);
      const plugin = gpuJointPluginOf(material);
      if (owner !== this) plugin.markAllDefinesAsDirty();
    }
  }

  private release(mesh: AbstractMesh): void {
    mesh.alwaysSelectAsActiveMesh = this.adopted.get(mesh) ?? false;
    this.adopted.delete(mesh);
    gpuJointSources.delete(mesh);
    if (!mesh.isDisposed()) mesh.resetDrawCache();
  }
}

function materialsOf({ subMeshes }: AbstractMesh): Material[] {
  return (subMeshes ?? []).flatMap((subMesh) => subMesh.getMaterial() ?? []);
}

function canAdopt(mesh: AbstractMesh): boolean {
  if (!mesh.isAnInstance && !mesh.hasInstances && materialsOf(mesh).every(takesPlugins)) return true;
  if (!warned.has(mesh)) {
    console.warn(
      `follow: "${mesh.name}" stays on the CPU's joint. gpuJoint needs a mesh with standard or PBR materials ` +
        'that is not an instance and has none.',
    );
  }
  warned.add(mesh);
  return false;
}
