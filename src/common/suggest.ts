import { PhalanxError } from './errors.js';
import { toText } from './to-text.js';

const MAX_NAMES_LISTED = 8;
const MAX_COMPARED_LENGTH = 64;

function editDistance(a: string, b: string): number {
  const row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 1; i <= a.length; i++) {
    let diagonal = row[0];
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const replaced = diagonal + (a[i - 1] === b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = Math.min(replaced, row[j] + 1, row[j - 1] + 1);
    }
  }
  return row[b.length];
}

function closestName(wanted: string, names: readonly string[]): string | undefined {
  const simplify = (name: string): string =>
    toText(name)
      .slice(0, MAX_COMPARED_LENGTH)
      .toLowerCase()
      .replace(/[\s_.:-]/g, '');
  const target = simplify(wanted);
  const allowedEdits = Math.max(1, Math.ceil(target.length / 3));
  let best: string | undefined;
  let bestCost = Infinity;
  for (const name of names) {
    const candidate = simplify(name);
    const edits = editDistance(target, candidate);
    const contains = target.length >= 3 && candidate.includes(target);
    // A name that contains the wanted name ranks just after a one-letter typo. Among such names, the shortest wins.
    const cost = contains ? Math.min(edits, 1 + edits / 100) : edits <= allowedEdits ? edits : Infinity;
    if (cost < bestCost) [best, bestCost] = [name, cost];
  }
  return best;
}

/** A sentence that points from a mistyped name to the nearest real one, or lists what there is. */
export function suggest(wanted: string, names: readonly string[]): string {
  const closest = closestName(wanted, names);
  if (closest !== undefined) return `Did you mean "${closest}"?`;
  if (names.length === 0) return 'There are none.';
  const listed = names.slice(0, MAX_NAMES_LISTED).map((name) => `"${toText(name)}"`);
  const more = names.length - listed.length;
  return `Known: ${listed.join(', ')}${more > 0 ? ` and ${more} more` : ''}.`;
}

/** `play: no clip "walk" in Knight.glb. Did you mean "Walking_A"?` */
export function unknownName(
  operation: string,
  kind: string,
  wanted: string,
  owner: string,
  names: readonly string[],
): PhalanxError {
  return new PhalanxError(
    'unknown-name',
    `${operation}: no ${kind} "${toText(wanted)}" in ${owner}. ${suggest(wanted, names)}`,
  );
}
