import type { Skeleton } from '../../assets/skeleton.js';
import { morphEntryCount, MORPHS_PER_ENTRY } from '../clips/table-layout.js';

/**
 * Numbers a crowd's curves. On the GPU a curve is one more morph weight, so its *slot* counts on from the skeleton's morphs.
 * Every expression has a slot, which its aliases share.
 */
export class CurveSlots {
  readonly byName: Map<string, number> = new Map();
  /** One more than the last slot that is taken or left empty. */
  end: number;

  constructor(skeleton: Skeleton) {
    const { morphs, expressionRules } = skeleton;
    const first = (this.end = startOfNextEntry(morphs.length));
    for (const [name, { index }] of expressionRules) {
      this.byName.set(name, first + index);
      this.end = Math.max(this.end, first + index + 1);
    }
  }

  /**
   * Returns the curve's slot, which is new unless it has one.
   *
   * @param isAlone Three slots share one grid in a clip table, so a curve that may have large values needs all three.
   */
  add(name: string, isAlone: boolean): number {
    let slot = this.byName.get(name);
    if (slot === undefined) {
      slot = isAlone ? startOfNextEntry(this.end) : this.end;
      this.end = slot + (isAlone ? MORPHS_PER_ENTRY : 1);
      this.byName.set(name, slot);
    }
    return slot;
  }
}

function startOfNextEntry(slot: number): number {
  return morphEntryCount(slot) * MORPHS_PER_ENTRY;
}
