import { bindMeshes } from '../assets/binding/bind-meshes.js';
import type { Character } from '../assets/character.js';
import { hiddenParts, partNames } from '../assets/mesh.js';
import { Skeleton } from '../assets/skeleton.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { PartRules, type Catalogue } from './catalogue.js';
import { OutfitTable } from './outfit-table.js';
import { Outfits } from './outfits.js';
import { WardrobeMaterials } from './wardrobe-materials.js';
import { WardrobeMeshes } from './wardrobe-meshes.js';
import { OPERATION, type WardrobeOptions } from './wardrobe-options.js';
import type { Wardrobe } from './wardrobe.js';

/**
 * Gives a body things to wear, and returns the character to make a crowd of. Each member of that crowd chooses its own
 * items, colours and textures, through `crowd.outfit()`. Meshes from other files are bound to the body's joints by name.
 *
 * @example
 * const villager = createWardrobe(body, {
 *   slots: { hat: { none: [], cap: await loadCharacter('cap.glb') } },
 *   colors: { cloth: { parts: ['Shirt', 'hat'], choices: [[0.6, 0.1, 0.1], [0.1, 0.2, 0.5]] } },
 * });
 */
export function createWardrobe<Body extends Character>(
  body: Body,
  options: WardrobeOptions,
): Body & { readonly wardrobe: Wardrobe } {
  checkBody(body);
  checkOptions(OPERATION, options, ['slots', 'colors', 'variants']);
  const source = new WardrobeMeshes(body, options.slots);
  const materials = new WardrobeMaterials(source, options);
  const catalogue = { slots: source.slots, colors: materials.colors, variants: materials.variants };
  const rules = new PartRules(catalogue.slots, new Set(hiddenParts(body.meshes)));

  const { skeleton, clips } = body;
  const bound = bindMeshes(OPERATION, { skeleton, meshes: source.originals, clips });
  const parts = partNames(source.meshes);
  const firstItems = catalogue.slots.map(() => 0);
  const meshes = source.meshes.map(({ name }, index) => ({
    ...bound.meshes[index],
    name,
    material: materials.materialOf(index),
    hidden: rules.isHidden(parts.indexOf(name), firstItems, 0),
  }));
  return {
    ...body,
    ...bound,
    meshes,
    warnings: [...new Set([...body.warnings, ...bound.warnings])],
    wardrobe: describe(catalogue, rules, parts),
  };
}

function checkBody(body: Character): void {
  if (!(body?.skeleton instanceof Skeleton))
    throw invalidArgument(
      OPERATION,
      'the body',
      'the awaited result of loadCharacter, or of createCharacter',
      body,
    );
  if (body.wardrobe) {
    throw new PhalanxError(
      'invalid-argument',
      `${OPERATION}: ${body.name} has a wardrobe already. Give all slots, colours and variants in one call.`,
    );
  }
}

function describe(catalogue: Catalogue, rules: PartRules, parts: readonly string[]): Wardrobe {
  const names = (list: readonly { name: string }[]): string[] => list.map(({ name }) => name);
  return {
    slots: new Map(catalogue.slots.map(({ name, items }) => [name, names(items)])),
    colors: names(catalogue.colors),
    variants: new Map(catalogue.variants.map(({ name, textures }) => [name, [...textures]])),
    createOutfits({ controller, appearance, poser, character }) {
      const { layout } = poser.data;
      const isIntact =
        partNames(character.meshes).join('\n') === parts.join('\n') &&
        catalogue.colors.every(({ name }) => layout.colors.has(name)) &&
        catalogue.variants.every(({ name }) => layout.variants.has(name));
      if (!isIntact) {
        throw new PhalanxError(
          'invalid-argument',
          `createCrowd: the meshes of ${character.name} have changed since createWardrobe. Change them before that call.`,
        );
      }
      const table = new OutfitTable(catalogue, rules, appearance, layout);
      appearance.outfits = table;
      return new Outfits(controller, table);
    },
  };
}
