import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { Modifier, StackModifier } from './define-modifier.js';

/** Checks the `modifiers` option of `createCrowd`. */
export function checkModifiers(modifiers: readonly Modifier[]): void {
  if (!Array.isArray(modifiers)) throw invalidArgument('createCrowd', 'modifiers', 'a list', modifiers);
  const names = new Set<string>();
  for (const modifier of modifiers) {
    const { setup, common, loadRagdolls } = (modifier ?? {}) as Partial<StackModifier>;
    if (!loadRagdolls && (typeof setup !== 'function' || !common))
      throw invalidArgument(
        'createCrowd',
        'each modifier',
        'the result of a call such as twoBoneIk({ tip })',
        modifier,
      );
    if (loadRagdolls && modifiers.some((other) => other !== modifier && other?.loadRagdolls))
      throw new PhalanxError('invalid-modifier', 'createCrowd: a crowd can have only one ragdoll modifier.');
    if (names.has(modifier.name)) {
      throw new PhalanxError(
        'invalid-modifier',
        `createCrowd: two modifiers are named "${modifier.name}". Give each its own \`name\`.`,
      );
    }
    names.add(modifier.name);
  }
}
