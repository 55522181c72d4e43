// Moves a clip to another skeleton of the same rig, by matching the names of joints and morphs.
import { PhalanxError } from '../common/errors.js';
import { matchJoints } from './binding/match-joints.js';
import type { Clip, Track } from './clip.js';
import type { MorphSource } from './morph-tracks.js';
import type { Skeleton } from './skeleton.js';

/** If a smaller fraction of a clip's joints match, the two skeletons count as different rigs. */
const MIN_MATCHING_SHARE = 0.3;

const boundClips = new WeakMap<Clip, WeakMap<Skeleton, Clip>>();

function matchMorphs(from: Skeleton, to: Skeleton, morph: number): MorphSource['target'][] {
  const { name, node } = from.morphs[morph];
  const sameName = to.morphs.flatMap((other, index) => (other.name === name ? [index] : []));
  if (sameName.length === 0) return to.drivenBy(name);
  const onSameNode = sameName.filter((index) => to.morphs[index].node === node);
  return onSameNode.length > 0 ? onSameNode : sameName;
}

/** The clip, with each track moved to the joint, morph or expression of the same name. Unmatched tracks are dropped. */
export function bindClip(operation: string, clip: Clip, skeleton: Skeleton): Clip {
  if (clip.skeleton === skeleton) return clip;
  const bySkeleton = boundClips.get(clip) ?? new WeakMap<Skeleton, Clip>();
  const known = bySkeleton.get(skeleton);
  if (known) return known;

  const joints = matchJoints(clip.skeleton, skeleton);
  const tracks = new Map<string, Track>();
  const moved = new Set<number>();
  const morphSources = new Map<MorphSource['target'], Track>();
  for (const track of clip.tracks) {
    if (track.path === 'morph') {
      for (const target of matchMorphs(clip.skeleton, skeleton, track.target))
        morphSources.set(target, track);
      continue;
    }
    moved.add(track.target);
    const target = joints[track.target];
    if (target >= 0) tracks.set(`${track.path} ${target}`, { ...track, target });
  }
  const sources = [...morphSources].map(([target, track]) => ({ target, track }));
  // Without expressions, every target is a morph, with one track.
  const morphTracks =
    skeleton.expressionSet?.mixTracks(sources) ??
    sources.map(({ target, track }) => ({ ...track, target: target as number }));
  for (const track of morphTracks) tracks.set(`morph ${track.target}`, track);
  const curves = skeleton.expressionSet?.mixCurves(clip.curves, sources) ?? clip.curves;
  const matched = [...moved].filter((joint) => joints[joint] >= 0).length;
  const needed = Math.min(moved.size, skeleton.jointCount) * MIN_MATCHING_SHARE;
  if (matched < needed || (tracks.size + sources.length === 0 && clip.tracks.length > 0)) {
    throw new PhalanxError(
      'invalid-argument',
      `${operation}: clip "${clip.name}" moves ${moved.size} joints of ${clip.skeleton.name}, and ${skeleton.name} ` +
        `has ${matched} of them by name. To move a clip to a different rig, use retarget().`,
    );
  }
  const bound = { ...clip, skeleton, tracks: [...tracks.values()], ...(curves && { curves }) };
  boundClips.set(clip, bySkeleton.set(skeleton, bound));
  return bound;
}
