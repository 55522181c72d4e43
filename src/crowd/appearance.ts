import type { Character } from '../assets/character.js';
import { hiddenParts, MAX_HIDABLE_PARTS, partNames } from '../assets/mesh.js';
import { checkBoolean, checkNumber, checkNumbers } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { RowTable } from '../common/row-table.js';
import { floatValue, type SavedValue, type SavedValues } from '../common/saved-values.js';
import { unknownName } from '../common/suggest.js';
import { APPEARANCE } from '../gpu/buffers/appearance-rows.js';
import type { MorphOverrides } from './morph-overrides.js';

/** A float holds 24 bits exactly. */
const PARTS_PER_WORD = 24;

/** What src/wardrobe adds to a crowd's appearances. */
export interface OutfitPart {
  /** Whether a character's outfit leaves a part out. `setPartVisible` may have overruled it. */
  hides(slot: number, part: number): boolean;
  clear(slot: number): void;
  savedValues(): SavedValue[];
}

/** Each character's tint, user data, hidden parts and morph overrides. It takes no memory until it is used. */
export class Appearance implements SavedValues {
  readonly table = new RowTable(APPEARANCE.outfit);
  readonly morphOverrides: RowTable;
  outfits: OutfitPart | undefined = undefined;
  /** For each part that can be hidden, the rows that hide it. An empty slot's row hides nothing. */
  readonly hiddenCounts: number[];
  /** Version 1 of the snapshots writes whole rows, which `hiddenCounts` does not see. */
  private tookWholeRows = false;
  private saved: readonly SavedValue[] | undefined;
  private readonly parts: string[];
  private readonly hiddenAtSpawn: number[];

  /** @param morphs Undefined for a character without morphs or curves. */
  constructor(
    private readonly character: Character,
    readonly morphs: MorphOverrides | undefined,
  ) {
    this.parts = partNames(character.meshes);
    this.hiddenCounts = this.parts.slice(0, MAX_HIDABLE_PARTS).map(() => 0);
    this.hiddenAtSpawn = hiddenParts(character.meshes);
    this.morphOverrides = morphs?.outputs ?? new RowTable(0);
  }

  isInUse(): boolean {
    return this.table.capacity > 0 || this.morphOverrides.capacity > 0;
  }

  values(): readonly SavedValue[] {
    const vector = (name: string, fields: string, at: number, bias = 0): SavedValue =>
      floatValue(
        'appearance',
        name,
        this.table,
        Object.fromEntries([...fields].map((field, i) => [field, at + i])),
        bias,
      );
    return (this.saved ??= [
      vector('tint', 'rgba', APPEARANCE.tintLessOne, 1),
      vector('userData', 'xyzw', APPEARANCE.userData),
      // Restoring an item shows and hides parts, so the parts' own values come after.
      ...(this.outfits?.savedValues() ?? []),
      ...this.hiddenCounts.map((_, part) => this.savedPart(part)),
      ...(this.morphs?.savedValues() ?? []),
    ]);
  }

  version1Table(name: string): ReturnType<SavedValues['version1Table']> {
    const table =
      name === '(appearance)' ? this.table : name === '(morphs)' ? this.morphOverrides : undefined;
    this.tookWholeRows = true;
    return table && { table, maxWords: table.stride };
  }

  restored(): void {
    if (!this.tookWholeRows) return;
    this.tookWholeRows = false;
    this.hiddenCounts.fill(0);
    for (let slot = 0; slot < this.table.capacity; slot++) this.countHidden(slot, 1);
  }

  spawned(slot: number): void {
    for (const part of this.hiddenAtSpawn) this.writePart(slot, part, false);
  }

  despawned(slot: number): void {
    this.countHidden(slot, -1);
    for (const table of [this.table, this.morphOverrides, this.morphs?.inputs]) {
      if (table && slot < table.capacity) table.u32.fill(0, table.edit(slot), (slot + 1) * table.stride);
    }
    this.outfits?.clear(slot);
  }

  clear(slot: number): void {
    this.despawned(slot);
    this.spawned(slot);
  }

