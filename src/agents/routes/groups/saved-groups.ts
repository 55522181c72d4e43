import { cached } from '../../../common/cached.js';
import type { SavedValue } from '../../../common/saved-values.js';
import { createOrder } from '../../agent-table.js';
import { FLAG, ORDER } from '../../layout.js';
import type { Members } from '../../members.js';
import { ROUTE } from '../route-word.js';
import { MAX_SPACING, MIN_SPACING } from './spots.js';

/** What a snapshot holds of `moveAsGroup`, besides each agent's own order. */
export class SavedGroups {
  /** The restored agents that have no spot yet, by their group's goal, yaw and spacing. */
  private readonly waiting = new Map<string, { readonly slots: number[]; readonly spacing: number }>();
  private readonly order = createOrder(ORDER.move);

  constructor(private readonly members: Members) {}

  value(): Omit<SavedValue, 'kind'> {
    const { table, groupOrders } = this.members;
    return {
      name: 'group',
      fields: ['awaitedSpacing', 'isShort'],
      read(slot, out, at) {
        out[at] = groupOrders.awaitedSpacing(slot);
        out[at + 1] = Number((table.route(slot) & ROUTE.isGroupShort) !== 0);
        return out[at] + out[at + 1] > 0;
      },
      write: (slot, [awaitedSpacing, isShort]) => {
        if (table.get(slot, FLAG.order) !== ORDER.move) return;
        if (isShort) table.setRoute(slot, table.route(slot) | ROUTE.isGroupShort);
        if (awaitedSpacing <= 0) return;
        const spacing = Math.min(Math.max(awaitedSpacing, MIN_SPACING), MAX_SPACING);
        const { x, y, z, yaw } = table.readOrder(slot, this.order);
        cached(this.waiting, [x, y, z, yaw, spacing].join(), () => ({ slots: [], spacing })).slots.push(slot);
      },
    };
  }

  /** Call once all values are written. Orders the groups again that had not been given their spots. */
  restored(): void {
    const { table, groupOrders } = this.members;
    for (const { slots, spacing } of this.waiting.values())
      groupOrders.give(Uint32Array.from(slots), table.readOrder(slots[0], createOrder(ORDER.move)), spacing);
    this.waiting.clear();
  }
}
