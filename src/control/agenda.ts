// When each character next needs the CPU. Until then it sleeps, and the GPU carries its pose forward.
import { MAX_BLEND_LIST_AGE } from '../blend-list/layout.js';
import { grown } from './grow.js';
import { HEAD } from './record-layout.js';

/** Slots in a bunch, as a power of two. */
const BUNCH_BITS = 6;

/** From 0 up to 1, and evenly spread over any run of slots. */
export function stagger(slot: number): number {
  return (Math.imul(slot, 0x9e3779b1) >>> 8) / 2 ** 24;
}

/** Seconds. Refreshes are spread out, so that characters spawned together are not refreshed together. */
export function blendListLife(slot: number): number {
  return MAX_BLEND_LIST_AGE * (0.4 + 0.55 * stagger(slot));
}

/**
 * The crowd time at which a character must be planned again: its plan runs out, or its blend list is due a refresh.
 *
 * @param head Where its head lies in `record`.
 */
export function replanTime(slot: number, record: Float64Array, head: number): number {
  return record[head + HEAD.plannedAt] + Math.min(record[head + HEAD.span], blendListLife(slot));
}

/** A crowd time for each slot, and a quick way to list those whose time has come. */
export class Alarms {
  /** Call `note` after making one earlier. */
  times = new Float64Array(0);
  /** Input of `list` and `isDue`: a crowd time. */
  horizon = 0.5;
  /** Output of `list`: slots, in order. */
  due = new Int32Array(0);
  /** By bunch: no later than the earliest of its times. */
  private earliest = new Float64Array(0);

  /** Makes room for a slot, with nothing to wake for. */
  clear(slot: number): void {
    this.times = grown(this.times, slot + 1);
    this.earliest = grown(this.earliest, (slot >> BUNCH_BITS) + 1);
    this.times[slot] = Infinity;
  }

  note(slot: number): void {
    const { times, earliest } = this;
    if (times[slot] < earliest[slot >> BUNCH_BITS]) earliest[slot >> BUNCH_BITS] = times[slot];
  }

  isDue(slot: number): boolean {
    return this.earliest[slot >> BUNCH_BITS] <= this.horizon && this.times[slot] <= this.horizon;
  }

  /** Returns how many it listed. */
  list(slotCount: number): number {
    const { times, earliest, horizon } = this;
    const due = (this.due = grown(this.due, slotCount));
    let count = 0;
    for (let first = 0; first < slotCount; first += 1 << BUNCH_BITS) {
      if (earliest[first >> BUNCH_BITS] > horizon) continue;
      const end = Math.min(first + (1 << BUNCH_BITS), slotCount);
      const before = count;
      for (let slot = first; slot < end; slot++) {
        due[count] = slot;
        count += +(times[slot] <= horizon);
      }
      // A bunch in which some wake is likely to be as busy next time, so only a quiet one is worth measuring.
      if (count > before) continue;
      let least = Infinity;
      for (let slot = first; slot < end; slot++) if (times[slot] < least) least = times[slot];
      earliest[first >> BUNCH_BITS] = least;
    }
    return count;
  }
}

export class Agenda {
  /** The earliest of: its next event, the end of its plan, and when its blend list would be too old for the GPU. */
  readonly busy = new Alarms();
  /** When its root motion is next applied. Minus infinity for every update. */
  readonly ticks = new Alarms();

  clear(slot: number): void {
    this.busy.clear(slot);
    this.ticks.clear(slot);
  }
}
