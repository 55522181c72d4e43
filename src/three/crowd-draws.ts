import { BufferAttribute, BufferGeometry, LOD, Mesh, Sphere, Vector3 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { PhalanxError } from '../common/errors.js';
import type { Batch } from '../drawing/index.js';
import { originNear, type CrowdLink } from '../hosts/crowd-link.js';
import { ATTRIBUTE } from './deform.js';
import { deviceOf, lend } from './internals.js';
import { drawBindings, type DrawBindings } from './nodes.js';
import { cameraViewer, eyes, shadowViewers } from './viewers.js';

interface Draw {
  readonly mesh: Mesh;
  /** Undefined where there is nothing to draw. */
  readonly bindings:
    (DrawBindings & { indirect: THREE.IndirectStorageBufferAttribute; indirectOffset: number }) | undefined;
}

/** The renderer that last drew an engine's crowds, by the engine's planner. */
const lastRenderers = new WeakMap<object, THREE.Renderer>();

/**
 * The meshes behind a crowd object: one for each palette page and batch.
 * It is an LOD since that is the one object which three.js tells of the camera before it draws anything.
 */
export class CrowdDraws extends LOD {
  private readonly geometries: BufferGeometry[];
  private readonly pages: Mesh[][] = [];
  /** Our buffers, as the renderer knows them. */
  private readonly lent = new Map<GPUBuffer, THREE.StorageBufferAttribute>();
  private readonly previousOrigin = new Vector3();
  /** three.js draws shadows and mirrors in the middle of a mesh's own draw, which must then get its view back. */
  private readonly underWay: Draw[] = [];
  private placedFor: object | undefined;

  /** @param materials One for each batch. */
  constructor(
    private readonly owner: THREE.Object3D,
    private readonly link: CrowdLink,
    private readonly materials: readonly THREE.Material[],
  ) {
    super();
    this.geometries = link.geometry.batches.map(batchGeometry);
    this.addPage();
  }

  override updateMatrixWorld(force?: boolean): void {
    this.copySettings();
    super.updateMatrixWorld(force);
  }

  override update(camera: THREE.Camera): void {
    const { link } = this;
    if (link.canDraw) {
      this.poseIfDue(camera, false);
      if (this.placedFor !== link.pages) this.moveOrigin(camera);
      while (this.pages.length < link.pages.length) this.addPage();
    }
    this.copySettings();
  }

  override dispose(): void {
    for (const part of [...this.pages.flat(), ...this.geometries, ...this.lent.values()]) part.dispose();
    this.lent.clear();
    this.clear();
  }

  private copySettings(): void {
    const { castShadow, receiveShadow, renderOrder, layers } = this.owner;
    const visible = this.link.canDraw;
    this.layers = layers;
    for (const mesh of this.children)
      Object.assign(mesh, { castShadow, receiveShadow, renderOrder, layers, visible });
  }

  private poseIfDue(camera: THREE.Camera, isShadow: boolean): void {
    const { planner } = this.link;
    const renderer = lastRenderers.get(planner);
    if (!planner.needsPose(renderer?.info.frame)) return;
    let scene: THREE.Object3D = this.owner;
    while (scene.parent) scene = scene.parent;
    const hasShadows = renderer?.shadowMap.enabled !== false && castsShadow(scene);
    const foreseen = isShadow
      ? [cameraViewer(camera, true)]
      : [...eyes(camera), ...(hasShadows ? shadowViewers(scene, camera) : [])];
    planner.beginFrame(renderer?.info.frame, foreseen);
  }

  /** Keeps the numbers in the shader small where the camera is, however far that is from the crowd's origin. */
  private moveOrigin(camera: THREE.Camera): void {
    this.placedFor = this.link.pages;
    this.previousOrigin.copy(this.position);
    const eye = new Vector3().setFromMatrixPosition(camera.matrixWorld);
    eye.applyMatrix4(this.owner.matrixWorld.clone().invert());
    this.position.set(originNear(eye.x), originNear(eye.y), originNear(eye.z));
    if (!this.position.equals(this.previousOrigin)) this.updateMatrixWorld(true);
    this.forgetReplacedBuffers();
  }

  private forgetReplacedBuffers(): void {
    for (const [buffer, attribute] of this.lent) {
      if (this.link.holds(buffer)) continue;
      attribute.dispose();
      this.lent.delete(buffer);
    }
  }

  private addPage(): void {
    const page = this.pages.length;
    const meshes = this.geometries.map((geometry, batch) => {
      const mesh = new Mesh(geometry, this.materials[batch]);
      mesh.frustumCulled = false;
      mesh.raycast = () => undefined;
      mesh.onBeforeRender = (renderer, scene, camera) => {
        const isShadow = scene.overrideMaterial !== null && 'isShadowPassMaterial' in scene.overrideMaterial;
        const bindings = this.bind(renderer as unknown as THREE.Renderer, camera, isShadow, page, batch);
        this.underWay.push({ mesh, bindings });
        apply({ mesh, bindings });
      };
      mesh.onAfterRender = () => {
        this.underWay.pop();
        this.underWay.forEach(apply);
      };
      return mesh;
    });
    this.pages.push(meshes);
    for (const mesh of meshes) this.add(mesh);
    this.updateMatrixWorld(true);
  }

  private bind(
    renderer: THREE.Renderer,
    camera: THREE.Camera,
    isShadow: boolean,
    page: number,
    batch: number,
  ): Draw['bindings'] {
    const { link, position: origin, previousOrigin } = this;
    if (!link.canDraw) return undefined;
    if (lastRenderers.get(link.planner) !== renderer) {
      lastRenderers.set(link.planner, renderer);
      link.planner.renameFrame(renderer.info.frame);
    }
    checkRenderer(renderer, link);
    // Only where `update` was not called, as for a crowd that none but a shadow's layers show.
    this.poseIfDue(camera, isShadow);
    const inputs = link.inputs(page, link.planner.viewOf(cameraViewer(camera, isShadow), link), batch);
    if (!inputs) return undefined;

    const share = (buffer: GPUBuffer, isIndirect = false): THREE.StorageBufferAttribute => {
      this.lent.set(buffer, lend(renderer, buffer, isIndirect));
      return this.lent.get(buffer) as THREE.StorageBufferAttribute;
    };
    return {
      indirect: share(inputs.indirect, true) as THREE.IndirectStorageBufferAttribute,
      indirectOffset: inputs.indirectOffset,
      palette: share(inputs.palette),
      lists: share(inputs.lists),
      morphs: share(inputs.morphs),
      recordsAt: inputs.recordsAt,
      origin,
      previousOrigin,
      get previousPalette() {
        link.crowd.drawing.keepPreviousPose();
        return share(inputs.previousPalette ?? inputs.palette);
      },
    };
  }
}

function apply({ mesh, bindings }: Draw): void {
  mesh.count = bindings ? 1 : 0;
  mesh.geometry.setIndirect(bindings?.indirect ?? null, bindings?.indirectOffset);
  drawBindings.set(mesh, bindings);
}

function castsShadow(scene: THREE.Object3D): boolean {
  let casts = false;
  scene.traverseVisible((node) => (casts ||= node instanceof CrowdDraws && node.parent?.castShadow === true));
  return casts;
}

function checkRenderer(renderer: THREE.Renderer, { crowd }: CrowdLink): void {
  if (deviceOf('render', renderer) === crowd.drawing.device) return;
  throw new PhalanxError(
    'unsupported',
    `render: the crowd of ${crowd.character.name} is on another GPU device than the renderer. ` +
      'Use createEngine({ device: await rendererDevice(renderer) }), or give that device to engine.recover.',
  );
}

function batchGeometry(batch: Batch): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(batch.indices, 1));
  const attributes: [string, THREE.TypedArray | undefined, number][] = [
    ['position', batch.positions, 3],
    ['normal', batch.normals, 3],
    ['uv', batch.uvs, 2],
    ['color', batch.colors, 4],
    [ATTRIBUTE.joints, Uint32Array.from(batch.joints), 4],
    [ATTRIBUTE.weights, batch.weights, 4],
    [ATTRIBUTE.morphRange, batch.morphRanges, 2],
    [ATTRIBUTE.part, batch.parts, 1],
  ];
  for (const [name, values, width] of attributes) {
    if (values) geometry.setAttribute(name, new BufferAttribute(values, width));
  }
  geometry.boundingSphere = new Sphere(new Vector3(), Infinity);
  return geometry;
}
