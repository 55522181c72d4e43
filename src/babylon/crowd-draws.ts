import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { MAX_LEVELS } from '../adapter-support/contract-limits.js';
import type { IndirectPage } from '../adapter-support/indirect-draws.js';
import type { LodMesh } from '../adapter-support/lod-meshes.js';
import { originNear, type SceneCrowd } from '../adapter-support/scene-crowd.js';
import { CrowdBounds } from './crowd-bounds.js';
import { ATTRIBUTE, passOf, skinFunctions } from './crowd-plugin.js';
import { defaultMaterials } from './default-materials.js';
import { bindStorage, deviceOf, drawIndirect, interceptDraws } from './internals.js';
import { activeCameras, cameraViewer, currentViewer, shadowGenerators, shadowViewers } from './viewers.js';

const drawsByScene = new WeakMap<Scene, Set<CrowdDraws>>();
/** For each scheduler, the Babylon.js frame in which it last posed. */
const posedFrames = new WeakMap<object, number>();

const toCrowdSpace = new Matrix();
const [eye, min, max] = [new Vector3(), new Vector3(), new Vector3()];

/**
 * The meshes behind a crowd: one per material, with a sub-mesh per page.
 * Each sub-mesh issues several indirect draws.
 */
export class CrowdDraws {
  /** One for each of `source.meshes`. */
  readonly meshes: Mesh[];
  private readonly scene: Scene;
  private readonly bounds: CrowdBounds;
  private readonly origin = new Vector3();
  private readonly previousOrigin = new Vector3();
  /** Until then even an empty crowd's meshes are visible, so that Babylon.js compiles their shaders early. */
  private hasBeenRendered = false;
  private readonly stopObserving: () => void;

  /** @param materials One for each of `source.meshes`. */
  constructor(
    private readonly root: Mesh,
    private readonly source: SceneCrowd,
    materials: readonly Material[],
  ) {
    const scene = (this.scene = root.getScene());
    this.bounds = new CrowdBounds(source.crowd);
    this.meshes = source.meshes.map((data, index) => {
      const mesh = createMesh(data, root, materials[index]);
      interceptDraws(mesh, (subMesh, effect, draw) => this.drawLevels(index, subMesh, effect, draw));
      return mesh;
    });
    drawsByScene.set(scene, (drawsByScene.get(scene) ?? new Set<CrowdDraws>()).add(this));
    // This comes after the cameras have moved and after the user's onBeforeRenderObservable.
    const observer = scene.onBeforeRenderTargetsRenderObservable.add(() => this.beforeFrame());
    this.stopObserving = () => observer.remove();
  }

  dispose(): void {
    this.stopObserving();
    drawsByScene.get(this.scene)?.delete(this);
    for (const mesh of this.meshes.splice(0)) mesh.dispose();
  }

  private get canDraw(): boolean {
    const { source, scene } = this;
    return source.canDraw && source.crowd.drawing.device === deviceOf('render', scene.getEngine());
  }

  private beforeFrame(): void {
    const { source, root } = this;
    if (this.canDraw && root.isEnabled()) this.poseIfDue();
    for (const mesh of this.meshes) {
      mesh.isVisible = root.isVisible && (source.pages.length > 0 || !this.hasBeenRendered);
      mesh.receiveShadows = root.receiveShadows;
      mesh.layerMask = root.layerMask;
      mesh.renderingGroupId = root.renderingGroupId;
      mesh.visibility = root.visibility;
      mesh.applyFog = root.applyFog;
      const { verticesCount, indexCount } = mesh.subMeshes[0];
      while (mesh.subMeshes.length < source.pages.length)
        new SubMesh(0, 0, verticesCount, 0, indexCount, mesh);
    }
  }

  /** The first of a scene's crowds to get here poses them all. */
  private poseIfDue(): void {
    const { scene, source } = this;
    const { scheduler } = source;
    const engine = scene.getEngine() as WebGPUEngine;
    if (!scheduler.needsPose(engine.frameId, source)) return;
    // Babylon.js submits a frame's draws at its end, and the draws recorded so far need the pose as it is.
    if (posedFrames.get(scheduler) === engine.frameId) engine.flushFramebuffer();
    posedFrames.set(scheduler, engine.frameId);

    const crowds = [...(drawsByScene.get(scene) ?? [])].filter(
      (each) => each.canDraw && each.source.hasCharacters,
    );
    const roots = new Set<Node | null>(crowds.map(({ root }) => root));
    const generators = shadowGenerators(scene, (mesh) => roots.has(mesh.parent));
    const cameras = activeCameras(scene);
    for (const crowd of crowds) {
      crowd.moveOrigin(cameras[0]?.globalPosition);
      crowd.updateBounds(generators.length > 0);
    }
    scheduler.beginFrame(engine.frameId, [
      ...cameras.map(cameraViewer),
      ...generators.flatMap(shadowViewers),
    ]);
  }

