import { randomOf, WEYL_STEP } from '../graph/runtime/random.js';
import type { OutfitTable } from './outfit-table.js';

/** One thing that a character chooses: an item, a colour or a texture. */
export interface RandomChoice {
  readonly name: string;
  /** Chooses for one character. */
  draw(row: number, seed: number): void;
}

/** A draw depends on the seed and on the choice's name, so adding a slot changes nobody's other choices. */
export function randomChoices(table: OutfitTable): RandomChoice[] {
  const { slots, colors, variants } = table.catalogue;
  const choice = (
    kind: string,
    name: string,
    weights: readonly number[],
    apply: (row: number, index: number) => void,
  ): RandomChoice => {
    const salt = hashText(`${kind} ${name}`);
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    return {
      name,
      draw(row, seed) {
        if (total > 0) apply(row, indexAt(weights, total * randomOf(mixSeeds(seed, salt))));
      },
    };
  };
  const evenly = (list: readonly unknown[]): number[] => list.map(() => 1);
  return [
    ...slots.map(({ name, items }, slot) =>
      choice(
        'slot',
        name,
        items.map(({ weight }) => weight),
        (row, item) => table.setItem(row, slot, item),
      ),
    ),
    ...colors.map(({ name, choices }, color) =>
      choice('color', name, evenly(choices), (row, index) => table.setColor(row, color, choices[index])),
    ),
    ...variants.map(({ name, textures }, set) =>
      choice('variant', name, evenly(textures), (row, texture) => table.setVariant(row, set, texture)),
    ),
  ];
}

/** A 32-bit seed that depends on all bits of both, so that neighbouring seeds give unrelated draws. */
export function mixSeeds(a: number, b: number): number {
  return (randomOf(a) * 2 ** 32 + Math.imul(b, WEYL_STEP)) >>> 0;
}

function hashText(text: string): number {
  return [...text].reduce((hash, letter) => mixSeeds(hash, letter.codePointAt(0)!), 0);
}

/** The entry in whose stretch `position` lies, with the weights laid end to end. Never one of weight 0. */
function indexAt(weights: readonly number[], position: number): number {
  let chosen = 0;
  for (let index = 0; index < weights.length && position >= 0; position -= weights[index++])
    if (weights[index] > 0) chosen = index;
  return chosen;
}
