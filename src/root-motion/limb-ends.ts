// In: a clip. Out: whether it is a loop, judged by how its limbs end.
import type { Clip, Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import { statureOf } from '../assets/stature.js';
import { isAnimated } from '../assets/track-keys.js';
import { DEGREE } from '../common/angles.js';
import { quatd } from '../common/math/index.js';
import { rotationAngle } from '../common/math/rotation-angle.js';
import type { JointChain } from './joint-chain.js';

/**
 * 'closed': the limbs end as they began. 'open': they end about a frame from there, as in a loop without its closing
 * frame, or one cut from a capture. 'apart': the clip is no loop. 'still': no limb rotates, so there is no telling.
 */
export type LimbEnds = 'closed' | 'open' | 'apart' | 'still';

const MAX_CLOSED_ANGLE = 0.25 * DEGREE;
/** The ends of an open loop are at most this many frames' worth of motion apart. */
const MAX_OPEN_FRAMES = 2.5;
/** Seconds. A capture's own frames are shorter than a cut can be exact. */
const MIN_FRAME = 1 / 24;

function angleBetween(track: Track, from: number, to: number): number {
  const [a, b] = [from, to].map((seconds) => {
    const rotation = quatd.create();
    sampleTrack(track, seconds, rotation);
    return quatd.normalize(rotation, rotation);
  });
  return rotationAngle(a, b);
}

/** @param chain The joint that carries the body. Its tracks are no limbs. */
export function limbEnds({ skeleton, tracks, duration }: Clip, chain: JointChain): LimbEnds {
  const body = new Set(statureOf(skeleton).body);
  const limbs = tracks.filter(
    (track) =>
      track.path === 'rotation' &&
      body.has(track.target) &&
      !chain.tracks.includes(track) &&
      isAnimated(track),
  );
  if (limbs.length === 0) return 'still';
  const gaps = limbs.map((track) => angleBetween(track, 0, duration));
  if (gaps.every((gap) => gap < MAX_CLOSED_ANGLE)) return 'closed';
  const keys = Math.max(...limbs.map(({ times }) => times.length));
  // A clip of a few keys has long frames, but no loop lacks much of its length.
  const frame = Math.min(Math.max(duration / (keys - 1), MIN_FRAME), duration / 8);
  const first = limbs.map((track) => angleBetween(track, 0, frame));
  const last = limbs.map((track) => angleBetween(track, duration - frame, duration));
  const step = Math.min(Math.hypot(...first), Math.hypot(...last));
  return Math.hypot(...gaps) < MAX_OPEN_FRAMES * step ? 'open' : 'apart';
}
