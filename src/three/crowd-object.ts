import { Object3D } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { chooseMaterials } from '../adapter-support/choose-materials.js';
import { JointTracker, type FollowOptions } from '../adapter-support/joint-tracker.js';
import type { OverlayOptions } from '../adapter-support/overlay/overlay-options.js';
import { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { loadShadings } from '../adapter-support/shading/load-shadings.js';
import { ShadingImages } from '../adapter-support/shading/shading-images.js';
import type { Shading } from '../adapter-support/shading/shading.js';
import { checkBoolean, checkOptions } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { acquireGeometryFor } from '../geometry/acquire-geometry.js';
import type { GeometryLease, LodOption, SkinningOptions } from '../geometry/index.js';
import type { Crowd, Material } from '../index.js';
import { CrowdDraws } from './crowd-draws.js';
import { crowdMaterial } from './crowd-material.js';
import { createHighlight, createOverlay, type CrowdOverlay, type HighlightOptions } from './crowd-overlay.js';
import { DefaultMaterials } from './default-materials.js';
import { Follower, GpuFollower } from './follower.js';
import { checkThree } from './internals.js';
import { checkMaterial } from './material-proxy.js';
import { originalOf } from './original-materials.js';
import { ShadingNodes, type ShadedMaterial } from './shading-nodes.js';

export interface CrowdObjectOptions {
  /**
   * One node or classic material for everything, or a function that is given each of the character's materials
   * as a three.js material, and returns it or another. Your materials are not changed, and your changes to them show.
   * Default: the materials of the object given to `characterFromObject`, or else new ones made from the character's.
   */
  material?: THREE.Material | ((material: THREE.Material) => THREE.Material);
  /** Mesh levels of detail. Default true: simplified from the character's meshes. */
  lod?: LodOption;
  /** Dual quaternions or eight influences, for near characters. Default: linear, with four. */
  skinning?: SkinningOptions;
  /** Default true. */
  castShadow?: boolean;
  /** Default true. */
  receiveShadow?: boolean;
}

/** What a crowd object draws with, by the character's materials. It frees `defaults` and `images`. */
interface ObjectMaterials {
  readonly sources: ReadonlyMap<Material, THREE.Material>;
  readonly defaults: DefaultMaterials;
  readonly shadings: ReadonlyMap<Material, Shading>;
  readonly images: ShadingImages;
}

const OPERATION = 'createCrowdObject';

/**
 * Makes the object that draws a crowd in a `WebGPURenderer`'s scene. From then on `engine.update` only advances,
 * and the crowds are culled and posed when the renderer draws them.
 *
 * @example
 * scene.add(await createCrowdObject(crowd));
 * renderer.setAnimationLoop(() => {
 *   engine.update(1 / 60);
 *   renderer.render(scene, camera);
 * });
 */
export async function createCrowdObject(
  crowd: Crowd,
  options: CrowdObjectOptions = {},
): Promise<CrowdObject> {
  checkThree(OPERATION);
  checkOptions(OPERATION, options, ['material', 'lod', 'skinning', 'castShadow', 'receiveShadow']);
  const { material, castShadow = true, receiveShadow = true } = options;
  for (const [name, value] of Object.entries({ castShadow, receiveShadow })) {
    checkBoolean(OPERATION, name, value);
  }
  SceneCrowd.checkDevice(OPERATION, crowd);
  const lease = await acquireGeometryFor(OPERATION, crowd, options);
  const defaults = new DefaultMaterials(crowd.drawing);
  const images = new ShadingImages((message) => console.warn(`${OPERATION}: ${message}`));
  try {
    const sources = await chooseMaterials(
      lease.geometry.batches,
      material,
      (own, hasColors) => originalOf(own)?.material ?? defaults.create(own, hasColors),
      (chosen) => checkMaterial(OPERATION, chosen),
    );
    const shadings = await loadShadings(sources.keys(), crowd.drawing, images, flipsV);
    const object = new CrowdObject(crowd, lease, { sources, defaults, shadings, images });
    return Object.assign(object, { castShadow, receiveShadow });
  } catch (error) {
    lease.release();
    defaults.dispose();
    images.destroy();
    throw error;
  }
}

/** Masks and variants lie on a mesh as its own map does, and most of three.js's loaders flip that. */
function flipsV(material: Material): boolean {
  return (originalOf(material)?.material as ShadedMaterial | undefined)?.map?.flipY ?? false;
}

/**
 * A crowd in a three.js scene. Made by `createCrowdObject`. Its transform moves the whole crowd, whose
 * positions and targets are in this object's space. Shadow flags, `layers` and `renderOrder` work as on a mesh.
 */
export class CrowdObject extends Object3D {
  readonly crowd: Crowd;
  /** The materials that it draws with. Change them as on any mesh. */
  readonly materials: readonly THREE.Material[];
  private readonly source: SceneCrowd;
  private readonly overlays = new Set<CrowdOverlay>();
  private readonly free: () => void;

  /** @internal */
  constructor(crowd: Crowd, lease: GeometryLease, { sources, defaults, shadings, images }: ObjectMaterials) {
    super();
    this.crowd = crowd;
    this.name = crowd.character.name;
    this.materials = [...new Set(sources.values())];
    const nodes = new Map(
      [...shadings].map(([material, shading]) => [
        material,
        new ShadingNodes(shading, crowd.drawing, images),
      ]),
    );
    const proxies = new Map(
      [...sources].map(([material, source]) => [
        material,
        crowdMaterial(source, crowd.drawing, originalOf(material)?.flipsGreen ?? false, nodes.get(material)),
      ]),
    );
    const sceneCrowd = new SceneCrowd(OPERATION, crowd, lease, () => this.matrixWorld.elements);
    const byMesh = sceneCrowd.meshes.map(({ material }) => proxies.get(material) as THREE.Material);
    const draws = new CrowdDraws(this, sceneCrowd, byMesh);
    this.add(draws);
    this.source = sceneCrowd;
    this.free = () => {
      for (const overlay of this.overlays) overlay.dispose();
      sceneCrowd.release();
      for (const part of [draws, ...proxies.values(), ...nodes.values(), defaults]) part.dispose();
      images.destroy();
    };
  }

  /**
   * An object that stays on one character's joint: add your own objects to it. It is a child of this object, and becomes
   * invisible when the character is despawned. Remove it from its parent to stop following.
   *
   * @example
   * object.follow(id, 'humanoid:RightHand').add(torch);
   */
  follow(id: number, joint: string, options: FollowOptions = {}): THREE.Object3D {
    const tracker = new JointTracker(this.crowd, id, joint, options);
    const follower = tracker.usesGpuJoint ? new GpuFollower(tracker, this.source) : new Follower(tracker);
    this.add(follower);
    follower.updateMatrix();
    return follower;
  }

  /**
   * Draws a mesh once on each character in view, or on those that you select, placed by the GPU. The geometry is
   * copied. The material can use `characterUserData` and the other character nodes.
   *
   * @example
   * object.addOverlay(new PlaneGeometry(0.6, 0.08), bar, { joint: 'humanoid:Head', offset: [0, 0.4, 0], billboard: true });
   */
  addOverlay(
    geometry: THREE.BufferGeometry,
    material: THREE.Material,
    options: OverlayOptions = {},
  ): CrowdOverlay {
    return this.keep(createOverlay(this.source, geometry, material, options));
  }

  /**
   * The meshes of the characters that you select, as an object of their own: for an `OutlineNode`, or to draw them
   * again with another material.
   *
   * @example
   * const selected = object.addHighlight();
   * const edges = outline(scene, camera, { selectedObjects: [selected] });
   * selected.select(ids);
   */
  addHighlight(options: HighlightOptions = {}): CrowdOverlay {
    return this.keep(createHighlight(this.source, options));
  }

  /** Refused: a copy would show the same characters. */
  override clone(): never {
    throw new PhalanxError(
      'unsupported',
      'clone: a crowd object cannot be copied. Call createCrowdObject again.',
    );
  }

  /** Leaves the scene and frees what it made. The crowd, and the materials and textures that you gave, live on. */
  override dispose(): void {
    this.removeFromParent();
    this.free();
    super.dispose();
  }

  private keep(overlay: CrowdOverlay): CrowdOverlay {
    this.overlays.add(overlay);
    overlay.addEventListener('dispose', () => this.overlays.delete(overlay));
    this.add(overlay);
    return overlay;
  }
}
