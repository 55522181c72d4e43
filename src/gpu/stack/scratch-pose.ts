import jointsWgsl from '../../../shaders/modifiers/stack/joints.wgsl?raw';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { GpuContext } from '../context.js';
import { Commands } from '../passes/commands.js';
import type { Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import { inWholeBlocks } from './stack-shaders.js';

/**
 * The local poses that the stack works on. Most translations and scales are at rest for every character, so they
 * are written once, and again only when the buffer grows or the crowd's clips change.
 */
export class ScratchPose {
  /** `shared`, with `stackPose` and `stackScratch`. */
  readonly bindings: Bindings;
  private readonly storage: GrowingBuffer;
  private readonly uniform: UniformBlock;
  private capacity = 0;
  private clipsVersion = -1;

  constructor(
    private readonly context: GpuContext,
    private readonly bytesPerSlot: number,
    forkCount: number,
    shared: Bindings,
  ) {
    this.storage = new GrowingBuffer(context.memory, 'modifier scratch');
    this.uniform = context.uniforms.create(jointsWgsl, 'StackScratch').set({ forkCount });
    this.bindings = { ...shared, stackPose: this.storage, stackScratch: this.uniform };
  }

  /**
   * Makes room for `slotCount` palette slots, with the translations and scales of the rest pose.
   *
   * @param clipsVersion Of the crowd's clips, as they are on the GPU.
   */
  prepare(slotCount: number, clipsVersion: number, clear: Kernel, batchBindings: Bindings): void {
    if (slotCount <= this.capacity && clipsVersion === this.clipsVersion) return;
    this.capacity = Math.max(this.capacity, slotCount);
    this.clipsVersion = clipsVersion;
    this.storage.reserve(inWholeBlocks(this.capacity) * this.bytesPerSlot);
    this.uniform.set({ capacity: this.capacity, vectorsPerSlot: this.bytesPerSlot / 16 });
    // Submitted at once: the result must last even if the user drops the encoder of this pose.
    const commands = new Commands(this.context);
    commands.dispatch('clear stack', clear, this.capacity, batchBindings, this.bindings);
    commands.submit();
  }

  destroy(): void {
    this.storage.destroy();
    this.uniform.destroy();
  }
}
