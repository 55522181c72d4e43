import { cached } from '../../common/cached.js';
import type { ClipInstance, ClipResolver } from '../runtime/clip-instance.js';
import { keyBit, type PlayingClip } from '../runtime/clip-time.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { StateField } from '../runtime/state-layout.js';
import { pairKeys, reversePairs, type GroupKey, type GroupKeys, type KeyPairs } from './key-pairs.js';

export const enum HANDOVER {
  /** The number, from 1, of the clip that fires the events. 0 if none does. */
  leader = 0,
  /** The `keyBit`s of the keys ahead of that clip whose events have fired already. Negated while playing backward. */
  firedKeys = 1,
  size = 2,
}

/** A key that is further ahead than this share of its period has just been passed. */
const MAX_SHARE_AHEAD = 0.75;

/** @param suffix Tells apart the handovers of one group. */
export function handoverFields(at: number, suffix: string): StateField[] {
  return [
    { name: `eventLeader${suffix}`, at: at + HANDOVER.leader },
    { name: `firedKeys${suffix}`, at: at + HANDOVER.firedKeys },
  ];
}

/** A sync group's clock, as read for the present character. */
interface GroupClock {
  /** The offset of the group's state. */
  readonly at: number;
  readonly phase: number;
  readonly rate: number;
}

export interface SyncedClip {
  readonly request: number;
  groupKeys(instance: ClipInstance): GroupKeys;
}

/**
 * Passes the firing of events from one clip of a sync group to another, when the heaviest clip changes. The two clips
 * have the same footstep at slightly different phases, so a change between those phases would double or lose the step.
 * A key of the new clip stays silent if the old clip has fired its partner, and a key that the new clip has passed fires
 * at once if the old clip has not.
 */
export class EventHandover {
  /** Whether some clip has called `lead` in the present evaluation of the group. */
  isLed = false;
  private readonly clips: { clip: SyncedClip; keys: WeakMap<ClipInstance, GroupKeys> }[] = [];
  private readonly pairs = new WeakMap<GroupKeys, WeakMap<GroupKeys, KeyPairs>>();

  /** @param offset From the group's state to the `HANDOVER`. */
  constructor(
    private readonly clock: GroupClock,
    readonly offset: number,
  ) {}

  /** Returns the clip's number. */
  add(clip: SyncedClip): number {
    return this.clips.push({ clip, keys: new WeakMap() });
  }

  /** @param groupAt The offset of the group's state. */
  clear(state: Float64Array, groupAt: number): void {
    state[groupAt + this.offset + HANDOVER.leader] = state[groupAt + this.offset + HANDOVER.firedKeys] = 0;
  }

  /** Call for the clip that has become an event source in this evaluation. */
  lead(context: EvaluationContext, leader: number, source: PlayingClip): void {
    const { state, clips } = context;
    const at = this.clock.at + this.offset;
    this.isLed = true;
    if (this.leadIfInStep(state, clips, leader)) return;
    const direction = Math.sign(this.clock.rate);
    const old = state[at + HANDOVER.leader];
    // A snapshot may come from a graph with more clips.
    const isKnown = this.clips[old - 1] !== undefined;
    let fired = isKnown ? Math.max(state[at + HANDOVER.firedKeys] * direction, 0) : 0;
    if (fired !== 0) fired = bitsOf(this.keysAhead(this.keysOf(clips, old), fired));
    if (isKnown && old !== leader) fired = this.handOver(context, old, leader, fired, source.weight);

    const keys = this.keysOf(clips, leader);
    for (const key of this.keysAhead(keys, fired))
      context.expireIn(this.distanceTo(key, keys) / Math.abs(this.clock.rate));
    source.silentKeys = fired;
    state[at + HANDOVER.leader] = leader;
    state[at + HANDOVER.firedKeys] = fired * direction || 0;
  }

