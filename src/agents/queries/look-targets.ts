import lookWgsl from '../../../shaders/agents/queries/look.wgsl?raw';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { GroupGpu } from '../gpu/group-gpu.js';
import { NO_TARGET } from './layout.js';
import type { Look } from './look.js';

const TARGET_BYTES = 12;

/** The buffer through which the GPU gives a modifier each character's enemy as its target. */
export class LookTargets {
  private readonly bindings: { readonly look: UniformBlock; readonly lookTargets: GrowingBuffer };
  private capacity = 0;

  constructor(
    private readonly context: GpuContext,
    private readonly look: Look,
  ) {
    this.bindings = {
      look: context.uniforms.create(lookWgsl, 'Look').set(look.values),
      lookTargets: new GrowingBuffer(context.memory, 'look targets'),
    };
  }

  encode(commands: Commands, group: GroupGpu): void {
    if (group.slotCount > this.capacity) this.grow(group.slotCount);
    group.dispatch(commands, 'look', undefined, this.bindings);
  }

  destroy(): void {
    const { modifier, members } = this.look;
    const { look, lookTargets } = this.bindings;
    // The game may have given the modifier a buffer of its own since.
    if (!members.crowd.poser.isDestroyed && modifier.targetBuffer === lookTargets.buffer)
      modifier.setTargetBuffer(null);
    look.destroy();
    lookTargets.destroy();
  }

  private grow(slotCount: number): void {
    const { lookTargets } = this.bindings;
    this.capacity = grownCapacity(this.capacity, slotCount);
    lookTargets.reserve(this.capacity * TARGET_BYTES);
    const { buffer } = lookTargets;
    // A character can be spawned and posed before its first step.
    this.context.memory.write(buffer, 0, new Uint32Array(buffer.size / 4).fill(NO_TARGET));
    this.look.modifier.setTargetBuffer(buffer, { stride: TARGET_BYTES });
  }
}
