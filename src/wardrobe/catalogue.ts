// A wardrobe's choices, checked, with parts as indices into the character's `partNames`.

export interface Item {
  readonly name: string;
  readonly shows: readonly number[];
  readonly hides: readonly number[];
  /** How likely `randomize` is to choose it, relative to the slot's other items. */
  readonly weight: number;
}

export interface Slot {
  readonly name: string;
  readonly items: readonly Item[];
}

export interface Color {
  readonly name: string;
  /** Linear rgb. What `randomize` chooses from. */
  readonly choices: readonly ArrayLike<number>[];
}

export interface VariantSet {
  readonly name: string;
  readonly textures: readonly string[];
}

export interface Catalogue {
  readonly slots: readonly Slot[];
  readonly colors: readonly Color[];
  readonly variants: readonly VariantSet[];
}

/** Which items decide whether one part is drawn. Each is a slot's index and an item's index in that slot. */
interface PartRule {
  readonly shownBy: [number, number][];
  readonly hiddenBy: [number, number][];
}

/** Says which parts an outfit shows: those of its items, and those in no item, less what its items hide. */
export class PartRules {
  private readonly rules = new Map<number, PartRule>();

  /** @param hiddenInBody The parts that are `hidden` in the body itself. They stay so unless an item shows them. */
  constructor(
    slots: readonly Slot[],
    private readonly hiddenInBody: ReadonlySet<number>,
  ) {
    slots.forEach(({ items }, slot) =>
      items.forEach(({ shows, hides }, item) => {
        for (const part of shows) this.ruleOf(part).shownBy.push([slot, item]);
        for (const part of hides) this.ruleOf(part).hiddenBy.push([slot, item]);
      }),
    );
  }

  /** @param worn Holds the index of each slot's item, from `at` on. */
  isHidden(part: number, worn: ArrayLike<number>, at: number): boolean {
    const rule = this.rules.get(part);
    if (!rule) return this.hiddenInBody.has(part);
    if (wearsAny(rule.hiddenBy, worn, at)) return true;
    return rule.shownBy.length > 0 ? !wearsAny(rule.shownBy, worn, at) : this.hiddenInBody.has(part);
  }

  private ruleOf(part: number): PartRule {
    if (!this.rules.has(part)) this.rules.set(part, { shownBy: [], hiddenBy: [] });
    return this.rules.get(part)!;
  }
}

function wearsAny(items: PartRule['shownBy'], worn: ArrayLike<number>, at: number): boolean {
  for (const [slot, item] of items) if (worn[at + slot] === item) return true;
  return false;
}
