import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Batch } from '../drawing/index.js';
import { originNear, type CrowdLink } from '../hosts/crowd-link.js';
import { CrowdBounds } from './crowd-bounds.js';
import { ATTRIBUTE } from './crowd-plugin.js';
import { bindStorage, deviceOf, interceptDraws, lend } from './internals.js';
import { activeCameras, cameraViewer, currentViewer, shadowGenerators, shadowViewers } from './viewers.js';

const drawsByScene = new WeakMap<Scene, Set<CrowdDraws>>();
/** The frame of Babylon.js's in which each planner last posed. */
const posedFrames = new WeakMap<object, number>();

/** The meshes behind a crowd: one for each batch, with a sub-mesh for each palette page. */
export class CrowdDraws {
  private readonly scene: Scene;
  private readonly meshes: Mesh[];
  private readonly bounds: CrowdBounds;
  private readonly origin = new Vector3();
  private readonly previousOrigin = new Vector3();
  private readonly stopWatching: () => void;

  /** @param materials One for each batch. */
  constructor(
    private readonly root: Mesh,
    private readonly link: CrowdLink,
    materials: readonly Material[],
  ) {
    const scene = (this.scene = root.getScene());
    this.bounds = new CrowdBounds(link.crowd);
    this.meshes = link.geometry.batches.map((batch, index) => {
      const mesh = batchMesh(batch, root, materials[index]);
      interceptDraws(mesh, (subMesh, effect) =>
        this.bind(subMesh, effect, mesh.subMeshes.indexOf(subMesh), index),
      );
      return mesh;
    });
    drawsByScene.set(scene, (drawsByScene.get(scene) ?? new Set<CrowdDraws>()).add(this));
    // This comes after the cameras have moved and after the user's onBeforeRenderObservable.
    const observer = scene.onBeforeRenderTargetsRenderObservable.add(() => this.beforeFrame());
    this.stopWatching = () => observer.remove();
  }

  dispose(): void {
    this.stopWatching();
    drawsByScene.get(this.scene)?.delete(this);
    for (const mesh of this.meshes.splice(0)) mesh.dispose();
  }

  private get canDraw(): boolean {
    const { link, scene } = this;
    return link.canDraw && link.crowd.drawing.device === deviceOf('render', scene.getEngine());
  }

  private beforeFrame(): void {
    const { scene, link, root } = this;
    for (const mesh of this.meshes) {
      const { receiveShadows, layerMask, renderingGroupId, visibility, isVisible, applyFog } = root;
      Object.assign(mesh, { receiveShadows, layerMask, renderingGroupId, visibility, isVisible, applyFog });
    }
    if (!this.canDraw || !root.isEnabled()) return;
    const engine = scene.getEngine() as WebGPUEngine;
    if (link.planner.needsPose(engine.frameId)) {
      // A frame's draws are submitted at its end, and those already recorded need the pose as it is.
      if (posedFrames.get(link.planner) === engine.frameId) engine.flushFramebuffer();
      posedFrames.set(link.planner, engine.frameId);
      const all = [...(drawsByScene.get(scene) ?? [])].filter((draws) => draws.canDraw);
      const generators = shadowGenerators(scene, (mesh) => all.some((draws) => mesh.parent === draws.root));
      for (const draws of all) draws.place(generators.length > 0);
      const cameras = activeCameras(scene).map(cameraViewer);
      link.planner.beginFrame(engine.frameId, [...cameras, ...generators.flatMap(shadowViewers)]);
    }
    for (const mesh of this.meshes) {
      const { verticesCount, indexCount } = mesh.subMeshes[0];
      while (mesh.subMeshes.length < link.pages.length) new SubMesh(0, 0, verticesCount, 0, indexCount, mesh);
    }
  }

