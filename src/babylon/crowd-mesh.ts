import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { chooseMaterials } from '../adapter-support/choose-materials.js';
import { JointTracker, type FollowOptions } from '../adapter-support/joint-tracker.js';
import type { OverlayOptions } from '../adapter-support/overlay/overlay-options.js';
import { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { loadShadings } from '../adapter-support/shading/load-shadings.js';
import { ShadingImages } from '../adapter-support/shading/shading-images.js';
import type { Shading } from '../adapter-support/shading/shading.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { acquireGeometryFor } from '../geometry/acquire-geometry.js';
import type { GeometryLease, LodOption, SkinningOptions } from '../geometry/index.js';
import type * as phalanx from '../index.js';
import type { Crowd } from '../index.js';
import { CrowdDraws } from './crowd-draws.js';
import { createHighlight, createOverlay, type CrowdOverlay, type HighlightOptions } from './crowd-overlay.js';
import { checkMaterial, addCrowdPlugin } from './crowd-plugin.js';
import { defaultMaterial } from './default-materials.js';
import { createFollower } from './follower.js';
import { checkBabylon, deviceOf } from './internals.js';
import { Ktx2Textures } from './ktx2-textures.js';
import { shadeMesh } from './shading-plugin.js';

export interface CrowdMeshOptions {
  /**
   * One standard or PBR material for everything, or a function that is given each of the character's materials
   * as a `PBRMaterial`, and returns it or another. Each gains a plugin and a `shadowDepthWrapper`, and can still be
   * used on other meshes.
   */
  material?: Material | ((material: PBRMaterial) => Material);
  /** Mesh levels of detail. Default true: simplified from the character's meshes. */
  lod?: LodOption;
  /** Dual quaternions or eight influences, for near characters. Default: linear, with four. */
  skinning?: SkinningOptions;
}

const OPERATION = 'createCrowdMesh';

/** The device that each engine was last asked to move to, so that its crowds ask only once. */
const recoveries = new WeakMap<object, GPUDevice>();

/**
 * Adds a crowd to a `WebGPUEngine`'s scene. From then on `engine.update` only advances, and the crowds are culled
 * and posed when the scene renders.
 *
 * @example
 * shadowGenerator.addShadowCaster(await createCrowdMesh(crowd, scene));
 * babylon.runRenderLoop(() => {
 *   engine.update(babylon.getDeltaTime() / 1000);
 *   scene.render();
 * });
 */
export async function createCrowdMesh(
  crowd: Crowd,
  scene: Scene,
  options: CrowdMeshOptions = {},
): Promise<CrowdMesh> {
  checkOptions(OPERATION, options, ['material', 'lod', 'skinning']);
  checkScene(scene);
  checkBabylon(OPERATION, scene.getEngine());
  const device = deviceOf(OPERATION, scene.getEngine());
  SceneCrowd.checkDevice(OPERATION, crowd);
  if (crowd?.drawing?.device && crowd.drawing.device !== device) {
    throw new PhalanxError(
      'unsupported',
      `${OPERATION}: the crowd of ${crowd.character.name} is on another GPU device than the scene. ` +
        'Use createEngine({ device: engineDevice(scene.getEngine()) }).',
    );
  }
  const lease = await acquireGeometryFor(OPERATION, crowd, options);
  const made: PBRMaterial[] = [];
  const warn = (message: string): void => console.warn(`${OPERATION}: ${message}`);
  const images = new ShadingImages(warn);
  const ktx2 = new Ktx2Textures(scene.getEngine() as WebGPUEngine, warn);
  const disposeMade = (): void => {
    for (const material of made.splice(0)) material.dispose(false, true);
    images.destroy();
    ktx2.dispose();
  };
  try {
    const own = new Set(lease.geometry.batches.map(({ material }) => material));
    const shadings = await loadShadings(own, crowd.drawing, images);
    // One material for everything leaves the character's own textures unused.
    if (typeof options.material !== 'object') for (const material of own) await ktx2.decode(material);
    // If the scene was disposed meanwhile, nothing would ever release the crowd.
    checkScene(scene);
    const materials = await chooseMaterials<Material, PBRMaterial>(
      lease.geometry.batches,
      options.material,
      (source) => made[made.push(defaultMaterial(source, scene, ktx2)) - 1],
      (material) => checkMaterial(OPERATION, material),
    );
    const mesh = new CrowdMesh(crowd, scene, lease, materials, shadings, images);
    mesh.onDisposeObservable.addOnce(disposeMade);
    return mesh;
  } catch (error) {
    lease.release();
    disposeMade();
    throw error;
  }
}

function checkScene(scene: Scene): void {
  if (typeof scene?.getEngine === 'function' && !scene.isDisposed) return;
  throw invalidArgument(OPERATION, 'scene', 'a Babylon.js Scene that has not been disposed', scene);
}

/**
 * A crowd in a Babylon.js scene: an empty mesh whose children draw it. Made by `createCrowdMesh`.
 *
 * Its transform moves the whole crowd, whose positions and targets are in this mesh's space. In a left-handed
 * scene it starts mirrored in x, like the root of a loaded glTF file. `receiveShadows` (on at first), `isVisible`,
 * `visibility`, `layerMask`, `renderingGroupId` and `applyFog` pass to the children.
 */
export class CrowdMesh extends Mesh {
  readonly crowd: Crowd;
  /** The materials that it draws with. Change them as on any mesh. */
  readonly materials: readonly Material[];
  private readonly sceneCrowd: SceneCrowd;

  /** @internal */
  constructor(
    crowd: Crowd,
    scene: Scene,
    lease: GeometryLease,
    materials: ReadonlyMap<phalanx.Material, Material>,
    shadings: ReadonlyMap<phalanx.Material, Shading>,
    images: ShadingImages,
  ) {
    super(crowd.character.name, scene);
    this.crowd = crowd;
    this.materials = [...new Set(materials.values())];
    this.receiveShadows = true;
    this.doNotSerialize = true;
    if (!scene.useRightHandedSystem) this.scaling.x = -1;
    for (const material of this.materials) addCrowdPlugin(material, crowd.drawing);

    const sceneCrowd = new SceneCrowd(OPERATION, crowd, lease, () => this.getWorldMatrix().m);
    this.sceneCrowd = sceneCrowd;
    const byMesh = sceneCrowd.meshes.map(({ material }) => materials.get(material) as Material);
    const draws = new CrowdDraws(this, sceneCrowd, byMesh);
    sceneCrowd.meshes.forEach(({ material }, at) => {
      const shading = shadings.get(material);
      if (shading) shadeMesh(draws.meshes[at], shading, crowd.drawing, images);
    });
    const restored = scene.getEngine().onContextRestoredObservable.add(() => this.recover());
    this.onDisposeObservable.addOnce(() => {
      restored.remove();
      draws.dispose();
      sceneCrowd.release();
    });
  }

  /**
   * A node that stays on one character's joint: make it the parent of your own nodes. It is a child of this mesh, and is
   * disabled when the character is despawned. Dispose of it to stop following.
   *
   * @example
   * torch.parent = mesh.follow(id, 'humanoid:RightHand');
   */
  follow(id: number, joint: string, options: FollowOptions = {}): TransformNode {
    return createFollower(this, this.sceneCrowd, new JointTracker(this.crowd, id, joint, options));
  }

  /**
   * Draws a mesh once on each character in view, or on those that you select, placed by the GPU. Its vertices are
   * copied and its material is used, so you can then dispose of the mesh itself. Its transform is ignored.
   *
   * @example
   * const rings = crowdMesh.addOverlay(ring, { ids: [] });
   * rings.select(ids);
   */
  addOverlay(mesh: Mesh, options: OverlayOptions = {}): CrowdOverlay {
    return createOverlay(this, this.sceneCrowd, mesh, options);
  }

  /**
   * Draws the characters that you select again with another material, or draws their outline.
   *
   * @example
   * crowdMesh.addHighlight({ material: yellow, outlineWidth: 0.03 }).select(ids);
   */
  addHighlight(options: HighlightOptions): CrowdOverlay {
    return createHighlight(this, this.sceneCrowd, options);
  }

  /** Babylon.js finds a new device by itself after a loss. This moves the crowd's engine to that device. */
  private recover(): void {
    const { engine, drawing } = this.crowd;
    const device = deviceOf('recover', this.getEngine());
    if (drawing.isDestroyed || !engine.isDeviceLost || recoveries.get(engine) === device) return;
    recoveries.set(engine, device);
    engine.recover(device).catch(console.error);
  }
}
