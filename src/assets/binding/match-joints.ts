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

/** It bounds the prefixes that are tried. */
const MAX_PREFIX_LENGTH = 32;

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
  const matches = matchNames(
    from.names,
    to.names,
    from.names.map(() => -1),
  );
  // Any two rigs share a few names such as `Head`. So leaving out a prefix must double the matches, and give one to most
  // joints of the smaller rig.
  const half = Math.min(from.names.length, to.names.length) / 2;
  let best = { matches, count: Math.max(countMatches(matches) * 2, half) };
  for (const source of withoutRigPrefixes(from.names)) {
    for (const target of withoutRigPrefixes(to.names)) {
      const more = matchNames(source, target, matches);
      if (countMatches(more) > best.count) best = { matches: more, count: countMatches(more) };
    }
  }
  return best.matches;
}

const countMatches = (matches: readonly number[]): number => matches.filter((match) => match >= 0).length;

/**
 * The names as they are, and without each prefix that most of them share, such as `bn_` or `Bip001 `. A side such as
 * `L_` is never on most joints of a whole body. A prefix counts only before a letter, since `Bone.001` says nothing.
 */
function withoutRigPrefixes(names: readonly string[]): (readonly string[])[] {
  const plain = names.map(withoutNamespace);
  const counts = new Map<string, number>();
  for (const name of plain) {
    for (const { index } of name.slice(0, MAX_PREFIX_LENGTH).matchAll(/[\s._-](?=\p{L})/gu)) {
      const prefix = name.slice(0, index + 1);
      counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    }
  }
  const prefixes = [...counts.keys()].filter((prefix) => counts.get(prefix)! > names.length / 2);
  // A biped's root is named by the prefix alone.
  const without = (prefix: string, name: string): string =>
    name.startsWith(prefix) || name === prefix.slice(0, -1) ? name.slice(prefix.length) : name;
  return [names, ...prefixes.map((prefix) => plain.map((name) => without(prefix, name)))];
}

/** A copy of `known`, with matches for the joints that had none. */
function matchNames(from: readonly string[], to: readonly string[], known: readonly number[]): number[] {
  const matches = [...known];
  for (const spell of SPELLINGS) {
    const taken = new Set(matches);
    const free = new Map<string, number>();
    to.forEach((name, joint) => {
      if (!taken.has(joint)) free.set(spell(name), free.has(spell(name)) ? -1 : joint);
    });
    from.forEach((name, joint) => {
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
