import type { Ids } from '../common/ids.js';
import type { RowTable } from '../common/row-table.js';
import type { CrowdController } from '../control/crowd-controller.js';
import { planStack } from '../gpu/stack/stack-stage.js';
import type { StagePlan } from '../gpu/stage.js';
import type { LoadedModifier } from '../modifiers/stack/define-modifier.js';
import { ModifierHandle } from '../modifiers/stack/modifier-handle.js';
import { Stack, type StackEntry } from '../modifiers/stack/stack.js';

export type { ModifierHandle };

/** A crowd's modifier stack on the CPU: checked against the skeleton, with its per-character inputs. */
export class CrowdModifiers {
  /** @internal */
  readonly plan: StagePlan;
  /**
   * @internal Each modifier's inputs, for snapshots. A zero row is a new character's. A table may have fewer rows
   * than there are slots, and its stride grows up to `mostWords`. Fades are stamped with the crowd's time.
   */
  readonly tables: readonly { readonly name: string; readonly table: RowTable; readonly mostWords: number }[];
  readonly handles: ReadonlyMap<string, ModifierHandle>;
  private readonly entries: readonly StackEntry[];

  constructor(crowd: CrowdController, modifiers: readonly LoadedModifier[]) {
    const stack = new Stack(modifiers, crowd.character);
    const entries = (this.entries = stack.entries);
    const host = {
      time: () => crowd.source.time,
      slots(ids: Ids, operation: string): ArrayLike<number> {
        const count = crowd.core.select(ids, operation);
        return count === 1 ? [crowd.core.selected[0]] : crowd.core.selected.subarray(0, count);
      },
    };
    this.plan = planStack(stack);
    this.handles = new Map(
      entries.map((entry) => [entry.program.modifier.name, new ModifierHandle(entry, host)]),
    );
    this.tables = entries.map(({ program, rows, rowWords }) => ({
      name: program.modifier.name,
      table: rows.table,
      mostWords: rowWords,
    }));
    crowd.slotListeners.push({
      spawned: () => undefined,
      despawned: (slot) => entries.forEach(({ rows }) => rows.clear(slot)),
    });
  }

  /** A snapshot writes inputs without going through `set`, so this tells the modifiers that need to know. */
  noteRestored(firstSlot: number, endSlot: number): void {
    for (const { program, rows, firstInput, rowWords } of this.entries) {
      if (!program.setup.noteRestored) continue;
      const inputs = new Uint32Array(rowWords - firstInput);
      for (let slot = firstSlot; slot < endSlot; slot++)
        program.setup.noteRestored(rows.read(slot, firstInput, inputs));
    }
  }
}
