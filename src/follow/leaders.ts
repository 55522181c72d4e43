import { PhalanxError } from '../common/errors.js';
import type { Crowd } from '../crowd/crowd.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { PassRecorder } from '../gpu/pass-recorder.js';
import { Peeker } from '../gpu/readback/readback-pose.js';
import type { ModifierBuffers } from '../modifiers/stack/define-modifier.js';

/** The characters of one crowd that others follow. They are posed into a palette of their own, seen or not. */
export class Leaders {
  private readonly ids = new Set<number>();
  /** Their count, then the ids in rising order. */
  private list = new Uint32Array(1);
  private posed: { gpu: CrowdGpu; peeker: Peeker; uploads: number } | undefined;

  constructor(private readonly crowd: Crowd) {}

  /** Throws, having changed nothing, for a stale id. 0 stands for nobody. */
  add(ids: ArrayLike<number>, operation: string): void {
    const newcomers = new Set(Array.from(ids).filter((id) => id !== 0));
    for (const id of newcomers) {
      this.crowd.slotOf(id, operation);
      if (this.ids.has(id)) newcomers.delete(id);
    }
    const { most } = this;
    if (this.ids.size + newcomers.size > most) {
      throw new PhalanxError(
        'limit-exceeded',
        `${operation}: at most ${most} characters of ${this.crowd.character.name} can lead at once.`,
      );
    }
    for (const id of newcomers) this.ids.add(id);
  }

  /** The id is not checked until the next pose, since the leaders' own snapshot may be restored after this one. */
  addRestored(id: number): void {
    if (id !== 0 && this.ids.size < this.most) this.ids.add(id);
  }

  /** The shader's buffers for this pose. None while nobody leads. */
  buffers(device: GPUDevice): ModifierBuffers[] {
    const { gpu } = this.crowd.poser;
    if (gpu?.context.device !== device) return [];
    if (this.posed?.gpu !== gpu) {
      const peeker = new Peeker(gpu);
      gpu.dependants.push(peeker);
      this.posed = { gpu, peeker, uploads: -1 };
    }
    // Noted first: posing leaders that hang on their own followers comes back here.
    const isStale = this.posed.uploads !== gpu.uploads;
    this.posed.uploads = gpu.uploads;
    if (isStale) this.pose(gpu.context, this.posed.peeker);
    return this.list[0] === 0
      ? []
      : [{ leaderIds: this.list, leaderPalette: this.posed.peeker.page.records.buffer }];
  }

  private get most(): number {
    return this.crowd.poser.gpu?.slotsPerPage ?? Infinity;
  }

  // Submitted at once, and so ahead of the pose that is being recorded, but behind the rows that wait for that.
  private pose({ device, scatter }: GpuContext, peeker: Peeker): void {
    const { crowd, ids } = this;
    const hasNewcomers = ids.size !== this.list[0];
    for (const id of ids) if (!crowd.has(id)) ids.delete(id);
    if (hasNewcomers || ids.size !== this.list[0])
      this.list = Uint32Array.from([ids.size, ...Uint32Array.from(ids).sort()]);
    if (ids.size === 0) return;
    const passes = new PassRecorder(device.createCommandEncoder());
    peeker.encode(
      passes,
      this.list.subarray(1).map((id) => crowd.slot(id)),
      false,
    );
    // The rows must not share the fate of a user's buffer: see `PoseCommands`.
    if (passes.bindsUserBuffer) scatter.submit();
    scatter.submit([passes.end().finish()]);
  }
}
