import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { Commands } from '../gpu/passes/commands.js';
import { poseMemory } from './pose-memory.js';
import { lastSlotCount, shrinkPalette } from './shrink-palette.js';

/** The room beyond the demand, for a camera that moves while a readback is on its way. */
const HEADROOM = 1.25;
/** Readings in a row that must be low before room is given up. A camera that glances away then finds it still there. */
export const PATIENCE = 30;
/** The palette's memory is freed once it is this many times what a pose uses. */
const MAX_SLACK = 1.5;

/**
 * Sizes the palette of a crowd that shares poses by how many characters want one of their own. Only the GPU knows that,
 * and no frame waits for it. While the palette is too small, the smallest characters that may share a pose do so.
 */
export class PaletteDemand {
  /** Changes only when the demand passes it, or stays at less than half of it. Undefined until the first reading. */
  private room: number | undefined = undefined;
  /** Until then: the slots of the pose before sharing began, so that nobody near loses a pose of their own. */
  private inherited: number | undefined = undefined;
  private lowReadings = 0;
  /** Until memory may be freed. */
  private readingsToWait = 0;
  /** Buffers are replaced only in the first pose after a reading, since two poses of one frame must have the same. */
  private mayShrink = false;
  /** Those that the last pose counted into. Undefined if it did not share. */
  private lastCounters: GPUBuffer | undefined = undefined;
  private isReading = false;

  constructor(private readonly gpu: CrowdGpu) {}

  /**
   * Call for each pose that shares. Returns its palette slots, without the pinned ones.
   *
   * @param unsharedCount No more characters than this may not share. All of them get room, so that none vanishes.
   */
  prepare(maxPosed: number, unsharedCount: number): number {
    const { gpu } = this;
    const { target, data, pinned } = gpu;
    const lastCount = lastSlotCount(target);
    const pinCount = pinned?.pinCount ?? 0;
    const room = this.room ?? (this.inherited ??= lastCount);
    const least = Math.ceil(poseMemory(gpu).ownBytes / (data.layout.recordStride * 16));
    const count = Math.min(Math.max(room, least, unsharedCount - pinCount), maxPosed);
    const isOversized = target.capacity > Math.max(lastCount, count + pinCount) * MAX_SLACK;
    if (this.mayShrink && lastCount > 0 && isOversized) shrinkPalette(gpu);
    this.mayShrink = false;
    return count;
  }

  /** Call for each pose without views. A program may pose with and without them in turn, so the memory stays a while. */
  skipPose(): void {
    if (this.room !== undefined) this.readingsToWait = PATIENCE;
    this.mayShrink = false;
    this.lastCounters = undefined;
  }

  /** Fetches the demand once `commands` is submitted. If the user submits it, that is the demand of the pose before. */
  read(commands: Commands): void {
    const { buffer } = this.gpu.culler.counters;
    const hasDemand = !commands.isSubmittedByUser || buffer === this.lastCounters;
    this.lastCounters = buffer;
    if (hasDemand && !this.isReading) commands.afterSubmit.push(() => this.fetch());
  }

  private fetch(): void {
    const { context, culler } = this.gpu;
    const commands = new Commands(context);
    this.isReading = true;
    context.channel
      .read(commands, culler.counters.buffer, 4, culler.counters.offset)
      .then(
        (bytes) => this.follow(new Uint32Array(bytes)[0]),
        // The device was lost, and this object with it.
        () => undefined,
      )
      .finally(() => (this.isReading = false));
    commands.submit();
  }

  private follow(wanted: number): void {
    const { room = -1 } = this;
    this.lowReadings = wanted * 2 < room ? this.lowReadings + 1 : 0;
    if (wanted > room || this.lowReadings >= PATIENCE) {
      this.room = Math.ceil(wanted * HEADROOM);
      this.lowReadings = 0;
    }
    this.mayShrink = --this.readingsToWait <= 0;
  }
}
