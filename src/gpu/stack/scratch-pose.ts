import jointsWgsl from '../../../shaders/modifiers/stack/joints.wgsl?raw';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { Bindings, Kernel } from '../passes/kernel.js';
import type { StageHost } from './gpu-stack.js';
import { UniformBlock } from '../buffers/uniform-block.js';

/**
 * The local poses that the stack works on. Most translations and scales are at rest for every character, so they
 * are written once, and again only when the buffer grows or the crowd's clips change.
 */
export class ScratchPose {
  private readonly storage: GrowingBuffer;
  private readonly uniform: UniformBlock;
  private capacity = 0;
  private clipsVersion = -1;

  constructor(
    private readonly host: StageHost,
    private readonly clear: Kernel,
    private readonly bytesPerSlot: number,
  ) {
    this.storage = new GrowingBuffer(host.context.memory, 'modifier scratch');
    this.uniform = new UniformBlock(host.context.memory, jointsWgsl, 'StackScratch');
  }

  /**
   * Makes room for `slots`, and returns `shared` with its own buffers added.
   *
   * @param version Of the crowd's clips, as they are on the GPU.
   */
  prepare(slots: number, version: number, shared: Bindings): Bindings {
    const { device } = this.host.context;
    const isCurrent = slots <= this.capacity && version === this.clipsVersion;
    this.capacity = Math.max(this.capacity, slots);
    this.clipsVersion = version;
    this.storage.reserve(this.capacity * this.bytesPerSlot);
    const bindings = { ...shared, stackPose: this.storage.buffer, stackScratch: this.uniform.buffer };
    if (isCurrent) return bindings;

    // Submitted at once: it must last even if the caller drops the encoder of this pose.
    this.uniform.set({ capacity: this.capacity, vectorsPerSlot: this.bytesPerSlot / 16 }).upload();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({ label: 'phalanx clear stack' });
    this.clear.dispatch(pass, bindings, this.capacity);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return bindings;
  }

  destroy(): void {
    this.storage.destroy();
    this.uniform.destroy();
  }
}
