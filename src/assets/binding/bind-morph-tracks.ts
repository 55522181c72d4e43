import type { Clip, Track } from '../clip.js';
import type { MorphSource } from '../morph-tracks.js';
import type { Skeleton } from '../skeleton.js';
import type { Problem } from './problems.js';

export interface BoundMorphs extends Pick<Clip, 'tracks' | 'curves'> {
  /** Whether any track found a morph or an expression. */
  readonly hasMatch: boolean;
  readonly problems: readonly Problem[];
}

/** Moves each morph track to the morphs or the expression of the same name. An expression also gets a curve. */
export function bindMorphTracks(clip: Clip, to: Skeleton): BoundMorphs {
  const from = clip.skeleton;
  const byTarget = new Map<MorphSource['target'], Track>();
  const problems: Problem[] = [];
  for (const track of clip.tracks) {
    if (track.path !== 'morph') continue;
    const targets = matchMorph(from, to, track.target);
    for (const target of targets) byTarget.set(target, track);
    if (targets.length === 0 && track.values.some((value) => value !== 0))
      problems.push({ source: from, cause: 'lostMorphs', name: from.morphs[track.target].name });
  }
  const sources = [...byTarget].map(([target, track]) => ({ target, track }));
  // Without expressions, every target is a morph, with one track.
  const mixed =
    to.expressionSet?.mixTracks(sources) ??
    sources.map(({ target, track }) => ({ ...track, target: target as number }));
  const curves = to.expressionSet?.mixCurves(clip.curves, sources) ?? clip.curves;
  return { tracks: [...mixed], curves, hasMatch: sources.length > 0, problems };
}

function matchMorph(from: Skeleton, to: Skeleton, morph: number): MorphSource['target'][] {
  const { name, node } = from.morphs[morph];
  const sameName = to.morphs.flatMap((other, index) => (other.name === name ? [index] : []));
  if (sameName.length === 0) return to.drivenBy(name);
  const onSameNode = sameName.filter((index) => to.morphs[index].node === node);
  // A node that repeats a name does so in the same order in both files.
  const repeats = from.morphs.flatMap((other, index) =>
    other.name === name && other.node === node ? [index] : [],
  );
  if (repeats.length === onSameNode.length) return [onSameNode[repeats.indexOf(morph)]];
  return onSameNode.length > 0 ? onSameNode : sameName;
}
