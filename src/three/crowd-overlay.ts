import { MeshBasicNodeMaterial, Object3D } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { OverlayShape } from '../adapter-support/overlay/overlay-geometry.js';
import { readOverlayOptions, type OverlayOptions } from '../adapter-support/overlay/overlay-options.js';
import { SceneOverlay } from '../adapter-support/overlay/scene-overlay.js';
import { Selection } from '../adapter-support/overlay/selection.js';
import type { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import { CrowdDraws } from './crowd-draws.js';
import { isOutlineMask } from './internals.js';
import { checkMaterial, withPosition } from './material-proxy.js';
import { drawingsByMaterial, includeContract } from './nodes.js';
import { anchorWrapper, highlightWrapper } from './overlay-nodes.js';

export interface HighlightOptions {
  /** The characters to highlight, or null for everyone. Default: nobody. */
  ids?: Ids | null;
  /** What to draw them with, over their own meshes. Without one, only an `OutlineNode` sees the highlight. */
  material?: THREE.Material;
}

/** Whether to draw in a pass, given the material that three.js is about to use and the scene. */
type PassFilter = (material: THREE.Material, scene: THREE.Scene) => boolean;

/**
 * Something that is drawn once for each selected character in view. Made by a crowd object's `addOverlay` and
 * `addHighlight`, and a child of that object. `visible`, the shadow flags, `layers` and `renderOrder` work as on a mesh.
 */
export class CrowdOverlay extends Object3D {
  private readonly source: SceneOverlay;
  private readonly free: () => void;

  /** @internal */
  constructor(source: SceneOverlay, material: THREE.Material, filter?: PassFilter) {
    super();
    this.source = source;
    includeContract(source.crowd.drawing);
    drawingsByMaterial.set(material, source.crowd.drawing);
    const draws = new CrowdDraws(
      this,
      source,
      source.meshes.map(() => material),
    );
    if (filter) filterPasses(draws, filter);
    this.add(draws);
    this.free = () => {
      source.release();
      for (const part of [draws, material]) part.dispose();
    };
  }

  /** Replaces the selection: one id, a list, or null for everyone. A despawned character leaves it by itself. */
  select(ids: Ids | null): void {
    this.source.selection.set('select', ids);
  }

  /** Refused, as for a crowd object. */
  override clone(): never {
    throw new PhalanxError(
      'unsupported',
      'clone: an overlay cannot be copied. Add another to the crowd object.',
    );
  }

  /** Leaves the scene and frees what it made. The geometry and the material that you gave live on. */
  override dispose(): void {
    this.removeFromParent();
    this.free();
    super.dispose();
  }
}

/** @internal */
export function createOverlay(
  base: SceneCrowd,
  geometry: THREE.BufferGeometry,
  material: THREE.Material,
  options: OverlayOptions,
): CrowdOverlay {
  const operation = 'addOverlay';
  const shape = toShape(operation, geometry);
  checkMaterial(operation, material);
  const { selection, anchor } = readOverlayOptions(operation, base.crowd, options);
  const isSprite = 'isSpriteMaterial' in material || 'isSpriteNodeMaterial' in material;
  const proxy = withPosition(material, anchorWrapper(anchor, isSprite));
  return new CrowdOverlay(new SceneOverlay(operation, base, selection, shape), proxy);
}

/** @internal */
export function createHighlight(base: SceneCrowd, options: HighlightOptions): CrowdOverlay {
  const operation = 'addHighlight';
  checkOptions(operation, options, ['ids', 'material']);
  const { ids = [], material } = options;
  if (material !== undefined) checkMaterial(operation, material);
  const source = new SceneOverlay(operation, base, new Selection(operation, base.crowd, ids));
  const proxy = withPosition(material ?? new MeshBasicNodeMaterial(), highlightWrapper(base.crowd.drawing));
  // In any other pass, such as an outline's depth pass, the highlight would hide its own characters.
  const filter: PassFilter = (used, scene) =>
    used === proxy ? material !== undefined && !scene.overrideMaterial : isOutlineMask(used);
  return new CrowdOverlay(source, proxy, filter);
}

function filterPasses(draws: CrowdDraws, filter: PassFilter): void {
  const wrap = (child: THREE.Object3D): void => {
    const mesh = child as THREE.Mesh;
    const prepare = mesh.onBeforeRender;
    mesh.onBeforeRender = (renderer, scene, camera, geometry, material, group) => {
      prepare.call(mesh, renderer, scene, camera, geometry, material, group);
      if (!filter(material, scene)) mesh.count = 0;
    };
  };
  draws.children.forEach(wrap);
  draws.addEventListener('childadded', ({ child }) => wrap(child));
}

function toShape(operation: string, geometry: THREE.BufferGeometry): OverlayShape {
  if (geometry?.isBufferGeometry !== true || !(geometry.attributes.position?.count >= 3))
    throw invalidArgument(operation, 'the geometry', 'a BufferGeometry with at least one triangle', geometry);
  const read = (name: string, width: number): Float32Array<ArrayBuffer> | undefined => {
    const attribute = geometry.attributes[name];
    if (!attribute) return undefined;
    return new Float32Array(attribute.count * width).map((_, at) => {
      const component = at % width;
      if (component < attribute.itemSize) return attribute.getComponent(Math.floor(at / width), component);
      return component === 3 ? 1 : 0;
    });
  };
  return {
    positions: read('position', 3) as Float32Array<ArrayBuffer>,
    normals: read('normal', 3),
    uvs: read('uv', 2),
    colors: read('color', 4),
    indices: geometry.index ? Uint32Array.from(geometry.index.array) : undefined,
  };
}
