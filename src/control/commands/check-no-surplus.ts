import { PhalanxError } from '../../common/errors.js';

/** Whether a command's arguments after its ids are the key and the collection that `forEach` gives to a callback. */
export function isFromForEach(surplus: readonly unknown[]): boolean {
  return surplus.length === 2 && typeof Object(surplus[1]).forEach === 'function';
}

/**
 * Refuses an argument that a command would ignore, such as a clip's name or a fade.
 *
 * @param surplus All that the call was given beyond its parameters. `forEach`'s index and list are let through.
 * @param remedy Where such a setting belongs.
 */
export function checkNoSurplus(operation: string, surplus: readonly unknown[], remedy: string): void {
  if (surplus[0] === undefined || isFromForEach(surplus)) return;
  throw new PhalanxError('invalid-argument', `${operation}: it was given one argument too many. ${remedy}`);
}
