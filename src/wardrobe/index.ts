export { createWardrobe } from './create-wardrobe.js';
export type { Outfits, RandomOutfitOptions } from './outfits.js';
export type {
  ColorOptions,
  ItemMesh,
  ItemOffset,
  ItemOptions,
  MeshFilter,
  VariantOptions,
  WardrobeOptions,
} from './wardrobe-options.js';
export type { Wardrobe } from './wardrobe.js';
