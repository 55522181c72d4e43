// How the modifier stack joins a pose. These are types only, so that a crowd without modifiers downloads none of it.
import type { writeStackSections } from '../../bake/rig/stack-sections.js';
import type { CharacterPage } from '../buffers/character-store.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Pass } from '../passes/pass.js';
import type { PoseTarget } from '../pose/pose-target.js';

/** What a stack needs, known without a device. After a device is lost, `createGpu` is called again. */
export interface StackData {
  /** The joints that the stack poses, with all their ancestors, parents first. The pose kernel poses the others. */
  readonly joints: ReadonlySet<number>;
  /** Whether it blends the morph weights and curves and applies their overrides, in place of the pose's later steps. */
  readonly blendsWeights?: boolean;
  /** The longest row of any of its per-character tables. */
  readonly widestRowBytes: number;
  /** The most that any of its buffers takes for a palette slot. */
  readonly scratchBytesPerSlot: number;
  /** Model space: how far it may move the body, other than by rotating joints. Read at every pose. */
  readonly boundsMargin: number;
  /** Model space: how far its root modifiers may move a character. */
  readonly rootReach: number;
  readonly writeStackSections: typeof writeStackSections;
  createGpu(gpu: CrowdGpu): Promise<GpuStack>;
}

export interface GpuStack {
  /** The poses of other crowds that its modifiers read. */
  readonly leaderPoses: readonly Pass[];
  /** True if `encodeRootModifiers` does no more than move characters up or down. */
  readonly onlyLifts?: boolean;
  /** Sends changed settings. Call before the store's update, which sends the per-character inputs. */
  upload(): void;
  /** Records work that must follow every upload of the crowd. */
  encodeAfterUpload?(commands: Commands): void;
  /** Resolves when the CPU knows where the characters are that it moves. */
  fetchPositions?(): Promise<void>;
  /** Runs the modifiers that move whole characters, before culling. */
  encodeRootModifiers(commands: Commands, page: CharacterPage, shared: Bindings): void;
  /** Blends its joints, runs the modifiers, and writes those joints' skinning matrices. */
  encode(commands: Commands, target: PoseTarget): void;
  /** Changes the palette once the pose kernel has filled it. */
  encodeAfterPose?(commands: Commands, target: PoseTarget): void;
  /** Frees the scratch memory and the state that `encode` has made for a target. */
  releaseScratch(target: PoseTarget): void;
  /** Call once the target's palette has shrunk. Frees those for the slots that are gone, and keeps the others' state. */
  shrink(target: PoseTarget): void;
  destroy(): void;
}