  /** Makes a clip the leader if that needs no event to be fired or silenced, and returns whether it did. */
  leadIfInStep(state: Float64Array, clips: ClipResolver, leader: number): boolean {
    const at = this.clock.at + this.offset;
    const old = state[at + HANDOVER.leader];
    if (state[at + HANDOVER.firedKeys] !== 0) return false;
    if (old === leader) return true;
    if (old !== 0 && !this.areInStep(clips, old, leader)) return false;
    state[at + HANDOVER.leader] = leader;
    return true;
  }

  private areInStep(clips: ClipResolver, old: number, leader: number): boolean {
    if (this.clips[old - 1] === undefined) return false;
    const from = this.keysOf(clips, old);
    const to = this.keysOf(clips, leader);
    const { pairs, period } = this.pairsOf(from, to, old < leader);
    for (let i = 0; i < pairs.length; i++)
      if (this.crossings(pairs[i][0], from, period) !== this.crossings(pairs[i][1], to, period)) return false;
    return true;
  }

  /** Fires the keys that the new leader has missed. Takes the old leader's `firedKeys`, and returns the new leader's. */
  private handOver(
    context: EvaluationContext,
    old: number,
    leader: number,
    firedByOld: number,
    weight: number,
  ): number {
    const [from, to] = [this.keysOf(context.clips, old), this.keysOf(context.clips, leader)];
    const { pairs, period } = this.pairsOf(from, to, old < leader);
    const missed: GroupKey[] = [];
    const fired: GroupKey[] = [];
    for (const [oldKey, key] of pairs) {
      const isNext = this.distanceTo(oldKey, from, period) < from.period;
      const hasFiredEarly = isNext && (firedByOld & keyBit(oldKey.index)) !== 0;
      const firings = this.crossings(oldKey, from, period) + Number(hasFiredEarly);
      if (firings > this.crossings(key, to, period)) fired.push(key);
      else if (firings < this.crossings(key, to, period)) missed.push(key);
    }
    const { eventKeys } = context.clips.instance(this.clips[leader - 1].clip.request);
    missed.sort((a, b) => this.distanceTo(a, to) - this.distanceTo(b, to));
    for (const { index } of missed) context.raise(eventKeys[index], weight);
    return bitsOf(fired);
  }

  /** A count that goes up by one each time that the group crosses a key in its direction of play. */
  private crossings(key: GroupKey, { tolerance }: GroupKeys, period: number): number {
    const { phase, rate } = this.clock;
    return Math.floor(((rate < 0 ? key.phase - phase : phase - key.phase) + tolerance) / period);
  }

  /** The phase from the group to its next crossing of a key. */
  private distanceTo(key: GroupKey, keys: GroupKeys, period = keys.period): number {
    const { phase, rate } = this.clock;
    return (this.crossings(key, keys, period) + 1) * period + (key.phase - phase) * Math.sign(rate);
  }

  /** The keys among `bits` that the group has not reached yet. */
  private keysAhead(keys: GroupKeys, bits: number): GroupKey[] {
    return keys.keys.filter(
      (key) => (bits & keyBit(key.index)) !== 0 && this.distanceTo(key, keys) < MAX_SHARE_AHEAD * keys.period,
    );
  }

  private keysOf(clips: ClipResolver, number: number): GroupKeys {
    const { clip, keys } = this.clips[number - 1];
    const instance = clips.instance(clip.request);
    return cached(keys, instance, () => clip.groupKeys(instance));
  }

  /** @param isRising Whether `from` has the lower number. Both ways get the same pairs, even where two pairings tie. */
  private pairsOf(from: GroupKeys, to: GroupKeys, isRising: boolean): KeyPairs {
    const known = cached(this.pairs, from, () => new WeakMap<GroupKeys, KeyPairs>());
    return cached(known, to, () => (isRising ? pairKeys(from, to) : reversePairs(pairKeys(to, from))));
  }
}

function bitsOf(keys: readonly GroupKey[]): number {
  return keys.reduce((bits, { index }) => bits | keyBit(index), 0);
}
