import cellsWgsl from '../../shaders/cells.wgsl?raw';
import skinningWgsl from '../../shaders/skinning.wgsl?raw';
import { partNames, type Mesh } from '../assets/mesh.js';
import { checkNumber, invalidArgument } from '../common/check.js';
import type { MeshLevel } from '../gpu/culler.js';
import { MAX_LEVELS, MAX_LISTS } from '../gpu/palette-page.js';
import { packVertexData, type VertexData } from '../bake/rig/vertex-data.js';
import type { Poser } from './poser.js';

export type { MeshLevel } from '../gpu/culler.js';
export type { MeshAttributes, VertexData } from '../bake/rig/vertex-data.js';

/** The buffers for up to some tens of thousands of posed characters. Any of them may be replaced by the next pose. */
export interface DrawPage {
  /** Bind as `phalanxPalette`. */
  readonly palette: GPUBuffer;
  /** The same records as they were one pose earlier, after `keepPreviousPose`. */
  readonly previousPalette: GPUBuffer | undefined;
  /** An `array<u32>` that holds every draw list of the page. See `DrawList`. */
  readonly lists: GPUBuffer;
  /** No list is longer than this in the current pose. Where nothing is culled, the one list is exactly this long. */
  readonly mostInstances: number;
}

/** Where, in a page's `lists`, the characters that one view sees at one mesh LOD are. */
export interface DrawList {
  /** The word that holds their number. Copy it into the `instanceCount` of an indirect draw. */
  readonly countAt: number;
  /** Instance i's `record` is the word `recordsAt + i`. */
  readonly recordsAt: number;
}

/** All that a renderer needs to draw a crowd. Read it after each pose. See docs/custom-rendering.md. */
export class CrowdDrawing {
  /** WGSL that declares `phalanxMorph`, `phalanxSkin`, `phalanxPlace` and the per-character lookups. */
  readonly wgsl: string = cellsWgsl + skinningWgsl;
  /** To follow `wgsl`: its functions again, as `phalanxPreviousSkin` and so on, reading `phalanxPreviousPalette`. */
  readonly previousWgsl: string = skinningWgsl
    .slice(skinningWgsl.indexOf('fn '))
    .replace(/\bphalanx(?!Morphs|SubtractPositions)/g, 'phalanxPrevious');
  /** The distinct names of the character's meshes. A mesh's part number is its name's place here. */
  readonly parts: readonly string[];
  private readonly poser: Poser;

  /** @internal */
  constructor(poser: Poser) {
    this.poser = poser;
    this.parts = partNames(poser.controller.character.meshes);
  }

  /** The device that the buffers belong to. Undefined while it is lost, and once the crowd is destroyed. */
  get device(): GPUDevice | undefined {
    return this.poser.gpu?.context.device;
  }

  /** Diagonal of the character's rest pose, in model space: the length that screen sizes measure. */
  get size(): number {
    return this.poser.plan.shape.size;
  }

  /** Views in the last pose. A pose without any has one, which sees everyone at the finest LOD. */
  get viewCount(): number {
    return this.poser.lastPose.viewCount;
  }

  /** Mesh LODs in the last pose. */
  get levelCount(): number {
    return this.poser.lastPose.levels.length;
  }

  get pages(): DrawPage[] {
    return (this.poser.gpu?.palettePages ?? []).map((page) => ({
      palette: page.records.buffer,
      previousPalette: page.previous?.buffer,
      lists: page.lists.buffer,
      mostInstances: page.slots,
    }));
  }

  list(page: number, view = 0, level = 0): DrawList {
    const index = view * this.levelCount + level;
    return {
      countAt: index,
      recordsAt: MAX_LISTS + index * this.poser.liveGpu('drawing.list').palettePages[page].capacity,
    };
  }

  /** Vertex attributes for the character's meshes, or for others bound like them, such as coarser ones. */
  vertexData(meshes: readonly Mesh[] = this.poser.plan.shape.meshes): VertexData {
    const stranger = meshes.find((mesh) => mesh.skeleton !== this.poser.plan.shape.skeleton);
    if (stranger)
      throw invalidArgument('vertexData', 'each mesh', "made for the crowd's skeleton", stranger.name);
    return packVertexData(this.poser.plan.layout, meshes);
  }

  /** Sorts characters into these mesh LODs, finest first, from the next pose on. There can be 8. */
  setLevels(levels: readonly MeshLevel[]): void {
    if (!(levels?.length >= 1 && levels.length <= MAX_LEVELS)) {
      throw invalidArgument('setLevels', 'levels', `a list of 1 to ${MAX_LEVELS}`, levels);
    }
    this.poser.settings.levels = levels.map(({ leastScreenSize, triangles }, level) => ({
      leastScreenSize: checkNumber(
        'setLevels',
        `leastScreenSize of level ${level}`,
        leastScreenSize,
        0,
        levels[level - 1]?.leastScreenSize,
      ),
      triangles: checkNumber('setLevels', `triangles of level ${level}`, triangles, 0),
    }));
  }

  /** Gives every page a `previousPalette` from the next pose on, for motion vectors. It doubles the palette's memory. */
  keepPreviousPose(): void {
    this.poser.settings.keepsPrevious = true;
  }

  /**
   * For a renderer that calls `engine.pose({ views })` itself, once it knows its cameras. Until the returned
   * function is called, `engine.update` only advances, so that no frame is posed twice.
   */
  deferPosing(): () => void {
    return this.poser.host.deferPosing();
  }
}
