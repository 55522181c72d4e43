// Ragdolls in snapshots. Their transforms are the crowd's, so this adds their states, poses and pending hits. The names
// of the values, of their fields and of `STATES` are stored.
import { clamp } from '../common/clamp.js';
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import type { Doll } from './doll.js';
import type { Dolls } from './dolls.js';
import { readBoundedVector, savedHits } from './saved-hits.js';
import { savedPose } from './saved-pose.js';

/**
 * starting       It was hit, but no update has taken it from its animation yet.
 * falling        The CPU does not know where it will come to rest.
 * justAsleep     The listeners have yet to hear that it is asleep.
 */
const STATES = ['starting', 'falling', 'justAsleep', 'asleep'] as const;
type State = (typeof STATES)[number];

export class SavedRagdolls implements SavedValues {
  /**
   * For the other things that a ragdoll can be doing. Each gives values of its own, which are restored after the poses and
   * the falls, and before the hits. Their characters have been forgotten by then, so `write` begins with `dolls.add`.
   */
  readonly parts: (() => readonly SavedValue[])[] = [];
  /** The restored characters whose poses had a place in this crowd. */
  private readonly posed = new Set<number>();
  private readonly justAsleep: number[] = [];

  constructor(private readonly dolls: Dolls) {}

  isInUse(): boolean {
    return this.dolls.bySlot.size > 0;
  }

  values(): SavedValue[] {
    const { dolls } = this;
    return [
      savedPose(dolls, (slot) => this.posed.add(slot)),
      this.stateValue(),
      ...this.parts.flatMap((values) => values()),
      ...savedHits(dolls),
    ];
  }

  clear(slot: number): void {
    this.dolls.forget(slot);
  }

  restored(slots: Uint32Array): void {
    const { events } = this.dolls;
    events.drop(slots);
    for (const slot of this.justAsleep.splice(0)) events.add('asleep', slot);
    this.posed.clear();
  }

  version1Table(): undefined {
    return undefined;
  }

  private stateValue(): SavedValue {
    const { dolls } = this;
    const { transforms, crowd } = dolls;
    const unannounced = dolls.events.waitingIds('asleep');
    const stateOf = ({ slot, isPoseFinal }: Doll): State => {
      if (!transforms.fallen.has(slot)) return 'starting';
      if (!isPoseFinal) return 'falling';
      return unannounced.has(crowd.controller.idOf(slot)) ? 'justAsleep' : 'asleep';
    };
    return {
      kind: 'modifier',
      name: 'ragdoll',
      fields: ['state', 'strength', 'velocityX', 'velocityY', 'velocityZ'],
      choices: STATES,
      read(slot, out, at) {
        const doll = dolls.get(slot);
        if (!doll?.isDown) return false;
        const state = stateOf(doll);
        out[at] = STATES.indexOf(state);
        out[at + 1] = doll.strength;
        out.set(state === 'falling' ? transforms.velocityOf(slot) : [0, 0, 0], at + 2);
        return true;
      },
      write: (slot, numbers) =>
        this.restoreState(slot, STATES[numbers[0]], clamp(numbers[1], 0, 1), readBoundedVector(numbers, 2)),
    };
  }

  private restoreState(slot: number, state: State, strength: number, velocity: number[]): void {
    const { dolls } = this;
    if (!dolls.hasRoomFor(slot)) return;
    if (state === 'starting') return dolls.fall(slot, strength, []);
    // One whose pose is of other bodies falls again where it lay.
    if (state === 'falling' || !this.posed.has(slot))
      return dolls.resume(dolls.add(slot), strength, velocity);
    dolls.resume(dolls.add(slot), 0, undefined);
    if (state === 'justAsleep') this.justAsleep.push(slot);
  }
}
