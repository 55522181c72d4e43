import { checkInteger, checkList, checkNumbers, checkOptions, invalidArgument } from '../common/check.js';
import type { Ids } from '../common/ids.js';
import { unknownName } from '../common/suggest.js';
import { toNumbers, type ColorLike, type ListInput } from '../common/vectors.js';
import type { Controller } from '../control/controller.js';
import { HEAD } from '../graph/runtime/character-state.js';
import type { OutfitTable } from './outfit-table.js';
import { checkColors } from './packed-color.js';
import { mixSeeds, randomChoices } from './random-outfit.js';

export interface RandomOutfitOptions {
  /** The slots, colours and variant sets to choose. Default: all. */
  only?: readonly string[];
  /** Mixed with each character's own seed. Another number gives another draw. Default 0. */
  seed?: number;
}

/**
 * What the characters of a crowd wear, from `crowd.outfit()`. The choices are those given to `createWardrobe`.
 *
 * @example
 * crowd.outfit().randomize(ids);
 * crowd.outfit().wear(captain, 'hat', 'plumed');
 */
export class Outfits {
  private readonly controller: Controller;
  private readonly table: OutfitTable;

  /** @internal */
  constructor(controller: Controller, table: OutfitTable) {
    this.controller = controller;
    this.table = table;
  }

  /** Puts on an item, in place of the one in its slot. `item` is one name for all, or one per id. */
  wear(ids: Ids, slot: string, item: string | readonly string[]): void {
    const rows = this.controller.slotsOf(ids, 'wear');
    const { slots } = this.table.catalogue;
    const at = this.find('wear', 'slot', slot, slots);
    const names = slots[at].items.map(({ name }) => name);
    const items = choose('wear', 'item', `the slot "${slot}"`, names, item, rows.length);
    rows.forEach((row, index) => this.table.setItem(row, at, items[index % items.length]));
  }

  /** The item that a character wears in a slot, even if another item hides it. */
  item(id: number, slot: string): string {
    const { slots } = this.table.catalogue;
    const at = this.find('item', 'slot', slot, slots);
    return slots[at].items[this.table.item(this.controller.slotOf(id, 'item'), at)].name;
  }

  /** Linear rgb from 0 to 1, kept to 8 bits a channel: one colour for all, or one per id. */
  setColor(ids: Ids, name: string, color: ListInput<ColorLike>): void {
    const rows = this.controller.slotsOf(ids, 'setColor');
    const at = this.find('setColor', 'colour', name, this.table.catalogue.colors);
    const rgb = toNumbers('setColor', 'the colour', color, 'rgb', rows.length);
    const stride = rgb?.length === 3 ? 0 : 3;
    checkNumbers('setColor', 'the colour', rgb, stride ? rows.length * 3 : 3);
    checkColors('setColor', 'the colour', rgb);
    rows.forEach((row, index) => this.table.setColor(row, at, rgb, index * stride));
  }

  /** Linear rgb. */
  color(id: number, name: string): [number, number, number] {
    const at = this.find('color', 'colour', name, this.table.catalogue.colors);
    return this.table.color(this.controller.slotOf(id, 'color'), at);
  }

  /** Chooses a texture of a variant set. `texture` is one name for all, or one per id. */
  setVariant(ids: Ids, name: string, texture: string | readonly string[]): void {
    const rows = this.controller.slotsOf(ids, 'setVariant');
    const { variants } = this.table.catalogue;
    const at = this.find('setVariant', 'variant set', name, variants);
    const owner = `the variant set "${name}"`;
    const textures = choose('setVariant', 'texture', owner, variants[at].textures, texture, rows.length);
    rows.forEach((row, index) => this.table.setVariant(row, at, textures[index % textures.length]));
  }

  /** The name of the texture that a character has from a variant set. */
  variant(id: number, name: string): string {
    const { variants } = this.table.catalogue;
    const at = this.find('variant', 'variant set', name, variants);
    return variants[at].textures[this.table.variant(this.controller.slotOf(id, 'variant'), at)];
  }

  /** Chooses items, colours and textures at random. The same seeds give the same outfits: see `crowd.setSeed`. */
  randomize(ids: Ids, options: RandomOutfitOptions = {}): void {
    const rows = this.controller.slotsOf(ids, 'randomize');
    checkOptions('randomize', options, ['only', 'seed']);
    const { only, seed = 0 } = options;
    checkInteger('randomize', 'seed', seed, 0, 2 ** 32 - 1);
    const all = randomChoices(this.table);
    for (const name of checkList('randomize', 'only', only ?? []))
      this.find('randomize', 'slot, colour or variant set', name, all);
    const choices = all.filter(({ name }) => only?.includes(name) ?? true);
    for (const row of rows) {
      const mixed = mixSeeds(this.controller.evaluator.read(row, HEAD.seed), seed);
      for (const choice of choices) choice.draw(row, mixed);
    }
  }

  private find(operation: string, kind: string, name: string, list: readonly { name: string }[]): number {
    const index = list.findIndex((each) => each.name === name);
    if (index >= 0) return index;
    const known = list.map((each) => each.name);
    throw unknownName(operation, kind, name, `the wardrobe of ${this.controller.character.name}`, known);
  }
}

/** The index in `known` of one name for all `count` characters, or of one name for each. */
function choose(
  operation: string,
  kind: string,
  owner: string,
  known: readonly string[],
  given: string | readonly string[],
  count: number,
): number[] {
  if (typeof given !== 'string' && !(Array.isArray(given) && given.length === count))
    throw invalidArgument(operation, `the ${kind}`, `one name, or a list of ${count}`, given);
  const indices = new Map(known.map((name, index) => [name, index]));
  return Array.from(typeof given === 'string' ? [given] : given, (name) => {
    const index = indices.get(name);
    if (index === undefined) throw unknownName(operation, kind, name, owner, known);
    return index;
  });
}
