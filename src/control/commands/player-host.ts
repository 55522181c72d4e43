import { cached } from '../../common/cached.js';
import type { PlayerHost } from '../../graph/nodes/player-node.js';

/** How a clip came to its end. 'despawned' includes the crowd's destruction. */
export type ClipEnd = 'finished' | 'interrupted' | 'despawned';

/** Matches every clip in `setFade`. */
export const ANY_CLIP = '*';

/** What the player node asks of its crowd: the default fades, and the promises of `crowd.finished`. */
export class CrowdPlayerHost implements PlayerHost {
  /** Seconds: by the clip that is left, then by the clip that is started. */
  private readonly fades = new Map<string, Map<string, number>>();
  /** By slot. */
  private readonly promises = new Map<
    number,
    { promise: Promise<ClipEnd>; resolve: (end: ClipEnd) => void }
  >();

  setFade(from: string, to: string, seconds: number): void {
    cached(this.fades, from, () => new Map<string, number>()).set(to, seconds);
  }

  defaultFade(from: string, to: string): number {
    const [own, any] = [this.fades.get(from), this.fades.get(ANY_CLIP)];
    return own?.get(to) ?? any?.get(to) ?? own?.get(ANY_CLIP) ?? any?.get(ANY_CLIP) ?? 0;
  }

  whenClipEnds(slot: number): Promise<ClipEnd> {
    return cached(this.promises, slot, () => {
      let resolve!: (end: ClipEnd) => void;
      const promise = new Promise<ClipEnd>((given) => (resolve = given));
      return { promise, resolve };
    }).promise;
  }

  clipEnded(slot: number, how: ClipEnd): void {
    if (this.promises.size === 0) return;
    this.promises.get(slot)?.resolve(how);
    this.promises.delete(slot);
  }

  endAll(): void {
    for (const slot of this.promises.keys()) this.clipEnded(slot, 'despawned');
  }
}