  /** Keeps the shader's coordinates small near the camera, however far that is from the crowd's origin. */
  private moveOrigin(cameraPosition = this.origin): void {
    const { root, origin } = this;
    root.computeWorldMatrix(true).invertToRef(toCrowdSpace);
    Vector3.TransformCoordinatesToRef(cameraPosition, toCrowdSpace, eye);
    this.previousOrigin.copyFrom(origin);
    origin.set(originNear(eye.x), originNear(eye.y), originNear(eye.z));
    for (const mesh of this.meshes) {
      mesh.position.copyFrom(origin);
      mesh.computeWorldMatrix(true);
    }
  }

  private updateBounds(measuresAgain: boolean): void {
    const { root, origin, bounds } = this;
    if (measuresAgain) bounds.measure();
    root.getBoundingInfo().reConstruct(bounds.min, bounds.max, root.getWorldMatrix());
    bounds.min.subtractToRef(origin, min);
    bounds.max.subtractToRef(origin, max);
    for (const mesh of this.meshes) mesh.getBoundingInfo().reConstruct(min, max, mesh.getWorldMatrix());
  }

  private drawLevels(mesh: number, subMesh: SubMesh, effect: Effect, draw: () => void): void {
    const { scene, source } = this;
    const pass = passOf(effect);
    // A pass with a shader of its own, such as a glow layer's, would show one character in its bind pose.
    if (!pass.drawsCrowds || !this.canDraw) return;
    this.hasBeenRendered ||= !pass.isShadow;
    if (source.pages.length === 0) return;
    const view = source.scheduler.viewOf(currentViewer(scene, pass.isShadow), source);
    const page = source.pages[this.meshes[mesh].subMeshes.indexOf(subMesh)];
    if (!page) return;

    this.bind(effect, page, view);
    drawIndirect(subMesh, page.indirect, source.indirectOffsets(view, mesh), draw);
  }

  private bind(effect: Effect, { buffers, recordsAt }: IndirectPage, view: number): void {
    const engine = this.scene.getEngine();
    bindStorage(engine, 'phalanxPalette', buffers.palette);
    bindStorage(engine, 'phalanxLists', buffers.lists);
    bindStorage(engine, 'phalanxMorphs', this.source.morphs);
    const setFour = (name: string, at: number): unknown =>
      effect.setUInt4(name, recordsAt[at], recordsAt[at + 1], recordsAt[at + 2], recordsAt[at + 3]);
    setFour('phalanxFineRecordsAt', view * MAX_LEVELS);
    setFour('phalanxCoarseRecordsAt', view * MAX_LEVELS + 4);
    effect.setVector3('phalanxOrigin', this.origin);
    if (!passOf(effect).hasVelocity) return;
    this.source.crowd.drawing.keepPreviousPose();
    bindStorage(engine, 'phalanxPreviousPalette', buffers.previousPalette ?? buffers.palette);
    effect.setVector3('phalanxPreviousOrigin', this.previousOrigin);
  }
}

function createMesh(data: LodMesh, root: Mesh, material: Material): Mesh {
  const scene = root.getScene();
  const mesh = new Mesh(`${root.name} ${material.name}`, scene, root);
  const attributes = {
    [VertexBuffer.PositionKind]: data.position,
    [VertexBuffer.NormalKind]: data.normal,
    [VertexBuffer.UVKind]: data.uv,
    [VertexBuffer.ColorKind]: data.color,
    [ATTRIBUTE.joints]: data.joints,
    [ATTRIBUTE.weights]: data.weights,
    [ATTRIBUTE.morphRange]: data.morphRange,
    [ATTRIBUTE.partAndLevel]: data.partAndLevel,
  };
  for (const [kind, attribute] of Object.entries(attributes)) {
    if (!attribute) continue;
    const { values, ...format } = attribute;
    mesh.setVerticesBuffer(new VertexBuffer(scene.getEngine(), values, kind, format));
  }
  skinFunctions.set(mesh, data.skin);
  mesh.setIndices(data.indices);
  const { ClockWiseSideOrientation, CounterClockWiseSideOrientation } = Material;
  const settings: Partial<Mesh> = {
    material,
    sideOrientation: scene.useRightHandedSystem ? CounterClockWiseSideOrientation : ClockWiseSideOrientation,
    // A fitted level's tint makes up for the character's own textures, and would discolour another material.
    useVertexColors: data.hasOwnColors || defaultMaterials.has(material),
    hasVertexAlpha: data.hasOwnColors && data.material.alphaMode !== 'opaque',
    alwaysSelectAsActiveMesh: true,
    isPickable: false,
    doNotSerialize: true,
  };
  return Object.assign(mesh, settings);
}
