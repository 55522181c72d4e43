// A node above the hips may rest at another scale in a clip's file than in the target, while the bones below it have the
// same lengths. Either the whole rig has another size, or the file was exported partway through an animation of that scale.
import { vec3d } from '../../common/math/index.js';
import type { Track } from '../clip.js';
import { sampleTrack } from '../sample-clip.js';
import type { Skeleton } from '../skeleton.js';
import type { RigPair } from './rig-pair.js';

/** Relative. */
const SAME_SCALE = 0.01;

/** Joints are the source's. */
export interface RootScales {
  /** The clip starts or ends at the target's scale. So its keys suit the target, and the rest is just a frame. */
  readonly posed: number[];
  /** The clip starts and ends at neither file's scale, so nothing tells the rig's size. */
  readonly doubtful: number[];
}

export function compareRootScales(
  { fit, from, to, jointScale }: RigPair,
  tracks: readonly Track[],
): RootScales {
  const found: RootScales = { posed: [], doubtful: [] };
  if (jointScale !== 1) return found;
  for (const track of tracks) {
    const joint = track.target;
    if (track.path !== 'scale' || !fit.isWrapper(joint)) continue;
    const [source, target] = [restScale(from, joint), restScale(to, fit.matches[joint])];
    // A scale of 0 hides a rig, and is never taken for its size.
    if (isSame(source, target) || source.includes(0) || target.includes(0)) continue;
    const ends = [track.times[0], track.times.at(-1)!].map((time) => {
      const scale = new Float32Array(3);
      sampleTrack(track, time, scale);
      return scale;
    });
    if (ends.some((scale) => isSame(scale, target))) found.posed.push(joint);
    else if (!ends.some((scale) => isSame(scale, source))) found.doubtful.push(joint);
  }
  return found;
}

export const restScale = ({ rest }: Skeleton, joint: number): Float32Array =>
  rest.scales.subarray(joint * 3, joint * 3 + 3);

const isSame = (a: Float32Array, b: Float32Array): boolean =>
  vec3d.distance(a, b) <= SAME_SCALE * vec3d.length(b);
