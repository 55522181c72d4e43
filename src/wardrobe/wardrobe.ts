import type { Crowd } from '../crowd/crowd.js';
import type { Outfits } from './outfits.js';

/** The choices of a character made by `createWardrobe`. Never changes. */
export interface Wardrobe {
  /** Each slot's items. Characters spawn with the first. */
  readonly slots: ReadonlyMap<string, readonly string[]>;
  readonly colors: readonly string[];
  /** Each variant set's textures. Characters spawn with the first. */
  readonly variants: ReadonlyMap<string, readonly string[]>;
  /** @internal The code comes with the character, so a page without a wardrobe has none of it. */
  createOutfits(crowd: Crowd): Outfits;
}
