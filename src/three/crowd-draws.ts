import { LOD, Matrix4, Mesh, Vector3, Vector4 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { MAX_LEVELS } from '../adapter-support/contract-limits.js';
import { originNear, type SceneCrowd } from '../adapter-support/scene-crowd.js';
import { PhalanxError } from '../common/errors.js';
import { toGeometry } from './geometry.js';
import { deviceOf, wrapBuffer } from './internals.js';
import { drawBindings, type DrawBindings } from './nodes.js';
import { cameraViewer, cameraViewers, shadowViewers } from './viewers.js';

/** All that one of the crowd's meshes reads when it is drawn for one view. */
interface Draw extends DrawBindings {
  readonly indirect: THREE.IndirectStorageBufferAttribute;
  readonly indirectOffsets: readonly number[];
}

/** The renderer that last drew an engine's crowds, by the engine's scheduler. */
const lastRenderers = new WeakMap<object, THREE.Renderer>();

const toCrowdSpace = new Matrix4();
const eye = new Vector3();

/**
 * The meshes behind a crowd object: one per page and material. Each issues several indirect draws.
 * This class extends LOD because that is the only object to which three.js shows the camera before it draws anything.
 */
export class CrowdDraws extends LOD {
  private readonly geometries: THREE.BufferGeometry[];
  private readonly meshesByPage: Mesh[][] = [];
  /** The attributes through which the renderer reads the crowd's buffers. */
  private readonly attributes = new Map<GPUBuffer, THREE.StorageBufferAttribute>();
  private readonly previousOrigin = new Vector3();
  /** three.js draws shadows and mirrors in the middle of a mesh's own draw, which must then get its view back. */
  private readonly drawStack: { mesh: Mesh; draw: Draw | undefined }[] = [];
  private lastPoseCount = -1;
  private lastChangeCount = -1;
  /** Until then even an empty crowd's meshes are visible, so that three.js compiles their shaders early. */
  private hasBeenRendered = false;

  /** @param materials One for each of `source.meshes`. */
  constructor(
    private readonly owner: THREE.Object3D,
    private readonly source: SceneCrowd,
    private readonly materials: readonly THREE.Material[],
  ) {
    super();
    this.geometries = source.meshes.map(toGeometry);
    this.addPage();
  }

  override updateMatrixWorld(force?: boolean): void {
    this.copySettings();
    super.updateMatrixWorld(force);
  }

  /** three.js calls this for each camera, while it lists the objects to draw. */
  override update(camera: THREE.Camera): void {
    const { source } = this;
    if (source.canDraw) {
      this.poseIfDue(camera, false);
      if (this.lastPoseCount !== source.poseCount && source.pages.length > 0) this.moveOrigin(camera);
      if (this.lastChangeCount !== source.changeCount) this.disposeUnusedAttributes();
      while (this.meshesByPage.length < source.pages.length) this.addPage();
    }
    this.copySettings();
  }

  override dispose(): void {
    for (const part of [...this.meshesByPage.flat(), ...this.geometries, ...this.attributes.values()])
      part.dispose();
    this.attributes.clear();
    this.clear();
  }

  private copySettings(): void {
    const { source, owner, meshesByPage } = this;
    const showsFirstPage = source.hasCharacters || !this.hasBeenRendered;
    const pageCount = source.canDraw ? Math.max(source.pages.length, Number(showsFirstPage)) : 0;
    this.layers = owner.layers;
    for (let page = 0; page < meshesByPage.length; page++) {
      for (const mesh of meshesByPage[page]) {
        mesh.visible = page < pageCount;
        mesh.castShadow = owner.castShadow;
        mesh.receiveShadow = owner.receiveShadow;
        mesh.renderOrder = owner.renderOrder;
        mesh.layers = owner.layers;
      }
    }
  }

  private poseIfDue(camera: THREE.Camera, isShadow: boolean): void {
    const { scheduler } = this.source;
    const renderer = lastRenderers.get(scheduler);
    if (!scheduler.needsPose(renderer?.info.frame, this.source)) return;
    let scene: THREE.Object3D = this.owner;
    while (scene.parent) scene = scene.parent;
    const hasShadows = renderer?.shadowMap.enabled !== false && anyCrowdCastsShadow(scene);
    const expected = isShadow
      ? [cameraViewer(camera, true)]
      : [...cameraViewers(camera), ...(hasShadows ? shadowViewers(scene, camera) : [])];
    scheduler.beginFrame(renderer?.info.frame, expected);
  }

  /** Keeps the shader's coordinates small near the camera, however far that is from the crowd's origin. */
  private moveOrigin(camera: THREE.Camera): void {
    this.lastPoseCount = this.source.poseCount;
    this.previousOrigin.copy(this.position);
    eye
      .setFromMatrixPosition(camera.matrixWorld)
      .applyMatrix4(toCrowdSpace.copy(this.owner.matrixWorld).invert());
    this.position.set(originNear(eye.x), originNear(eye.y), originNear(eye.z));
    if (!this.position.equals(this.previousOrigin)) this.updateMatrixWorld(true);
  }

  private disposeUnusedAttributes(): void {
    this.lastChangeCount = this.source.changeCount;
    for (const [buffer, attribute] of this.attributes) {
      if (this.source.uses(buffer)) continue;
      attribute.dispose();
      this.attributes.delete(buffer);
    }
  }

  private addPage(): void {
    const page = this.meshesByPage.length;
    const meshes = this.geometries.map((geometry, index) => {
      const mesh = new Mesh(geometry, this.materials[index]);
      mesh.frustumCulled = false;
      mesh.matrixAutoUpdate = false;
      mesh.raycast = () => undefined;
      mesh.onBeforeRender = (renderer, scene, camera) => {
        const isShadow = scene.overrideMaterial !== null && 'isShadowPassMaterial' in scene.overrideMaterial;
        const draw = this.prepareDraw(renderer as unknown as THREE.Renderer, camera, isShadow, page, index);
        this.drawStack.push({ mesh, draw });
        applyDraw(mesh, draw);
      };
      mesh.onAfterRender = () => {
        this.drawStack.pop();
        for (const outer of this.drawStack) applyDraw(outer.mesh, outer.draw);
        this.hasBeenRendered ||= this.drawStack.length === 0;
      };
      return mesh;
    });
    this.meshesByPage.push(meshes);
    for (const mesh of meshes) this.add(mesh);
    this.updateMatrixWorld(true);
  }

  /** Undefined if the page has nothing to draw. */
  private prepareDraw(
    renderer: THREE.Renderer,
    camera: THREE.Camera,
    isShadow: boolean,
    page: number,
    mesh: number,
  ): Draw | undefined {
    const { source } = this;
    if (!source.canDraw) return undefined;
    if (lastRenderers.get(source.scheduler) !== renderer) {
      lastRenderers.set(source.scheduler, renderer);
      source.scheduler.renameFrame(renderer.info.frame);
    }
    checkRenderer(renderer, source);
    // This poses only if `update` was not called, as for a crowd that is on a shadow camera's layers alone.
    this.poseIfDue(camera, isShadow);
    if (page >= source.pages.length) return undefined;
    const view = source.scheduler.viewOf(cameraViewer(camera, isShadow), source);
    return page < source.pages.length ? this.describeDraw(renderer, page, view, mesh) : undefined;
  }

  private describeDraw(renderer: THREE.Renderer, page: number, view: number, mesh: number): Draw {
    const { source } = this;
    const { buffers, indirect, recordsAt } = source.pages[page];
    const wrap = (buffer: GPUBuffer, isIndirect = false): THREE.StorageBufferAttribute => {
      const attribute = wrapBuffer(renderer, buffer, isIndirect);
      this.attributes.set(buffer, attribute);
      return attribute;
    };
    return {
      indirect: wrap(indirect, true) as THREE.IndirectStorageBufferAttribute,
      indirectOffsets: source.indirectOffsets(view, mesh),
      palette: wrap(buffers.palette),
      lists: wrap(buffers.lists),
      morphs: wrap(source.morphs),
      fineRecordsAt: new Vector4().fromArray(recordsAt, view * MAX_LEVELS),
      coarseRecordsAt: new Vector4().fromArray(recordsAt, view * MAX_LEVELS + 4),
      origin: this.position,
      previousOrigin: this.previousOrigin,
      previousPalette: () => {
        source.crowd.drawing.keepPreviousPose();
        return wrap(buffers.previousPalette ?? buffers.palette);
      },
    };
  }
}

function applyDraw(mesh: Mesh, draw: Draw | undefined): void {
  mesh.count = draw ? 1 : 0;
  mesh.geometry.setIndirect(draw?.indirect ?? null, draw?.indirectOffsets as number[] | undefined);
  drawBindings.set(mesh, draw);
}

function anyCrowdCastsShadow(scene: THREE.Object3D): boolean {
  let casts = false;
  scene.traverseVisible((node) => (casts ||= node instanceof CrowdDraws && node.parent?.castShadow === true));
  return casts;
}

function checkRenderer(renderer: THREE.Renderer, { crowd }: SceneCrowd): void {
  if (deviceOf('render', renderer) === crowd.drawing.device) return;
  throw new PhalanxError(
    'unsupported',
    `render: the crowd of ${crowd.character.name} is on another GPU device than the renderer. ` +
      'Use createEngine({ device: await rendererDevice(renderer) }), or give that device to engine.recover.',
  );
}
