import type { PaletteLayout } from '../bake/rig/palette-layout.js';
import { FIRST_OUTFIT_WORD } from '../bake/rig/record-layout.js';
import { RowTable } from '../common/row-table.js';
import type { SavedValue } from '../common/saved-values.js';
import type { Appearance, OutfitPart } from '../crowd/appearance.js';
import { APPEARANCE } from '../gpu/buffers/appearance-rows.js';
import type { Catalogue, PartRules } from './catalogue.js';
import { packColor, unpackColor } from './packed-color.js';

/**
 * What each character of a crowd has chosen. Items are kept here, and reach the GPU as hidden parts. Colours and variants
 * are words of the character's appearance row. A row of zeros is the outfit at spawn.
 */
export class OutfitTable implements OutfitPart {
  /** For each of the wardrobe's slots, the index of the item that is worn. */
  private readonly items: RowTable;
  /** By the catalogue's index: the word of an appearance row. */
  private readonly colorWords: readonly number[];
  private readonly variantWords: readonly number[];

  constructor(
    readonly catalogue: Catalogue,
    private readonly rules: PartRules,
    private readonly appearance: Appearance,
    { colors, variants }: PaletteLayout,
  ) {
    this.items = new RowTable(catalogue.slots.length);
    const wordOf = (inOutfit: number): number => APPEARANCE.outfit + inOutfit - FIRST_OUTFIT_WORD;
    this.colorWords = catalogue.colors.map(({ name }) => wordOf(colors.get(name)!));
    this.variantWords = catalogue.variants.map(({ name }) => wordOf(variants.get(name)!));
  }

  item(row: number, slot: number): number {
    const { u32, stride, capacity } = this.items;
    return row < capacity ? u32[row * stride + slot] : 0;
  }

  /** Changes only the parts that the old item or the new one shows or hides. */
  setItem(row: number, slot: number, item: number): void {
    const { items } = this.catalogue.slots[slot];
    const old = items[this.item(row, slot)];
    this.items.reserve(row + 1);
    this.items.u32[row * this.items.stride + slot] = item;
    // Snapshots look at the appearances only if some character has one.
    this.appearance.table.edit(row);
    for (const parts of [old.shows, old.hides, items[item].shows, items[item].hides])
      for (const part of parts) this.appearance.writePart(row, part, !this.hides(row, part));
  }

  color(row: number, color: number): [number, number, number] {
    return unpackColor(this.read(row, this.colorWords[color]));
  }

  setColor(row: number, color: number, rgb: ArrayLike<number>, at = 0): void {
    this.write(row, this.colorWords[color], packColor(rgb, at));
  }

  variant(row: number, set: number): number {
    return this.read(row, this.variantWords[set]);
  }

  setVariant(row: number, set: number, texture: number): void {
    this.write(row, this.variantWords[set], texture);
  }

  hides(row: number, part: number): boolean {
    this.items.reserve(row + 1);
    return this.rules.isHidden(part, this.items.u32, row * this.items.stride);
  }

  clear(row: number): void {
    const { u32, stride } = this.items;
    u32.fill(0, row * stride, (row + 1) * stride);
  }

  savedValues(): SavedValue[] {
    const { slots, colors, variants } = this.catalogue;
    const kind = 'outfit';
    return [
      ...slots.map(({ name, items }, slot): SavedValue => ({
        ...{ kind, name, fields: ['item'], choices: items.map((item) => item.name) },
        read: (row, out, at) => (out[at] = this.item(row, slot)) > 0,
        write: (row, [item]) => this.setItem(row, slot, item),
      })),
      ...colors.map(({ name }, color): SavedValue => ({
        ...{ kind, name, fields: ['r', 'g', 'b'] },
        read: (row, out, at) => {
          out.set(this.color(row, color), at);
          return this.read(row, this.colorWords[color]) > 0;
        },
        write: (row, rgb) => this.setColor(row, color, rgb),
      })),
      ...variants.map(({ name, textures }, set): SavedValue => ({
        ...{ kind, name, fields: ['texture'], choices: textures },
        read: (row, out, at) => (out[at] = this.variant(row, set)) > 0,
        write: (row, [texture]) => this.setVariant(row, set, texture),
      })),
    ];
  }

  private read(row: number, word: number): number {
    const { f32, stride, capacity } = this.appearance.table;
    return row < capacity ? f32[row * stride + word] : 0;
  }

  private write(row: number, word: number, value: number): void {
    const { table } = this.appearance;
    const at = table.edit(row);
    table.f32[at + word] = value;
  }
}
