// In: two skeletons. Out: for each joint of the first, the joint of that name in the second.
import { cached } from '../../common/cached.js';
import type { Skeleton } from '../skeleton.js';

const withoutNamespace = (name: string): string => name.replace(/^.*[:|]|^mixamorig\d*_?/i, '');

/**
 * From the strictest spelling to the loosest. Exporters change namespaces (`mixamorig:Hips`), and replace or drop
 * punctuation (`hand.l`). The stricter ones go first so that `Spine1` is not confused with `Spine_1`.
 */
const SPELLINGS: readonly ((name: string) => string)[] = [
  (name) => name,
  withoutNamespace,
  (name) =>
    withoutNamespace(name)
      .replace(/[\s.-]/g, '_')
      .toLowerCase(),
  (name) =>
    withoutNamespace(name)
      .replace(/[\s._-]/g, '')
      .toLowerCase(),
];

/** By target and then by source. */
const fixedMatches = new WeakMap<Skeleton, WeakMap<Skeleton, readonly number[]>>();

/** Overrides `matchJoints` for a skeleton that was given joints of `from`, perhaps under other names. */
export function fixMatches(from: Skeleton, to: Skeleton, matches: readonly number[]): void {
  cached(fixedMatches, to, () => new WeakMap()).set(from, matches);
}

/** -1 for a joint with no match. No joint of `to` is matched twice. */
export function matchJoints(from: Skeleton, to: Skeleton): number[] {
  const fixed = fixedMatches.get(to)?.get(from);
  if (fixed) return [...fixed];
  const matches = from.names.map(() => -1);
  for (const spell of SPELLINGS) {
    const taken = new Set(matches);
    const free = new Map<string, number>();
    to.names.forEach((name, joint) => {
      if (!taken.has(joint)) free.set(spell(name), free.has(spell(name)) ? -1 : joint);
    });
    from.names.forEach((name, joint) => {
      if (matches[joint] >= 0) return;
      matches[joint] = free.get(spell(name)) ?? -1;
      free.delete(spell(name));
    });
  }
  return matches;
}

/** The unmatched joints of `from` that play a humanoid bone whose joint in `to` is unmatched too. */
export function findRenamedBones(from: Skeleton, to: Skeleton, matches: readonly number[]): Set<number> {
  const taken = new Set(matches);
  const isFree = (bone: string): boolean =>
    bone !== 'Root' && to.humanoid.has(bone) && !taken.has(to.humanoid.get(bone)!);
  return new Set(
    [...from.humanoid].flatMap(([bone, joint]) => (matches[joint] < 0 && isFree(bone) ? joint : [])),
  );
}

/** For each joint, its nearest ancestor that `counts`, or -1. */
export function nearestAncestors(parents: Int32Array, counts: (joint: number) => boolean): number[] {
  const nearest: number[] = [];
  for (const parent of parents) nearest.push(parent < 0 || counts(parent) ? parent : nearest[parent]);
  return nearest;
}

/** The first three names in quotes, and how many more there are. */
export function listNames(names: Iterable<string>): string {
  const all = [...new Set(names)];
  const listed = all.slice(0, 3).map((name) => `"${name}"`);
  return listed.join(', ') + (all.length > 3 ? ` and ${all.length - 3} more` : '');
}
