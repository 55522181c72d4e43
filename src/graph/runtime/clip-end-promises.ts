import { cached } from '../../common/cached.js';

/** How a clip came to its end. 'despawned' includes the crowd's destruction. */
export type ClipEnd = 'finished' | 'interrupted' | 'despawned';

/** The pending promises of `crowd.finished`, by slot. */
export class ClipEndPromises {
  private readonly pending = new Map<number, { promise: Promise<ClipEnd>; resolve(end: ClipEnd): void }>();

  promiseFor(slot: number): Promise<ClipEnd> {
    return cached(this.pending, slot, () => {
      let resolve!: (end: ClipEnd) => void;
      const promise = new Promise<ClipEnd>((given) => (resolve = given));
      return { promise, resolve };
    }).promise;
  }

  resolve(slot: number, how: ClipEnd): void {
    if (this.pending.size === 0) return;
    this.pending.get(slot)?.resolve(how);
    this.pending.delete(slot);
  }

  resolveAll(how: ClipEnd): void {
    for (const slot of this.pending.keys()) this.resolve(slot, how);
  }
}
