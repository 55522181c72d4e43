import recordWgsl from '../../shaders/drawing/record.wgsl?raw';
import skinningWgsl from '../../shaders/drawing/skinning.wgsl?raw';
import { partNames, type Mesh } from '../assets/mesh.js';
import { checkInteger, checkNumber, invalidArgument } from '../common/check.js';
import { givenName } from '../common/renamed-option.js';
import type { MeshLod } from '../gpu/crowd-data.js';
import { MAX_LEVELS } from '../gpu/pose/draw-lists.js';
import { packVertexData, type VertexData } from '../bake/rig/vertex-data.js';
import { withReadbackCode } from './load-readback-code.js';
import type { Poser } from './poser.js';

export type { MeshAttributes, VertexData } from '../bake/rig/vertex-data.js';

export type { MeshLod };

/** @deprecated Use `MeshLod`. */
export interface MeshLevel {
  /** @deprecated Use `MeshLod.minScreenSize`. */
  readonly leastScreenSize: number;
  /** Per character, for the triangle budget. */
  readonly triangles: number;
}

/** The buffers for up to some tens of thousands of posed characters. The next pose may replace or free any of them. */
export interface DrawPage {
  /** Bind as `phalanxPalette`. */
  readonly palette: GPUBuffer;
  /** The same records as they were one pose earlier, after `keepPreviousPose`. */
  readonly previousPalette: GPUBuffer | undefined;
  /** An `array<u32>` that holds every draw list of the page. See `DrawList`. */
  readonly lists: GPUBuffer;
  /** No list is longer than this in the current pose. Where nothing is culled, the one list is exactly this long. */
  readonly maxInstances: number;
  /** @deprecated Use `maxInstances`. */
  readonly mostInstances: number;
}

/** Where, in a page's `lists`, the characters that one view sees at one mesh LOD are. */
export interface DrawList {
  /** The word that holds their number. Copy it into the `instanceCount` of an indirect draw. */
  readonly countAt: number;
  /** Instance i's `record` is the word `recordsAt + i`. */
  readonly recordsAt: number;
}

/** What a shader needs to find one joint of any character of a crowd. */
export interface DrawnJoint {
  /** Names the joint to `phalanxJointMatrix`, or to `phalanxSkin` as one of a vertex's `joints`. */
  readonly index: number;
  /** Column-major: from the joint's space to the space that `phalanxSkin` takes a vertex of this joint in. */
  readonly bind: Float32Array<ArrayBuffer>;
}

/** All that a renderer needs to draw a crowd. Read it after each pose. See docs/custom-rendering.md. */
export class CrowdDrawing {
  /** WGSL that declares `phalanxMorph`, `phalanxSkin`, `phalanxPlace` and the per-character lookups, the same for every crowd. */
  readonly wgsl: string = recordWgsl + skinningWgsl;
  /** WGSL to add to `wgsl`: the same functions, named `phalanxPreviousSkin` and so on, that read `phalanxPreviousPalette`. */
  readonly previousWgsl: string = (recordWgsl + skinningWgsl)
    .slice(recordWgsl.indexOf('fn '))
    .replace(/\bphalanx(?!Morphs)/g, 'phalanxPrevious');
  /** The distinct names of the character's meshes. A mesh's part number is the index of its name here. */
  readonly parts: readonly string[];
  /** For `phalanxCurve`: the index of each of the crowd's curves, which include all that a material names. */
  readonly curves: ReadonlyMap<string, number>;
  /** For `phalanxColor`: the index of each colour that a material names. */
  readonly colors: ReadonlyMap<string, number>;
  /** For `phalanxVariant`: the index of each variant set that a material names. */
  readonly variants: ReadonlyMap<string, number>;
  /** For each part that can be hidden, how many characters hide it now. */
  readonly hiddenCounts: readonly number[];
  private readonly poser: Poser;
  private lastSeen = { revision: 0, state: [] as unknown[] };

  /** @internal */
  constructor(
    poser: Poser,
    hiddenCounts: readonly number[],
    curves: ReadonlyMap<string, number> = new Map(),
  ) {
    this.hiddenCounts = hiddenCounts;
    this.poser = poser;
    this.curves = curves;
    this.parts = partNames(poser.controller.character.meshes);
    this.colors = poser.data.layout.colors;
    this.variants = poser.data.layout.variants;
  }

  /** The device that the buffers belong to. Undefined while it is lost, and once the crowd is destroyed. */
  get device(): GPUDevice | undefined {
    return this.poser.gpu?.context.device;
  }

  /** True once the crowd or its engine is destroyed. A renderer can then free what it keeps for the crowd. */
  get isDestroyed(): boolean {
    return this.poser.isDestroyed;
  }

  /**
   * Changes whenever the engine advances or poses, and when the crowd is rebuilt by `engine.recover`. A renderer
   * that poses for itself notes the value after its pose. While the value stays the same, that pose is current.
   */
  get revision(): number {
    const { gpu, frameLoop, lastPose, data } = this.poser;
    const state = [gpu, lastPose, data.source.time, frameLoop.isPoseDeferred];
    if (state.some((value, at) => value !== this.lastSeen.state[at]))
      this.lastSeen = { revision: this.lastSeen.revision + 1, state };
    return this.lastSeen.revision;
  }

