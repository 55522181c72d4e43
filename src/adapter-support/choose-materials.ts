import type { Batch } from '../geometry/index.js';
import type { Material } from '../index.js';

/** One of the renderer's materials for everything, or a function from each default material to the material to use. */
export type MaterialOption<Native, Default = Native> = Native | ((material: Default) => Native);

/** Applies an adapter's `material` option to each of the character's materials. */
export async function chooseMaterials<Native extends object, Default extends Native>(
  batches: readonly Batch[],
  option: MaterialOption<Native, Default> | undefined,
  makeDefault: (material: Material, hasColors: boolean) => Promise<Default> | Default,
  check: (material: Native) => Native,
): Promise<Map<Material, Native>> {
  const chosen = new Map<Material, Native>();
  for (const material of new Set(batches.map((batch) => batch.material))) {
    if (option !== undefined && typeof option !== 'function') {
      chosen.set(material, check(option));
      continue;
    }
    const hasColors = batches.some((batch) => batch.material === material && batch.colors);
    const original = await makeDefault(material, hasColors);
    chosen.set(material, check(option ? option(original) : original));
  }
  return chosen;
}
