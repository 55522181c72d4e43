import { cached } from '../../common/cached.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { GpuMemory } from '../../gpu/buffers/memory.js';
import { joinBindings, type Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernel } from '../../gpu/passes/kernel.js';
import type { PoseTarget } from '../../gpu/pose/pose-target.js';
import type { Dolls } from '../dolls.js';

/** What the overlay needs for one pose target. */
interface TargetRows {
  readonly bindings: Bindings;
  readonly listedPoseRows: GrowingBuffer;
  invocations: number;
}

/** Runs the kernels of shaders/ragdoll/overlay, for the ragdolls that a pose includes. */
export class Overlay {
  private readonly targets = new Map<PoseTarget, TargetRows>();

  constructor(
    private readonly memory: GpuMemory,
    private readonly dolls: Dolls,
    private readonly shared: Bindings,
  ) {}

  /** Call at the start of each pose. */
  prepare(target: PoseTarget): void {
    const rows = cached(this.targets, target, () => {
      const listedPoseRows = new GrowingBuffer(this.memory, 'listed ragdolls');
      return { bindings: { ...this.shared, listedPoseRows }, listedPoseRows, invocations: 0 };
    });
    rows.invocations = this.dolls.poses.end;
    if (!target.isReadback || rows.invocations === 0) return;
    const listed = Uint32Array.from(target.listedSlots, (slot) => (this.dolls.get(slot)?.poseRow ?? -1) + 1);
    rows.invocations = listed.some(Boolean) ? listed.length : 0;
    rows.listedPoseRows.reserve(grownCapacity(rows.listedPoseRows.buffer.size, listed.byteLength));
    this.memory.write(rows.listedPoseRows.buffer, 0, listed);
  }

  /** @param batch The bindings of one of the target's batches. */
  dispatch(commands: Commands, kernel: Kernel, target: PoseTarget, batch: Bindings): void {
    const rows = this.targets.get(target);
    if (rows?.invocations)
      commands.dispatch('ragdoll pose', kernel, rows.invocations, joinBindings(batch, rows.bindings));
  }

  release(target: PoseTarget): void {
    this.targets.get(target)?.listedPoseRows.destroy();
    this.targets.delete(target);
  }

  destroy(): void {
    for (const target of [...this.targets.keys()]) this.release(target);
  }
}
