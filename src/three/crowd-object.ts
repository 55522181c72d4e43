import { Object3D } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { Material } from '../assets/material.js';
import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Crowd } from '../crowd/index.js';
import { holdGeometry, type GeometryHold, type LodOption } from '../drawing/index.js';
import { chooseMaterials } from '../hosts/choose-materials.js';
import { CrowdLink } from '../hosts/crowd-link.js';
import { JointTracker, type FollowOptions } from '../hosts/joint-tracker.js';
import { CrowdDraws } from './crowd-draws.js';
import { crowdMaterial } from './crowd-material.js';
import { DefaultMaterials } from './default-materials.js';
import { hostMaterials } from './host-materials.js';
import { checkThree } from './internals.js';

export interface CrowdObjectOptions {
  /**
   * One node or classic material for everything, or a function that is given each of the character's, as a
   * three.js material, and returns it or another. Your materials are not changed, and your changes to them show.
   * Default: those of the object given to `characterFromObject`, or else ones made from the character's.
   */
  material?: THREE.Material | ((material: THREE.Material) => THREE.Material);
  /** Mesh levels of detail. Default true: simplified from the character's meshes. */
  lod?: LodOption;
  /** Default true. */
  castShadow?: boolean;
  /** Default true. */
  receiveShadow?: boolean;
}

const OPERATION = 'createCrowdObject';

/**
 * Makes the object that draws a crowd in a `WebGPURenderer`'s scene. From then on `engine.update` only advances,
 * and the crowds are culled and posed when the renderer shows its cameras.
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
  checkOptions(OPERATION, options, ['material', 'lod', 'castShadow', 'receiveShadow']);
  const { material, lod, castShadow = true, receiveShadow = true } = options;
  for (const [name, value] of Object.entries({ castShadow, receiveShadow })) {
    checkBoolean(OPERATION, name, value);
  }
  CrowdLink.check(OPERATION, crowd);
  const hold = await holdGeometry(OPERATION, crowd, lod);
  const defaults = new DefaultMaterials();
  try {
    const sources = await chooseMaterials(
      hold.geometry.batches,
      material,
      (own, hasColors) => hostMaterials.get(own)?.material ?? defaults.create(own, hasColors),
      checkMaterial,
    );
    return Object.assign(new CrowdObject(crowd, hold, sources, defaults), { castShadow, receiveShadow });
  } catch (error) {
    hold.release();
    defaults.dispose();
    throw error;
  }
}

function checkMaterial(material: THREE.Material): THREE.Material {
  if (material?.isMaterial === true && !('isShaderMaterial' in material)) return material;
  throw invalidArgument(OPERATION, 'material', 'a three.js material other than a ShaderMaterial', material);
}

/**
 * A crowd in a three.js scene. Made by `createCrowdObject`. Its transform carries the whole crowd, whose own
 * positions and targets are in this object's space. Shadow flags, `layers` and `renderOrder` work as on a mesh.
 */
export class CrowdObject extends Object3D {
  readonly crowd: Crowd;
  /** The materials that it draws with. Change them as on any mesh. */
  readonly materials: readonly THREE.Material[];
  private readonly free: () => void;

  /** @internal */
  constructor(
    crowd: Crowd,
    hold: GeometryHold,
    sources: ReadonlyMap<Material, THREE.Material>,
    defaults: DefaultMaterials,
  ) {
    super();
    this.crowd = crowd;
    this.name = crowd.character.name;
    this.materials = [...new Set(sources.values())];
    const standIns = new Map(
      [...sources].map(([material, source]) => [
        material,
        crowdMaterial(source, crowd.drawing, hostMaterials.get(material)?.flipsGreen ?? false),
      ]),
    );
    const link = new CrowdLink(OPERATION, crowd, hold, () => this.matrixWorld.elements);
    const byBatch = hold.geometry.batches.map((batch) => standIns.get(batch.material) as THREE.Material);
    const draws = new CrowdDraws(this, link, byBatch);
    this.add(draws);
    this.free = () => {
      link.release();
      for (const part of [draws, ...standIns.values(), defaults]) part.dispose();
    };
  }

  /**
   * An object that stays on one character's joint: add your own to it. It is a child of this one, and turns
   * invisible when the character is despawned. Remove it from its parent to stop following.
   *
   * @example
   * object.follow(id, 'humanoid:RightHand').add(torch);
   */
  follow(id: number, joint: string, options: FollowOptions = {}): THREE.Object3D {
    const follower = new Follower(new JointTracker(this.crowd, id, joint, options));
    this.add(follower);
    follower.updateMatrix();
    return follower;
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
}

class Follower extends Object3D {
  constructor(private readonly tracker: JointTracker) {
    super();
  }

  override updateMatrix(): void {
    const matrix = this.tracker.read();
    if (matrix) this.matrix.fromArray(matrix).decompose(this.position, this.quaternion, this.scale);
    else this.visible = false;
    this.matrixWorldNeedsUpdate = true;
  }
}
