// Fades from clips that have been swapped out. Only the pose fades: each new clip's sample gives a share of its
// weight to the old clip, at the same phase. So states, events and root motion know nothing of it.
import type { ClipSlots } from '../../blend-list/clip-slots.js';
import { HEAD } from '../record-layout.js';
import { SHORTEST_FADE } from '../nodes/fader.js';
import { INSTANT, type Walk } from '../walk.js';
import { cached } from '../../common/cached.js';
import type { ClipSet } from './clip-bank.js';
import type { Take } from './take.js';

/** Past this many swaps within one fade, a character's oldest is cut. */
const MAX_SWAPS = 4;

/** What a set held before a swap. Its clips stay on the GPU while it has users. */
interface Swap {
  /** By request. */
  readonly takes: readonly (Take | undefined)[];
  /** Crowd time. */
  readonly start: number;
  readonly seconds: number;
  users: number;
}

export class SwapFades {
  /** By slot, the latest first. */
  private readonly swaps = new Map<number, Swap[]>();

  constructor(private readonly slots: ClipSlots) {}

  /** Returns a function to call for each character of a swap, with the set that it is about to lose. */
  begin(start: number, seconds: number): (slot: number, set: ClipSet) => void {
    const bySet = new Map<ClipSet, Swap>();
    return (slot, set) => {
      if (seconds < SHORTEST_FADE) return this.end(slot);
      const swap = cached(bySet, set, () => ({ takes: [...set.takes], start, seconds, users: 0 }));
      if (swap.users++ === 0) for (const take of swap.takes) if (take?.posed) this.slots.acquire(take.posed);
      cached(this.swaps, slot, (): Swap[] => []).unshift(swap);
      this.end(slot, MAX_SWAPS);
    };
  }

  /** Ends all but a character's latest `kept` fades. */
  end(slot: number, kept = 0): void {
    if (this.swaps.size === 0) return;
    for (const swap of this.swaps.get(slot)?.splice(kept) ?? [])
      if (--swap.users === 0) for (const take of swap.takes) if (take) this.slots.release(take.clipId);
    if (kept === 0) this.swaps.delete(slot);
  }

  /** Adds the old clips to the steps that a walk has left. */
  play(walk: Walk): void {
    const swaps = this.swaps.size > 0 ? this.swaps.get(walk.slot) : undefined;
    if (swaps === undefined) return;
    const now = walk.state[HEAD.plannedAt];
    // A fade that is over hides all those before it.
    const over = swaps.findIndex(({ start, seconds }) => start + seconds - now <= INSTANT);
    if (over >= 0) this.end(walk.slot, over);
    for (const { start, seconds } of swaps) walk.dueIn(start + seconds - now);
    const { steps, count } = walk.steps;
    for (let i = 0; i < count; i++) {
      let step = steps[i];
      for (const { takes, start, seconds } of swaps) {
        const { take, weight, slope } = step;
        const old = take && takes[take.request];
        // The player uses a request's number again, and a section cannot follow a clip that the GPU loops.
        if (!take?.posed || old?.name !== take.name || (old.isSection && !take.isSection)) break;
        if (old.posed === take.posed) continue;
        const progress = Math.max(now - start, 0) / seconds;
        const stretch = take.length > 0 ? old.length / take.length : 0;
        walk.share(weight, slope, progress, 1 / seconds);
        const fading = Object.assign(walk.steps.add(), step);
        fading.take = old;
        fading.id = old.clipId;
        fading.time = old.start + (step.time - take.start) * stretch;
        fading.rate *= stretch;
        fading.weight -= step.weight = walk.weight;
        fading.slope -= step.slope = walk.slope;
        step = fading;
      }
    }
  }
}
