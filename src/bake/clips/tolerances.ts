// Turns one allowed error in model space into an allowed error per track. A hip, which swings a whole leg,
// gets many more bits than a fingertip.
import type { Clip, Track } from '../../assets/clip.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { jointReach, restExtents, type JointExtents } from '../rig/joint-extents.js';

/** For a character of ordinary size: 0.1 mm, at 3 cm from each joint. For other sizes both scale in proportion. */
const JOINT_ERROR = 1e-4;
const JOINT_RADIUS = 0.03;
const ORDINARY_SIZE = { min: 1, max: 10 };
/** Allowed error of a vertex, as a fraction of the character's size. */
const VERTEX_ERROR = 1e-4;
/** Rounding errors along a chain add up like a random walk. This leaves room for its worst case. */
const CHAIN_MARGIN = 0.5;
/** In radians, or as a fraction of the largest scale. A game may attach something to a joint that moves no vertex. */
const MAX_RELATIVE_ERROR = 5e-4;
const MORPH_ERROR = 5e-5;

/** A curve as a morph's track. Its allowed error is `errorScale` times that of a weight. */
export interface CurveTrack extends Track {
  readonly errorScale?: number;
}

/** A track's values, with the control points of a spline, which bound its overshoot. */
function hullPoints({ times, values, interpolation }: Track): ArrayLike<number> {
  if (interpolation !== 'cubic') return values;
  return values.map((value, at) => {
    const key = Math.floor(at / 9);
    const side = (Math.floor(at / 3) % 3) - 1;
    const interval = (times[key + side] ?? times[key]) - times[key];
    return values[key * 9 + 3 + (at % 3)] + (value * interval) / 3;
  });
}

export function clipExtents({ skeleton, tracks }: Pick<Clip, 'skeleton' | 'tracks'>): JointExtents {
  const extents = restExtents(skeleton);
  const { offset, travel, scale } = extents;
  for (const track of tracks) {
    if (track.path !== 'translation' && track.path !== 'scale') continue;
    const joint = track.target;
    const points = hullPoints(track);
    const [restX, restY, restZ] = skeleton.rest.translations.subarray(joint * 3, joint * 3 + 3);
    for (let at = 0; at < points.length; at += 3) {
      const x = points[at];
      const y = points[at + 1];
      const z = points[at + 2];
      if (track.path === 'scale') {
        scale[joint] = Math.max(scale[joint], Math.abs(x), Math.abs(y), Math.abs(z));
      } else {
        offset[joint] = Math.max(offset[joint], Math.sqrt(x * x + y * y + z * z));
        travel[joint] = Math.max(
          travel[joint],
          Math.sqrt((x - restX) ** 2 + (y - restY) ** 2 + (z - restZ) ** 2),
        );
      }
    }
  }
  return extents;
}

/** Per joint: the largest number of animated tracks on any root-to-tip path through the joint. */
function tracksInChain(parents: Int32Array, animated: readonly Track[]): Int32Array {
  const counts = new Int32Array(parents.length);
  for (const { path, target } of animated) if (path !== 'morph') counts[target]++;
  parents.forEach((parent, joint) => (counts[joint] += parent < 0 ? 0 : counts[parent]));
  for (let joint = parents.length - 1; joint >= 0; joint--) {
    if (parents[joint] >= 0) counts[parents[joint]] = Math.max(counts[parents[joint]], counts[joint]);
  }
  return counts;
}

/** Gives a track's allowed error per axis, in its own unit: radians, length in the parent's space, scale or weight. */
export function trackTolerances(
  { skeleton, size, skinRadii }: CharacterShape,
  extents: JointExtents,
  animated: readonly Track[],
): (track: Track) => number {
  const unit = size / Math.min(Math.max(size, ORDINARY_SIZE.min), ORDINARY_SIZE.max);
  const error = JOINT_ERROR * unit;
  const skinWeight = error / (VERTEX_ERROR * size);
  const { parentScale, reach } = jointReach(skeleton.parents, extents, (joint, scale) =>
    Math.max(JOINT_RADIUS * unit, skinRadii[joint] * scale * skinWeight),
  );
  const chains = tracksInChain(skeleton.parents, animated);

  return ({ path, target, errorScale = 1 }: CurveTrack) => {
    if (path === 'morph') return MORPH_ERROR * errorScale;
    const share = (error * CHAIN_MARGIN) / Math.sqrt(Math.max(chains[target], 1));
    if (path === 'translation') return share / (parentScale[target] || 1);
    const relative = Math.min(share / reach[target], MAX_RELATIVE_ERROR);
    return path === 'rotation' ? relative : relative * (extents.scale[target] || 1);
  };
}
