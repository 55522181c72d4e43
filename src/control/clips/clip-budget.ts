// Refuses clips for which a crowd has no id, or no room on the GPU. That happens in the call that asks for them,
// since a pose has no caller to throw to.
import type { Clip } from '../../assets/clip.js';
import type { ClipSlots } from '../../blend-list/clip-slots.js';
import { MAX_CLIPS } from '../../blend-list/layout.js';
import { PhalanxError } from '../../common/errors.js';

/** What the GPU side says of the room that clips take. */
export interface TableSizes {
  /** For one crowd. */
  readonly maxBytes: number;
  /**
   * Throws for a clip that cannot be packed.
   *
   * @param isExact False allows a generous estimate, which is quicker.
   */
  bytesToPlay(operation: string, clip: Clip | undefined, isExact: boolean): number;
}

const NO_GPU: TableSizes = { maxBytes: Infinity, bytesToPlay: () => 0 };

export class ClipBudget {
  private sizes = NO_GPU;
  /** An upper bound of the bytes that the clips with ids take. It grows with each new clip, and is counted afresh near the limit. */
  private bytes = 0;

  constructor(private readonly slots: ClipSlots) {}

  /** Says how much room the GPU has for clips. From then on, a call that needs more is refused. */
  setSizes(sizes: TableSizes): void {
    this.sizes = sizes;
    this.bytes = Infinity;
  }

  /** Whether the estimates leave room for these clips beside the clips that have ids. If so, the room is reserved. */
  tryReserve(operation: string, clips: readonly Clip[]): boolean {
    const added = this.newcomers(clips);
    const bytes = this.bytes + this.sum(operation, added, false);
    if (this.slots.count + added.length >= MAX_CLIPS || bytes > this.sizes.maxBytes) return false;
    this.bytes = bytes;
    return true;
  }

  /** Reserves room for these clips beside those in use, measuring them all if it must, or throws. */
  check(operation: string, clips: readonly Clip[] = []): void {
    // Since the last count, clips have lost their ids and estimates have become exact.
    this.bytes = this.sum(operation, this.heldClips(), false);
    if (this.tryReserve(operation, clips)) return;
    const added = this.newcomers(clips);
    const subject = added.length === 1 ? `with clip "${added[0].name}", ` : '';
    const count = this.slots.count + added.length;
    if (count >= MAX_CLIPS) {
      throw new PhalanxError(
        'limit-exceeded',
        `${operation}: ${subject}the crowd would use ${count} clips at once, and the limit is ${MAX_CLIPS - 1}. Stop some, or split the crowd.`,
      );
    }
    const bytes = this.sum(operation, [...this.heldClips(), ...added], true);
    if (bytes > this.sizes.maxBytes) {
      throw new PhalanxError(
        'limit-exceeded',
        `${operation}: ${subject}the clips that the crowd uses at once would pass the ${this.sizes.maxBytes / 2 ** 20} MiB ` +
          'that this device binds. Stop some, split the crowd, or raise maxStorageBufferBindingSize.',
      );
    }
    this.bytes = bytes;
  }

  private newcomers(clips: readonly Clip[]): Clip[] {
    return [...new Set(clips)].filter((clip) => !this.slots.has(clip));
  }

  /** With the rest pose, as undefined. */
  private heldClips(): (Clip | undefined)[] {
    return [undefined, ...this.slots.clips.filter((clip) => clip !== undefined)];
  }

  /** Stops once it is past the limit. */
  private sum(operation: string, clips: readonly (Clip | undefined)[], isExact: boolean): number {
    let bytes = 0;
    for (const clip of clips) {
      bytes += this.sizes.bytesToPlay(operation, clip, isExact);
      if (bytes > this.sizes.maxBytes) break;
    }
    return bytes;
  }
}