  /** Moves the meshes' origin near the camera, which keeps the numbers in the shader small. */
  private place(needsBounds: boolean): void {
    const { root, origin, bounds } = this;
    const toCrowd = Matrix.Invert(root.computeWorldMatrix(true));
    const [camera] = activeCameras(this.scene);
    const eye = Vector3.TransformCoordinates(camera?.globalPosition ?? origin, toCrowd);
    this.previousOrigin.copyFrom(origin);
    origin.set(originNear(eye.x), originNear(eye.y), originNear(eye.z));
    if (needsBounds) bounds.measure();
    root.getBoundingInfo().reConstruct(bounds.min, bounds.max, root.getWorldMatrix());
    for (const mesh of this.meshes) {
      mesh.position.copyFrom(origin);
      const world = mesh.computeWorldMatrix(true);
      mesh.getBoundingInfo().reConstruct(bounds.min.subtract(origin), bounds.max.subtract(origin), world);
    }
  }

  private bind(subMesh: SubMesh, effect: Effect, page: number, batch: number): boolean {
    const { scene, link } = this;
    // A pass with a shader of its own, such as a glow layer's, would show one character in its bind pose.
    if (!/#define PHALANX\b/.test(effect.defines) || !this.canDraw || link.pages.length === 0) return false;
    const viewer = currentViewer(scene, effect.defines.includes('#define SM_'));
    const inputs = link.inputs(page, link.planner.viewOf(viewer, link), batch);
    if (!inputs) return false;

    const engine = scene.getEngine();
    subMesh.setIndirectDrawBuffer(lend(inputs.indirect), inputs.indirectOffset, engine.currentRenderPassId);
    bindStorage(engine, 'phalanxPalette', inputs.palette);
    bindStorage(engine, 'phalanxLists', inputs.lists);
    bindStorage(engine, 'phalanxMorphs', inputs.morphs);
    effect.setUInt('phalanxRecordsAt', inputs.recordsAt);
    effect.setVector3('phalanxOrigin', this.origin);
    if (/#define PREPASS_VELOCITY(_LINEAR)?\b/.test(effect.defines)) {
      link.crowd.drawing.keepPreviousPose();
      bindStorage(engine, 'phalanxPreviousPalette', inputs.previousPalette ?? inputs.palette);
      effect.setVector3('phalanxPreviousOrigin', this.previousOrigin);
    }
    return true;
  }
}

function batchMesh(batch: Batch, root: Mesh, material: Material): Mesh {
  const scene = root.getScene();
  const mesh = new Mesh(`${root.name} level ${batch.level} ${material.name}`, scene, root);
  const attributes: [string, Float32Array | Uint16Array | Uint32Array | undefined, number][] = [
    [VertexBuffer.PositionKind, batch.positions, 3],
    [VertexBuffer.NormalKind, batch.normals, 3],
    [VertexBuffer.UVKind, batch.uvs, 2],
    [VertexBuffer.ColorKind, batch.colors, 4],
    [ATTRIBUTE.joints, batch.joints, 4],
    [ATTRIBUTE.weights, batch.weights, 4],
    [ATTRIBUTE.morphRange, batch.morphRanges, 2],
    [ATTRIBUTE.part, batch.parts, 1],
  ];
  for (const [kind, values, size] of attributes) {
    if (values)
      mesh.setVerticesBuffer(new VertexBuffer(scene.getEngine(), values, kind, { size, stride: size }));
  }
  mesh.setIndices(batch.indices);
  const { ClockWiseSideOrientation, CounterClockWiseSideOrientation } = Material;
  const settings: Partial<Mesh> = {
    material,
    sideOrientation: scene.useRightHandedSystem ? CounterClockWiseSideOrientation : ClockWiseSideOrientation,
    hasVertexAlpha: batch.colors !== undefined && batch.material.alphaMode !== 'opaque',
    alwaysSelectAsActiveMesh: true,
    isPickable: false,
    doNotSerialize: true,
  };
  return Object.assign(mesh, settings);
}
