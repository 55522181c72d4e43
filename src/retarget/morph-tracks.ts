import type { Clip, Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import type { MorphBinding, Skeleton } from '../assets/skeleton.js';
import { sharedTimeline } from './timeline.js';

/** For each of the source's morphs, the target's that it drives: by node and name, or else by name alone. */
export function matchMorphs(source: Skeleton, target: Skeleton): (readonly MorphBinding[])[] {
  return source.morphs.map(({ name, node }) => {
    const exact = target.findMorphs(`${node}/${name}`);
    return exact.length > 0 ? exact : target.findMorphs(name);
  });
}

/** A clip's morph tracks for the target. Expressions that share a morph add up on it. */
export function carryMorphs(clip: Clip, matches: readonly (readonly MorphBinding[])[]): Track[] {
  // By target morph, then by name: a face and its teeth may each have a "smile", which counts once.
  const drivers = new Map<number, Map<string, Track>>();
  for (const track of clip.tracks) {
    if (track.path !== 'morph') continue;
    const { name } = clip.skeleton.morphs[track.target];
    for (const { morph, weight } of matches[track.target]) {
      const named = drivers.get(morph) ?? new Map<string, Track>();
      if (!named.has(name))
        named.set(name, { ...track, target: morph, values: track.values.map((value) => value * weight) });
      drivers.set(morph, named);
    }
  }
  return [...drivers.values()].map((named) => {
    const tracks = [...named.values()];
    if (tracks.length === 1) return tracks[0];
    const timeline = sharedTimeline(tracks);
    const sample = [0];
    const values = timeline.times.map((time) =>
      tracks.reduce((sum, track) => (sampleTrack(track, time, sample), sum + sample[0]), 0),
    );
    return { ...tracks[0], ...timeline, values };
  });
}