  /** Diagonal of the character's rest pose, in model space: the length that screen sizes measure. */
  get size(): number {
    return this.poser.data.shape.size;
  }

  /** Views in the last pose. A pose without any has one, which sees everyone at the finest LOD. */
  get viewCount(): number {
    return this.poser.lastPose.viewCount;
  }

  /** Mesh LODs in the last pose. */
  get levelCount(): number {
    return this.poser.lastPose.levels.length;
  }

  /** The pages of the last pose. A crowd with no character to pose may have none. */
  get pages(): DrawPage[] {
    const { gpu } = this.poser;
    if (!gpu?.target.wasUsed) return [];
    return [...gpu.target.pages, ...(gpu.far?.pages ?? [])].map((page) => {
      const maxInstances = page.slotCount - ('gapCount' in page ? page.gapCount : 0);
      return {
        palette: page.records.buffer as GPUBuffer,
        previousPalette: page.previous?.buffer,
        lists: page.lists.buffer,
        maxInstances,
        mostInstances: maxInstances,
      };
    });
  }

  /** Where the draw list of one view and mesh LOD is, in one of `pages`. */
  list(page: number, view = 0, level = 0): DrawList {
    const { target, far } = this.poser.liveGpu('drawing.list');
    const { lists } = [...target.pages, ...(far?.pages ?? [])][page];
    return { countAt: view * this.levelCount + level, recordsAt: lists.recordsAt(view, level) };
  }

  /** Whether `crowd.attach` has made the character a child of another. Its position then counts from its socket. */
  isAttached(id: number): boolean {
    const { controller, data } = this.poser;
    return data.attachments.socketOf(controller.slotOf(id, 'isAttached')) !== undefined;
  }

  /** Vertex attributes for the character's meshes, or for others bound like them, such as coarser ones. */
  vertexData(meshes: readonly Mesh[] = this.poser.data.shape.meshes): VertexData {
    const stranger = meshes.find((mesh) => mesh.skeleton !== this.poser.controller.character.skeleton);
    if (stranger)
      throw invalidArgument('vertexData', 'each mesh', "made for the crowd's skeleton", stranger.name);
    // A page that draws may pick and read poses, even after it has gone offline. If this fails, those calls try again.
    withReadbackCode('pick', () => {}).catch(() => {});
    return packVertexData(this.poser.data.layout, meshes, this.poser.data.packMorphDeltas);
  }

  /** Any joint, even one that moves no vertex. From the next pose on, animation LOD never leaves it at rest. */
  joint(name: string): DrawnJoint {
    const { controller, data } = this.poser;
    const joint = controller.character.skeleton.joint(name, 'drawing.joint');
    data.attachments.socketJoints.add(joint);
    return {
      index: data.layout.weightCells + joint,
      bind: Float32Array.from(data.layout.frames[joint].bind),
    };
  }

  /** Sorts characters into these mesh LODs, finest first, from the next pose on. There can be 8. */
  setLevels(levels: readonly (MeshLod | MeshLevel)[]): void {
    if (!(levels?.length >= 1 && levels.length <= MAX_LEVELS)) {
      throw invalidArgument('setLevels', 'levels', `a list of 1 to ${MAX_LEVELS}`, levels);
    }
    let previousSize = Infinity;
    this.poser.data.settings.levels = levels.map((level: Partial<MeshLod & MeshLevel>, at) => {
      if (typeof level !== 'object' || level === null)
        throw invalidArgument(
          'setLevels',
          `level ${at}`,
          'an object with minScreenSize and triangles',
          level,
        );
      const name = givenName('setLevels', level, 'minScreenSize', 'leastScreenSize');
      previousSize = checkNumber(
        'setLevels',
        `${name} of level ${at}`,
        level[name] as number,
        0,
        previousSize,
      );
      const triangles = checkNumber('setLevels', `triangles of level ${at}`, level.triangles as number, 0);
      const shadowLevel = level.shadowLevel ?? at;
      checkInteger('setLevels', `shadowLevel of level ${at}`, shadowLevel, at, levels.length - 1);
      return { minScreenSize: previousSize, triangles, shadowLevel };
    });
  }

  /**
   * Fetches the code that lets far characters share poses, so that even a large crowd's first pose has it, and compiles the
   * kernels for the characters spawned so far. `acquireGeometry` and the bundled renderers call this. A failure goes to the engine's `onError`.
   */
  async prepare(): Promise<void> {
    await this.poser.loadSharing();
    await this.poser.sharing?.compile();
  }

  /** Gives every page a `previousPalette` from the next pose on, for motion vectors. It doubles the palette's memory. */
  keepPreviousPose(): void {
    this.poser.data.settings.keepsPrevious = true;
  }

  /**
   * For a renderer that calls `engine.pose({ views })` itself, once it knows its cameras. Until the returned
   * function is called, `engine.update` only advances, so that no frame is posed twice.
   */
  deferPosing(): () => void {
    return this.poser.frameLoop.deferPosing();
  }
}
