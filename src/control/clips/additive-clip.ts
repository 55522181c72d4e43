// The GPU adds a clip's offset from rest. For any other reference, it is given a clip whose offset from
// rest is the original's offset from that reference.
import { resolveSection } from '../../assets/clip-section.js';
import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../../assets/clip.js';
import type { Pose } from '../../assets/pose.js';
import { sampleClip } from '../../assets/sample-pose.js';
import { cached } from '../../common/cached.js';
import { quatd } from '../../common/math/index.js';
import type { ClipRequest } from '../../graph/runtime/clip-instance.js';

const derivedClips = new WeakMap<Clip, WeakMap<Clip, Map<number, Clip>>>();

function valueOf(pose: Pose, { path, target }: Track): Float32Array {
  return pose[POSE_FIELD[path]].slice(target * TRACK_WIDTH[path], (target + 1) * TRACK_WIDTH[path]);
}

/** Both changes are linear in the keys, so they hold between keys too, and for a spline's tangents. */
function rebase(track: Track, rest: Pose, reference: Pose): Track {
  const width = TRACK_WIDTH[track.path];
  const [to, from] = [valueOf(rest, track), valueOf(reference, track)];
  const offset = track.path === 'rotation' ? quatd.multiply(to, quatd.conjugate(from)) : undefined;
  const values = track.values.slice();
  const key = new Float32Array(width);
  for (let item = 0, at = 0; at < values.length; item++, at += width) {
    for (let i = 0; i < width; i++) key[i] = values[at + i];
    const isTangent = track.interpolation === 'cubic' && item % 3 !== 1;
    if (offset) quatd.multiply(offset, key, key);
    else if (!isTangent) for (let i = 0; i < width; i++) key[i] += to[i] - from[i];
    for (let i = 0; i < width; i++) values[at + i] = key[i];
  }
  return { ...track, values };
}

/** `clip` as an offset from the pose of `reference` at `time` seconds. */
function additiveClip(clip: Clip, reference: Clip, time: number): Clip {
  const byReference = cached(derivedClips, clip, () => new WeakMap<Clip, Map<number, Clip>>());
  const byTime = cached(byReference, reference, () => new Map<number, Clip>());
  return cached(byTime, time, () => {
    const { rest } = clip.skeleton;
    const pose = sampleClip(reference, time);
    const own = new Set(clip.tracks.map(({ path, target }) => `${path} ${target}`));
    // Where the clip has no track it is at rest, which is an offset from a reference that is not.
    const atRest = reference.tracks
      .filter(({ path, target }) => !own.has(`${path} ${target}`))
      .map((track): Track => ({
        ...track,
        interpolation: 'step',
        times: new Float32Array(1),
        values: valueOf(rest, track),
      }));
    return { ...clip, tracks: [...clip.tracks, ...atRest].map((track) => rebase(track, rest, pose)) };
  });
}

/** `clip` as an offset from its request's reference. `referenceClip` is the clip that the reference names, if it names one. */
export function rebasedClip(
  { operation, section, reference }: ClipRequest,
  clip: Clip,
  referenceClip: Clip | undefined,
): Clip {
  if (typeof reference === 'object') return additiveClip(clip, referenceClip as Clip, reference.time ?? 0);
  if (reference !== 'firstFrame') return clip;
  return additiveClip(clip, clip, section ? resolveSection(operation, clip, ...section)[0] : 0);
}
