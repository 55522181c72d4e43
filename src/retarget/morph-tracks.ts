import type { Clip } from '../assets/clip.js';
import type { Expression } from '../assets/expression.js';
import type { MorphSource } from '../assets/morph-tracks.js';
import type { Skeleton } from '../assets/skeleton.js';

/** For each of the source's morphs, the target's morph indices or the expression that it drives. */
export type MorphMatches = readonly (readonly (number | Expression)[])[];

/** By node and name, or else by name alone. */
export function matchMorphs(source: Skeleton, target: Skeleton): MorphMatches {
  return source.morphs.map(({ name, node }) => {
    const exact = target.drivenBy(`${node}/${name}`);
    return exact.length > 0 ? exact : target.drivenBy(name);
  });
}

/** A clip's morph tracks, each with what it drives in the target. */
export function morphSources(clip: Clip, matches: MorphMatches): MorphSource[] {
  const seen = new Set<string>();
  return clip.tracks.flatMap((track) => {
    if (track.path !== 'morph') return [];
    const { name } = clip.skeleton.morphs[track.target];
    return matches[track.target].flatMap((target) => {
      // A face and its teeth may each have a "smile", which counts once.
      const key = `${typeof target === 'number' ? target : 'expression'} ${name}`;
      if (seen.has(key)) return [];
      seen.add(key);
      return { target, track };
    });
  });
}
