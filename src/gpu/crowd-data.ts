// All that the GPU side of a crowd is built from. It lives on the CPU, so it outlives a device.
import type { CharacterShape } from '../bake/rig/character-shape.js';
import type { packMorphDeltas } from '../bake/rig/morph-deltas.js';
import type { PaletteLayout } from '../bake/rig/palette-layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import type { RowTable } from '../common/row-table.js';
import type { CrowdGpu } from './crowd-gpu.js';
import type { StackData } from './stack/gpu-stack.js';

export interface CrowdData {
  readonly source: PoseSource;
  readonly shape: CharacterShape;
  readonly layout: PaletteLayout;
  readonly appearances: RowTable;
  readonly morphOverrides: RowTable;
  /** The kernel that applies `morphOverrides`. Undefined for a character without morphs. */
  readonly morphOverridesWgsl?: string;
  /** Undefined for a character without morphs. */
  readonly packMorphDeltas?: typeof packMorphDeltas;
  readonly attachments: AttachmentData;
  readonly settings: PoseSettings;
  /** Undefined for a crowd without modifiers. */
  readonly stack?: StackData;
  /** Undefined unless the graph has a `locomotion` node. */
  readonly gaits?: GaitData;
}

export interface GaitData {
  /** The clips that a gait row can call for. No blend list on the CPU names them. */
  clipIds(): number[];
  /** Adds the kernel that completes the blend lists. */
  createGpu(gpu: CrowdGpu): Promise<unknown>;
}

/** A crowd's attachments, as a child of other crowds and as a parent. The rows are laid out in attach/layout.ts. */
export interface AttachmentData {
  readonly table: RowTable;
  readonly hiddenCount: number;
  readonly hasParents: boolean;
  /** The crowds that some of its characters are attached to. */
  parentGpus(): readonly CrowdGpu[];
  /** Undefined for a crowd that has never been given to `attach`. */
  readonly hierarchy: HierarchyData | undefined;

  /** One more than the last row of the hierarchy's `socketSources` in use. */
  readonly socketSourceCount: number;
  /** Its joints that have had a socket. Animation LOD never leaves these at rest. */
  readonly socketJoints: ReadonlySet<number>;
  /** Model space: the farthest that any child reaches from its socket. */
  childReach(): number;
}

export interface HierarchyData {
  readonly socketSources: RowTable;
  parentOf(slot: number): { gpu: CrowdGpu | undefined; slot: number; joint: number } | undefined;
}

/** One mesh level of detail, for `setLevels`. */
export interface MeshLod {
  /** A character takes the first level at which it fills this share of the screen's height, or else the last level. */
  readonly minScreenSize: number;
  /** Per character, for the triangle budget. */
  readonly triangles: number;
  /** The level in whose list a shadow view puts the characters of this level: this one, the default, or a coarser one. */
  readonly shadowLevel?: number;
}

/** What may change from one pose to the next. See `CrowdLimits`, `AnimationLodOptions` and `CrowdDrawing`. */
export interface PoseSettings {
  maxVisible: number;
  /** If not, `maxVisible` limits only the characters that have a pose of their own. */
  isMaxVisibleGiven?: boolean;
  /** 0 for none. */
  triangleBudget: number;
  boundsMargin: number;
  minJointSize: number;
  minBlendSize: number;
  minModifierSize: number;
  minOwnPoseSize: number;
  /** Replaced, never edited. */
  levels: readonly MeshLod[];
  keepsPrevious: boolean;
}
