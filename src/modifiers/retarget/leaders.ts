import { PhalanxError } from '../../common/errors.js';
import type { Crowd } from '../../crowd/crowd.js';
import type { Leaders } from '../stack/define-modifier.js';

/** The characters of one crowd that the characters of another crowd follow. */
export class LeaderList implements Leaders {
  /** The shader's `leaderIds`: their count, then the ids in rising order. Replaced when it changes. */
  sortedIds = new Uint32Array(1);
  private readonly ids = new Set<number>();

  constructor(readonly crowd: Crowd) {}

  /** Throws, having changed nothing, for a stale id. 0 stands for nobody. */
  add(ids: ArrayLike<number>, operation: string): void {
    const added = new Set(Array.from(ids).filter((id) => id !== 0));
    for (const id of added) {
      this.crowd.controller.slotOf(id, operation);
      if (this.ids.has(id)) added.delete(id);
    }
    const { maxCount } = this;
    if (this.ids.size + added.size > maxCount) {
      throw new PhalanxError(
        'limit-exceeded',
        `${operation}: at most ${maxCount} characters of ${this.crowd.character.name} can lead at once.`,
      );
    }
    for (const id of added) this.ids.add(id);
  }

  /** The id is not checked until the next pose, since the leaders' own snapshot may be restored after this one. */
  addRestored(id: number): void {
    if (id !== 0 && this.ids.size < this.maxCount) this.ids.add(id);
  }

  updateSlots(): Uint32Array {
    const { crowd, ids } = this;
    const hasAdded = ids.size !== this.sortedIds[0];
    for (const id of ids) if (!crowd.has(id)) ids.delete(id);
    if (hasAdded || ids.size !== this.sortedIds[0])
      this.sortedIds = Uint32Array.from([ids.size, ...Uint32Array.from(ids).sort()]);
    return this.sortedIds.subarray(1).map((id) => crowd.slot(id));
  }

  /** The leaders' records must fit one palette page. */
  private get maxCount(): number {
    return this.crowd.poser.gpu?.slotsPerPage ?? Infinity;
  }
}
