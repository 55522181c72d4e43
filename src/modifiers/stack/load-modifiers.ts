import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { loadCode } from '../../common/load-code.js';
import type { LoadedModifier, Modifier } from './define-modifier.js';

/** Checks a crowd's list, and fetches the code of all its modifiers at once. */
export async function loadModifiers(modifiers: readonly Modifier[]): Promise<LoadedModifier[]> {
  checkModifiers(modifiers);
  const loading = modifiers.map(async (modifier) => ({ ...modifier, setup: await modifier.loadSetup() }));
  return loadCode('createCrowd', Promise.all(loading));
}

function checkModifiers(modifiers: readonly Modifier[]): void {
  if (!Array.isArray(modifiers)) throw invalidArgument('createCrowd', 'modifiers', 'a list', modifiers);
  const names = new Set<string>();
  for (const modifier of modifiers) {
    if (typeof modifier?.loadSetup !== 'function')
      throw invalidArgument(
        'createCrowd',
        'each modifier',
        'the result of a call such as twoBoneIk({ tip })',
        modifier,
      );
    if (names.has(modifier.name)) {
      throw new PhalanxError(
        'invalid-modifier',
        `createCrowd: two modifiers are named "${modifier.name}". Give each its own \`name\`.`,
      );
    }
    names.add(modifier.name);
  }
}
