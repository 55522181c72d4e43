import type { Material } from '../assets/material.js';
import type { Batch } from '../drawing/index.js';

/** One of the host's materials for everything, or a function from each default one to the one to use. */
export type MaterialOption<Host, Default = Host> = Host | ((material: Default) => Host);

/** Applies an adapter's `material` option to each of the character's materials. */
export async function chooseMaterials<Host extends object, Default extends Host>(
  batches: readonly Batch[],
  option: MaterialOption<Host, Default> | undefined,
  makeDefault: (material: Material, hasColors: boolean) => Promise<Default> | Default,
  check: (material: Host) => Host,
): Promise<Map<Material, Host>> {
  const chosen = new Map<Material, Host>();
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
