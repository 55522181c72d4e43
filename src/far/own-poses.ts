import { RowTable } from '../common/row-table.js';
import type { Crowd } from '../crowd/crowd.js';
import type { StackEntry } from '../modifiers/stack/stack.js';

/** A row of morph overrides has four weights, and then their four amounts, and so on. */
const AMOUNTS = 4;

/**
 * Which characters never share a pose: ragdolls, frozen characters, those with a morph or a curve that the game has set,
 * and those with an active modifier whose `lod` is false.
 */
export class OwnPoses {
  /** A word per slot, which is 1 for such a character. It has no rows until there is one. */
  readonly table = new RowTable(1);
  count = 0;
  /** The modifiers that act at any distance. */
  private readonly modifiers: readonly StackEntry[];
  /** The slots to check at the next update. Undefined while nothing is tracked, so a small crowd pays nothing. */
  private pending: number[] | undefined = undefined;
  /** Those whose modifier is fading out. */
  private readonly fading = new Set<number>();

  constructor(private readonly crowd: Crowd) {
    const { controller, stack } = crowd;
    this.modifiers = stack?.entries.filter(({ program }) => !program.modifier.common.lod) ?? [];
    controller.watchSlots({
      spawned: (slot) => (this.modifiers.length > 0 ? this.recheck(slot) : undefined),
      despawned: (slot) => this.set(slot, false),
    });
    controller.timeCommands.holds.onChange = (slot) => this.recheck(slot);
  }

  /** Call when a character may have gained or lost a reason that no table's changed rows tell of. */
  recheck(slot: number): void {
    // An engine that never poses must not collect slots for ever.
    if (this.pending && this.pending.push(slot) > this.crowd.controller.source.slotCount) this.pause();
  }

  /** Stops tracking changes. The next update checks everyone. */
  pause(): void {
    this.pending = undefined;
  }

  /** Call before the crowd's upload, which forgets which rows have changed. */
  update(): void {
    const { controller, poser, attachments } = this.crowd;
    const slots = this.pending ?? controller.ids.liveSlots();
    this.pending = [];
    for (const slot of slots) this.check(slot);
    for (const slot of this.fading) this.check(slot);
    this.checkChanged(poser.data.morphOverrides);
    for (const { rows } of this.modifiers) this.checkChanged(rows.table);
    if (this.modifiers.length > 0) this.checkChanged(attachments.table);
  }

  private checkChanged({ changedBelow, changedRows, changedCount }: RowTable): void {
    for (let slot = 0; slot < changedBelow; slot++) this.check(slot);
    for (let i = 0; i < changedCount; i++) this.check(changedRows[i]);
  }

  private check(slot: number): void {
    const { controller, stack } = this.crowd;
    if (this.fading.size > 0) this.fading.delete(slot);
    if (!controller.idOf(slot)) return;
    const isOwn =
      controller.timeCommands.holds.has(slot, 'freeze') ||
      stack?.ragdolls?.dolls.get(slot) !== undefined ||
      this.hasOverride(slot) ||
      this.hasActiveModifier(slot);
    this.set(slot, isOwn);
  }

  private hasOverride(slot: number): boolean {
    const { f32, stride, capacity } = this.crowd.poser.data.morphOverrides;
    for (let word = 0; slot < capacity && word < stride; word++)
      if (word & AMOUNTS && f32[slot * stride + word] !== 0) return true;
    return false;
  }

  private hasActiveModifier(slot: number): boolean {
    const { time, attachments } = this.crowd;
    for (const modifier of this.modifiers) {
      // A root modifier runs before culling and needs no pose, unless the character has a parent.
      if (modifier.program.setup.isRoot && !attachments.socketOf(slot)) continue;
      if (modifier.influenceAt(slot, Infinity) > 0) return true;
      if (modifier.influenceAt(slot, time) === 0) continue;
      this.fading.add(slot);
      return true;
    }
    return false;
  }

  private set(slot: number, isOwn: boolean): void {
    const { table } = this;
    if (isOwn === (slot < table.capacity && table.u32[slot] !== 0)) return;
    const at = table.edit(slot);
    table.u32[at] = Number(isOwn);
    this.count += isOwn ? 1 : -1;
  }
}
