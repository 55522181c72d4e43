import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { Commands } from '../gpu/passes/commands.js';
import { poseMemory } from './pose-memory.js';

/** The room beyond the demand, for a camera that moves while a readback is on its way. */
const HEADROOM = 1.25;

/**
 * Sizes the palette of a crowd that shares poses by how many characters want one of their own. Only the GPU knows that,
 * and no frame waits for it. While the palette is too small, the smallest characters that may share a pose do so.
 */
export class PaletteDemand {
  private wanted = 0;
  /** Changes only when the demand passes it, or falls to less than half of it. */
  private room = 0;
  private isReading = false;

  constructor(private readonly gpu: CrowdGpu) {}

  /**
   * The palette slots for one pose.
   *
   * @param unsharedCount No more characters than this may not share. All of them get room, so that none vanishes.
   */
  slotCount(maxPosed: number, unsharedCount: number): number {
    const { wanted, room } = this;
    if (wanted > room || wanted * 2 < room) this.room = Math.ceil(wanted * HEADROOM);
    const initial = Math.ceil(poseMemory(this.gpu).ownBytes / (this.gpu.data.layout.recordStride * 16));
    return Math.min(Math.max(this.room, initial, unsharedCount), maxPosed);
  }

  /** Fetches the demand once `commands` is submitted. If the user submits it, that is the demand of an earlier pose. */
  read(commands: Commands): void {
    if (!this.isReading) commands.afterSubmit.push(() => this.fetch());
  }

  private fetch(): void {
    const { context, culler } = this.gpu;
    const commands = new Commands(context);
    this.isReading = true;
    context.channel
      .read(commands, culler.counters.buffer, 4, culler.counters.offset)
      .then(
        (bytes) => ([this.wanted] = new Uint32Array(bytes)),
        // The device was lost, and this object with it.
        () => undefined,
      )
      .finally(() => (this.isReading = false));
    commands.submit();
  }
}