  setTint(slots: Uint32Array, colors: ArrayLike<number>): void {
    const width = colors?.length === 4 || (colors?.length === slots.length * 4 && slots.length > 0) ? 4 : 3;
    const stride = valueStride('setTint', 'the colour', colors, width, slots.length);
    slots.forEach((slot, index) => {
      const at = this.table.edit(slot) + APPEARANCE.tintLessOne;
      for (let i = 0; i < 4; i++) this.table.f32[at + i] = i < width ? colors[index * stride + i] - 1 : 0;
    });
  }

  setUserData(slots: Uint32Array, values: ArrayLike<number>): void {
    const stride = valueStride('setUserData', 'the data', values, 4, slots.length);
    slots.forEach((slot, index) => {
      const at = this.table.edit(slot) + APPEARANCE.userData;
      for (let i = 0; i < 4; i++) this.table.f32[at + i] = values[index * stride + i];
    });
  }

  setPartVisible(slots: Uint32Array, name: string, visible: boolean): void {
    const part = this.parts.indexOf(name);
    if (part < 0) throw unknownName('setPartVisible', 'part', name, this.character.name, this.parts);
    checkBoolean('setPartVisible', 'visible', visible);
    if (part >= MAX_HIDABLE_PARTS) {
      throw new PhalanxError(
        'limit-exceeded',
        `setPartVisible: "${name}" is part ${part}, and only the first ${MAX_HIDABLE_PARTS} can be hidden.`,
      );
    }
    for (const slot of slots) this.writePart(slot, part, visible);
  }

  writePart(slot: number, part: number, visible: boolean): void {
    if (this.isHidden(slot, part) !== visible) return;
    this.hiddenCounts[part] += visible ? -1 : 1;
    const bit = 1 << (part % PARTS_PER_WORD);
    const at = this.table.edit(slot) + APPEARANCE.hiddenParts + Math.floor(part / PARTS_PER_WORD);
    this.table.f32[at] ^= bit;
  }

  private countHidden(slot: number, change: number): void {
    const { hiddenCounts } = this;
    for (let part = 0; slot < this.table.capacity && part < hiddenCounts.length; part++)
      if (this.isHidden(slot, part)) hiddenCounts[part] += change;
  }

  isPartVisible(slot: number, name: string): boolean {
    return !this.isHidden(slot, this.parts.indexOf(name));
  }

  private isHidden(slot: number, part: number): boolean {
    if (slot >= this.table.capacity || part >= MAX_HIDABLE_PARTS) return false;
    const hidden =
      this.table.f32[slot * this.table.stride + APPEARANCE.hiddenParts + Math.floor(part / PARTS_PER_WORD)];
    return (hidden & (1 << (part % PARTS_PER_WORD))) !== 0;
  }

  /** @param amount 1 replaces the animated weight; 0 leaves it. */
  setMorph(
    operation: string,
    slots: Uint32Array,
    name: string,
    weights: number | ArrayLike<number>,
    amount: number,
  ): void {
    // This throws for an unknown name, and so for any name if the character has no morphs.
    const bindings = this.character.skeleton.morph(name, operation);
    const set = (this.morphs as MorphOverrides).setterFor(name, bindings);
    const list = typeof weights === 'number' ? [weights] : weights;
    const stride = valueStride(operation, 'the weight', list, 1, slots.length);
    checkNumber(operation, 'amount', amount, 0, 1);
    slots.forEach((slot, index) => set(slot, list[index * stride], amount));
  }

  private savedPart(part: number): SavedValue {
    const name = this.parts[part];
    const isHiddenAtSpawn = this.hiddenAtSpawn.includes(part);
    return {
      ...{ kind: 'part', name, fields: ['isVisible'] },
      storage:
        isHiddenAtSpawn || this.outfits
          ? undefined
          : { table: this.table, words: [APPEARANCE.hiddenParts + Math.floor(part / PARTS_PER_WORD)] },
      read: (slot, out, at) =>
        (out[at] = Number(!this.isHidden(slot, part))) ===
        Number(this.outfits?.hides(slot, part) ?? isHiddenAtSpawn),
      write: (slot, [isVisible]) => this.writePart(slot, part, isVisible !== 0),
    };
  }
}

/** Checks one value for all, or one per character. Returns the numbers from one character's value to the next's. */
export function valueStride(
  operation: string,
  what: string,
  values: ArrayLike<number>,
  width: number,
  count: number,
): number {
  const isShared = values?.length === width;
  checkNumbers(operation, what, values, isShared ? width : width * count);
  return isShared ? 0 : width;
}
