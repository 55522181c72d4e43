// When each character next needs the CPU. Until then it sleeps, and the GPU carries its pose forward.
import { MOST_RECIPE_AGE } from '../recipe/layout.js';
import { grown } from './grow.js';

/** Offsets in a slot's row of crowd times. */
export const TIMES = {
  /** The earliest of its next event and the two below. */
  busy: 0,
  /** Its plan runs out. */
  due: 1,
  /** Its recipe is about to be too old for the GPU. */
  refresh: 2,
  /** Its root motion is next applied. Minus infinity for every update. */
  tick: 3,
  size: 4,
} as const;

/** Slots in a bunch, as a power of two. */
export const BUNCH_BITS = 3;

/** From 0 up to 1, and evenly spread over any run of slots. */
export function stagger(slot: number): number {
  return (Math.imul(slot, 0x9e3779b1) >>> 8) / 2 ** 24;
}

/** Seconds. Refreshes are spread out, so that characters spawned together are not refreshed together. */
export function recipeLife(slot: number): number {
  return MOST_RECIPE_AGE * (0.4 + 0.55 * stagger(slot));
}

export class Agenda {
  times = new Float64Array(0);
  /**
   * By slot: the earlier of `busy` and `tick`; or for one that ticks in every update, minus `busy`.
   * They lie apart, so that looking through the crowd reads little.
   */
  wakes = new Float64Array(0);
  /** By bunch: no later than the earliest of its wakes. */
  bunchWakes = new Float64Array(0);

  /** Makes room for a slot, with nothing to wake for. */
  clear(slot: number): void {
    const bunches = (slot >> BUNCH_BITS) + 1;
    this.times = grown(this.times, (slot + 1) * TIMES.size);
    this.wakes = grown(this.wakes, slot + 1);
    this.bunchWakes = grown(this.bunchWakes, bunches);
    for (let i = 0; i < TIMES.size; i++) this.times[slot * TIMES.size + i] = Infinity;
    this.wakes[slot] = Infinity;
  }

  /** Call after changing a slot's times. */
  update(slot: number): void {
    const at = slot * TIMES.size;
    const busy = this.times[at + TIMES.busy];
    const tick = this.times[at + TIMES.tick];
    const wake = tick < 0 ? -Math.max(busy, 0) : Math.min(busy, tick);
    this.wakes[slot] = wake;
    if (wake < this.bunchWakes[slot >> BUNCH_BITS]) this.bunchWakes[slot >> BUNCH_BITS] = wake;
  }
}
