import type { ClipSlots } from '../../blend-list/clip-slots.js';
import { cached } from '../../common/cached.js';
import { INERTIAL, NAMED_CURVES } from '../../graph/curves.js';
import { curvePiece, MIN_FADE, type CurvePiece, type Fade } from '../../graph/nodes/fade-curve.js';
import { inertialRise } from '../../graph/nodes/inertial-fade.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { ClipInstance } from '../../graph/runtime/clip-instance.js';
import { negated } from '../../graph/runtime/easing.js';
import { TIME_EPSILON, type EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import type { ClipSet } from './clip-bank.js';

/** Past this many swaps within one fade, a character's oldest swap is cut. */
const MAX_SWAPS = 4;

/** What a set held before a swap. These clips stay on the GPU while the swap has users. */
interface Swap {
  /** By request. */
  readonly instances: readonly (ClipInstance | undefined)[];
  /** Crowd time. */
  readonly start: number;
  readonly seconds: number;
  /** Index into `CURVE_NAMES`. */
  readonly curve: number;
  users: number;
}

/**
 * Fades out the clips that have been swapped for others. Only the pose fades: each new clip's blend entry gives a share
 * of its weight to the old clip, at the same phase. States, events and root motion switch at once.
 */
export class SwapFades {
  /** By slot, the latest first. */
  private readonly swaps = new Map<number, Swap[]>();

  constructor(private readonly slots: ClipSlots) {}

  /** Returns a function to call for each character of a swap, with the set that the character is about to lose. */
  begin(start: number, { fade: seconds, curve }: Fade): (slot: number, set: ClipSet) => void {
    const bySet = new Map<ClipSet, Swap>();
    return (slot, set) => {
      if (seconds < MIN_FADE) return this.end(slot);
      const swap = cached(bySet, set, () => ({
        instances: [...set.instances],
        start,
        seconds,
        curve,
        users: 0,
      }));
      if (swap.users++ === 0)
        for (const instance of swap.instances)
          if (instance?.sampledClip) this.slots.acquire(instance.sampledClip);
      cached(this.swaps, slot, (): Swap[] => []).unshift(swap);
      this.end(slot, MAX_SWAPS);
    };
  }

  has(slot: number): boolean {
    return this.swaps.size > 0 && this.swaps.has(slot);
  }

  /** Ends all but a character's latest `kept` fades. */
  end(slot: number, kept = 0): void {
    if (this.swaps.size === 0) return;
    for (const swap of this.swaps.get(slot)?.splice(kept) ?? [])
      if (--swap.users === 0)
        for (const instance of swap.instances) if (instance) this.slots.release(instance.clipId);
    if (kept === 0) this.swaps.delete(slot);
  }

  /** Adds the old clips to the blend list, after the nodes have filled it. */
  apply(context: EvaluationContext): void {
    if (this.has(context.slot)) this.addFades(context, this.swaps.get(context.slot) as Swap[]);
  }

  private addFades(context: EvaluationContext, swaps: readonly Swap[]): void {
    const now = context.state[HEAD.evaluatedAt];
    // A fade that is over hides all earlier fades.
    const over = swaps.findIndex(({ start, seconds }) => start + seconds - now <= TIME_EPSILON);
    if (over >= 0) this.end(context.slot, over);
    const pieces = swaps.map((swap) => this.piece(swap, now));
    for (const { secondsLeft } of pieces) context.expireIn(secondsLeft);
    const { entries } = context.blendList;
    for (let entry of entries.items.slice(0, entries.count)) {
      for (const [i, { instances }] of swaps.entries()) {
        const { instance } = entry;
        const old = instance && instances[instance.request];
        // The player reuses a request's index, and a section cannot follow a clip that the GPU loops.
        if (!instance?.sampledClip || old?.name !== instance.name || (old.isSection && !instance.isSection))
          break;
        if (old.sampledClip === instance.sampledClip) continue;
        const stretch = instance.length > 0 ? old.length / instance.length : 0;
        const fading = Object.assign(entries.add(), entry);
        const { value, slope, easing } = pieces[i];
        context.scaleWeight(entry, value, slope, easing);
        context.scaleWeight(fading, 1 - value, -slope, negated(easing));
        fading.instance = old;
        fading.id = old.clipId;
        fading.time = old.start + (entry.time - instance.start) * stretch;
        fading.rate *= stretch;
        entry = fading;
      }
    }
  }

  /** The new clips' weight. An earlier swap fades on beneath a later one, so an interruption changes no velocity. */
  private piece({ start, seconds, curve }: Swap, now: number): CurvePiece {
    const progress = Math.max(now - start, 0) / seconds;
    return curve === INERTIAL
      ? inertialRise(progress, 1 / seconds)
      : curvePiece(NAMED_CURVES[curve], progress, 1 / seconds);
  }
}
