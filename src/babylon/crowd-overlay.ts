import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { OverlayShape } from '../adapter-support/overlay/overlay-geometry.js';
import { readOverlayOptions, type OverlayOptions } from '../adapter-support/overlay/overlay-options.js';
import { SceneOverlay } from '../adapter-support/overlay/scene-overlay.js';
import { Selection } from '../adapter-support/overlay/selection.js';
import type { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import type { Ids } from '../common/ids.js';
import { CrowdDraws } from './crowd-draws.js';
import { addCrowdPlugin, checkMaterial } from './crowd-plugin.js';
import { placeMesh, type Placement } from './overlay-plugin.js';

export interface HighlightOptions {
  /** The characters to highlight, or null for everyone. Default: nobody. */
  ids?: Ids | null;
  /** A standard or PBR material to draw them with, over their own meshes. */
  material: Material;
  /**
   * Above 0, only an outline of this width is drawn, in the crowd's units: the back faces, moved out along their
   * normals. Default 0.
   */
  outlineWidth?: number;
}

/** How an overlay's meshes are drawn. */
interface Look {
  readonly material: Material;
  readonly placement: Placement;
  /** Default: the crowd's. */
  readonly sideOrientation?: number;
  readonly useVertexColors: boolean;
  readonly hasVertexAlpha: boolean;
}

/**
 * Something that is drawn once for each selected character in view: an empty mesh whose children draw it. Made by a
 * crowd mesh's `addOverlay` and `addHighlight`, and a child of that mesh. It passes the same properties to its children.
 */
export class CrowdOverlay extends Mesh {
  private readonly overlay: SceneOverlay;

  /** @internal */
  constructor(name: string, parent: Mesh, source: SceneOverlay, look: Look) {
    const scene = parent.getScene();
    super(name, scene, parent);
    const { material, placement, useVertexColors, hasVertexAlpha } = look;
    this.overlay = source;
    this.doNotSerialize = true;
    addCrowdPlugin(material, source.crowd.drawing);
    const draws = new CrowdDraws(
      this,
      source,
      source.meshes.map(() => material),
    );
    for (const mesh of draws.meshes)
      placeMesh(Object.assign(mesh, { useVertexColors, hasVertexAlpha }), placement);

    const front = look.sideOrientation ?? draws.meshes[0]?.sideOrientation;
    const observer = scene.onBeforeActiveMeshesEvaluationObservable.add(() => {
      // Babylon.js swaps the faces of a mirrored mesh, but a billboard is not mirrored with its crowd.
      const swaps = placement.anchor
        ? placement.anchor.billboard && this.getWorldMatrix().determinant() < 0
        : placement.outlineWidth > 0;
      for (const mesh of draws.meshes) mesh.sideOrientation = swaps ? opposite(front) : front;
    });
    this.onDisposeObservable.addOnce(() => {
      observer.remove();
      draws.dispose();
      source.release();
    });
  }

  /** Replaces the selection: one id, a list, or null for everyone. A despawned character leaves it by itself. */
  select(ids: Ids | null): void {
    this.overlay.selection.set('select', ids);
  }
}

/** @internal */
export function createOverlay(
  parent: Mesh,
  base: SceneCrowd,
  mesh: Mesh,
  options: OverlayOptions,
): CrowdOverlay {
  const operation = 'addOverlay';
  const shape = toShape(operation, mesh);
  const material = checkMaterial(operation, mesh.material ?? parent.getScene().defaultMaterial);
  const { selection, anchor } = readOverlayOptions(operation, base.crowd, options);
  const { name, sideOrientation, useVertexColors, hasVertexAlpha } = mesh;
  const source = new SceneOverlay(operation, base, selection, shape);
  return new CrowdOverlay(name, parent, source, {
    material,
    placement: { anchor },
    sideOrientation,
    useVertexColors,
    hasVertexAlpha,
  });
}

/** @internal */
export function createHighlight(parent: Mesh, base: SceneCrowd, options: HighlightOptions): CrowdOverlay {
  const operation = 'addHighlight';
  checkOptions(operation, options, ['ids', 'material', 'outlineWidth']);
  const { ids = [], material, outlineWidth = 0 } = options;
  checkMaterial(operation, material);
  checkNumber(operation, 'outlineWidth', outlineWidth, 0);
  const source = new SceneOverlay(operation, base, new Selection(operation, base.crowd, ids));
  return new CrowdOverlay('highlight', parent, source, {
    material,
    placement: { outlineWidth },
    useVertexColors: false,
    hasVertexAlpha: false,
  });
}

function opposite(side: number): number {
  const { ClockWiseSideOrientation, CounterClockWiseSideOrientation } = Material;
  return side === ClockWiseSideOrientation ? CounterClockWiseSideOrientation : ClockWiseSideOrientation;
}

function toShape(operation: string, mesh: Mesh): OverlayShape {
  const count = mesh instanceof Mesh ? mesh.getTotalVertices() : 0;
  if (count < 3) throw invalidArgument(operation, 'the mesh', 'a Mesh with at least one triangle', mesh);
  const read = (kind: string, width: number): Float32Array<ArrayBuffer> | undefined => {
    const values = mesh.getVerticesData(kind);
    if (!values) return undefined;
    // A colour may lack its alpha.
    const given = values.length / count;
    return new Float32Array(count * width).map((_, at) =>
      at % width < given ? values[Math.floor(at / width) * given + (at % width)] : 1,
    );
  };
  const indices = mesh.getIndices();
  return {
    positions: read(VertexBuffer.PositionKind, 3) as Float32Array<ArrayBuffer>,
    normals: read(VertexBuffer.NormalKind, 3),
    uvs: read(VertexBuffer.UVKind, 2),
    colors: read(VertexBuffer.ColorKind, 4),
    indices: indices?.length ? Uint32Array.from(indices) : undefined,
  };
}
