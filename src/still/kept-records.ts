import { cached } from '../common/cached.js';
import { grown } from '../common/grow.js';
import { HOLDER, type Holder } from '../control/time/time-holds.js';
import type { Crowd } from '../crowd/crowd.js';

const byCrowd = new WeakMap<Crowd, KeptRecords>();

/** Which characters of a crowd are still, so that their palette records can be kept from one pose to the next. */
export class KeptRecords {
  /** By slot: `HOLDER` bits. */
  private holders = new Uint8Array(0);
  /** By slot: counts the changes to a still character's pose. */
  private versions = new Uint32Array(0);

  static of(crowd: Crowd): KeptRecords {
    return cached(byCrowd, crowd, () => new KeptRecords());
  }

  /** The record is kept while anyone holds it. A despawn ends every hold. */
  keep(slot: number, holder: Holder): void {
    this.holders = grown(this.holders, slot + 1);
    this.holders[slot] |= HOLDER[holder];
  }

  release(slot: number, holder: Holder): void {
    if (slot < this.holders.length) this.holders[slot] &= ~HOLDER[holder];
  }

  /** Has the character posed again. */
  invalidate(slot: number): void {
    this.versions = grown(this.versions, slot + 1);
    this.versions[slot]++;
  }
}
