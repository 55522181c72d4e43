import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { loadCode } from '../../common/load-code.js';
import type { Modifier } from './define-modifier.js';

/** Checks a crowd's list of modifiers, and fetches in parallel any code that they load on demand. */
export async function loadModifiers(modifiers: readonly Modifier[]): Promise<Modifier[]> {
  checkModifiers(modifiers);
  const copy = [...modifiers];
  await loadCode('createCrowd', Promise.all(copy.map(({ load }) => load?.())));
  return copy;
}

function checkModifiers(modifiers: readonly Modifier[]): void {
  if (!Array.isArray(modifiers)) throw invalidArgument('createCrowd', 'modifiers', 'a list', modifiers);
  const names = new Set<string>();
  for (const modifier of modifiers) {
    if (typeof modifier?.setup !== 'function' || !modifier.common)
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
