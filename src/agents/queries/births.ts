import { cached } from '../../common/cached.js';
import { RowTable } from '../../common/row-table.js';
import type { Members } from '../members.js';

/**
 * Tells a character from an earlier one in its slot. The GPU knows members only by slot, so what it remembers or reports
 * of them carries their births. A character that is spawned or restored gets a higher birth than any that was read before.
 */
export class Births {
  /** Of the characters that come from now on. */
  private next = 1;
  /** A word per slot. Births start as 0, and are not written until the first `read`. */
  private readonly tables = new WeakMap<Members, RowTable>();

  spawned(members: Members, slot: number): void {
    if (this.next === 1) return;
    const table = this.tableOf(members);
    const at = table.edit(slot);
    table.u32[at] = this.next;
  }

  /** Returns a birth that nobody's is above now, and that of every later character will be. */
  read(): number {
    return this.next++;
  }

  of(members: Members, slot: number): number {
    return this.tables.get(members)?.u32[slot] ?? 0;
  }

  tableOf(members: Members): RowTable {
    return cached(this.tables, members, () => new RowTable(1));
  }
}
