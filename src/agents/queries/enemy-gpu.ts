import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import type { GroupGpu } from '../gpu/group-gpu.js';
import type { Enemies } from './enemies.js';
import { EnemyReader } from './enemy-reader.js';
import { EnemyTracker } from './enemy-tracker.js';
import type { EnemyKernelName } from './kernels.js';

/** The reader's memory is freed after this many fixed steps without a read. */
const MAX_IDLE_STEPS = 120;

/** Makes the two parts that find enemies on one device when they are needed, and frees them when they are not. */
export class EnemyGpu {
  tracker: EnemyTracker | undefined = undefined;
  private lastReader: EnemyReader | undefined = undefined;

  /** @param shared Has `places` and `bodies`. */
  constructor(
    private readonly enemies: Enemies,
    private readonly context: GpuContext,
    private readonly kernels: Kernels<EnemyKernelName>,
    private readonly shared: Bindings,
  ) {}

  get reader(): EnemyReader {
    return (this.lastReader ??= new EnemyReader(this.context, this.kernels));
  }

  /** Call before an update's first step, once the groups have their places. */
  beginUpdate(groups: readonly GroupGpu[], stepCount: number): void {
    if (this.lastReader && (this.lastReader.idleSteps += stepCount) > MAX_IDLE_STEPS) {
      this.lastReader.destroy();
      this.lastReader = undefined;
    }
    if (this.enemies.areNeeded()) {
      this.tracker ??= new EnemyTracker(this.enemies, this.context, this.kernels, this.shared);
      this.tracker.beginUpdate(groups);
    } else {
      this.tracker?.destroy();
      this.tracker = undefined;
    }
  }

  destroy(): void {
    this.tracker?.destroy();
    this.lastReader?.destroy();
  }
}
