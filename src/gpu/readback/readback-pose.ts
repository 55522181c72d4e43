import type { ParentPoses } from '../attach/parent-poses.js';
import type { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Pass } from '../passes/pass.js';
import { copyDrawnRecords, poseSkeletons, writeHeaders } from '../pose/pose-steps.js';
import { PoseTarget, VISIBLE_CHARACTER_WORDS } from '../pose/pose-target.js';
import { FRAME_WGSL } from '../shader-library.js';

/**
 * In: a short list of characters, visible or not. Out: their records, in full detail, in a palette of its own.
 * It runs the same kernels as the pose that is drawn, but changes no state.
 */
export class ReadbackPose {
  readonly target: PoseTarget;
  /** Undefined until the crowd has a parent. */
  private parents: ParentPoses | undefined;

  constructor(readonly gpu: CrowdGpu) {
    this.target = new PoseTarget(gpu, gpu.context.uniforms.create(FRAME_WGSL, 'Frame'), true);
  }

  /** After `encode`: the records, in the order of its `slots`. */
  get records(): GrowingBuffer {
    return this.target.pages[0].records;
  }

  /** The passes that must run before `encode`. */
  get inputPasses(): Pass[] {
    return withAncestors(this.gpu).flatMap((gpu) => gpu.inputPasses);
  }

  /** The most characters in one call of `encode`. */
  get maxSlots(): number {
    return Math.min(...withAncestors(this.gpu).map((gpu) => gpu.slotsPerPage));
  }

  /**
   * Submit before the next call. If the last pose left nothing out, the records are copies of the very ones that are
   * drawn. Otherwise the characters are posed now.
   */
  encode(commands: Commands, slots: ArrayLike<number>): void {
    const { gpu, target } = this;
    target.reserve(slots.length);
    target.listedSlots = slots;
    const entries = new Uint32Array(slots.length * VISIBLE_CHARACTER_WORDS);
    for (let i = 0; i < slots.length; i++) entries[i * VISIBLE_CHARACTER_WORDS] = slots[i] + 1;
    gpu.context.memory.write(target.visibleList.buffer, 0, entries);
    target.frame.copy(gpu.frame).set({ isReadback: 1, dt: 0, maxPosed: slots.length });
    target.dispatch(commands, 'readback', gpu.kernels.findRecords);

    if (gpu.isPaletteComplete) return copyDrawnRecords(commands, gpu, target);
    if (gpu.data.attachments.hasParents) this.parents ??= gpu.attachments.createParentPoses(target);
    writeHeaders(commands, gpu, target, this.parents ? [this.parents.writeSockets(commands, slots)] : []);
    gpu.stack?.encode(commands, target);
    poseSkeletons(commands, gpu, target);
    gpu.pinned?.copyTo(commands, target);
  }

  destroy(): void {
    this.target.destroy();
    this.parents?.destroy();
  }
}

/** A crowd, its parents' crowds, and so on. */
export function withAncestors(gpu: CrowdGpu): CrowdGpu[] {
  const crowds = new Set([gpu]);
  for (const crowd of crowds) for (const parent of crowd.data.attachments.parentGpus()) crowds.add(parent);
  return [...crowds];
}
