// Many loops are exported without their closing frame. Such a clip ends one frame's worth of sway from where it began,
// and that gap must not be taken for travel or for a turn, or it would be added up in every cycle.
import { TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import { statureOf } from '../assets/stature.js';
import { isAnimated } from '../assets/track-keys.js';
import { DEGREE } from '../common/angles.js';
import { quatd } from '../common/math/index.js';
import { finish } from '../common/sliced.js';
import type { JointChain } from './joint-chain.js';
import { traceJoint } from './joint-trace.js';
import { MOTION_SIZE, YAW } from './motion.js';

/** Limbs that all end within this angle of where they began have their closing frame. */
const MAX_CLOSED_ANGLE = 0.25 * DEGREE;
/** A turn this large is no gap, however wide the sway. */
const MAX_GAP_YAW = 25 * DEGREE;
/** What may remain of a gap once the missing frame is added: a share of the gap, or for yaw a share of the sway. */
const MAX_REMAINDER = { ofGap: 0.5, ofSway: 0.25 };
/** A path that bulges by less than this share of what its turn would give is straight. */
const MAX_STRAIGHT_BULGE = 0.25;

function angleBetweenEnds(track: Track, duration: number): number {
  const [first, last] = [0, duration].map((seconds) => {
    const rotation = new Float64Array(TRACK_WIDTH.rotation);
    sampleTrack(track, seconds, rotation);
    return quatd.normalize(rotation, rotation);
  });
  return 2 * Math.acos(Math.min(Math.abs(quatd.dot(first, last)), 1));
}

/** Whether the clip has moving limbs, and they end as they began. */
function limbsClose(clip: Clip, chain: JointChain): boolean {
  const body = new Set(statureOf(clip.skeleton).body);
  const limbs = clip.tracks.filter(
    (track) => track.path === 'rotation' && body.has(track.target) && !chain.tracks.includes(track),
  );
  return (
    limbs.every((track) => angleBetweenEnds(track, clip.duration) < MAX_CLOSED_ANGLE) &&
    limbs.some(isAnimated)
  );
}

/** How far x, y, z and yaw would change in one more frame: the mean of their first step and their last. */
function missingStep(chain: JointChain): number[] {
  const { times } = chain.tracks.reduce((a, b) => (b.times.length > a.times.length ? b : a));
  if (times.length < 4) return [0, 0, 0, 0];
  const ends = finish(traceJoint(chain, [...times.subarray(0, 2), ...times.subarray(-2)]));
  const step = (k: number): number => ends[k + MOTION_SIZE] - ends[k];
  return [0, 1, 2, YAW].map((k) => (step(k) + step(k + 2 * MOTION_SIZE)) / 2);
}

/** The range of a weighted sum of x, y, z and yaw about the straight line from its first value to its last. */
function swayOf(samples: Float64Array, weights: readonly number[]): number {
  const intervals = samples.length / MOTION_SIZE - 1;
  const valueAt = (i: number): number =>
    weights.reduce((sum, weight, k) => sum + weight * (samples[i * MOTION_SIZE + k] - samples[k]), 0);
  const net = valueAt(intervals);
  let [min, max] = [0, 0];
  // A few hundred samples show the sway of a clip of any length.
  for (let i = 0; i < intervals; i += Math.ceil(intervals / 512)) {
    const offset = valueAt(i) - (net * i) / intervals;
    [min, max] = [Math.min(min, offset), Math.max(max, offset)];
  }
  return max - min;
}

/**
 * The part of the change in x, y, z and yaw, from the first sample to the last, that is only unfinished sway.
 * Each is the whole change, or 0.
 * @param samples From `traceJoint`, evenly spaced over the clip.
 */
export function loopGap(clip: Clip, chain: JointChain, samples: Float64Array): number[] {
  const net = [...samples.subarray(-MOTION_SIZE)].map((last, k) => last - samples[k]);
  const sway = net.map((_, k) => swayOf(samples, net.map((_, other) => Number(other === k)))); // prettier-ignore
  const isWithinSway = net.map((change, k) => Math.abs(change) < sway[k]);
  isWithinSway[YAW] &&= Math.abs(net[YAW]) < MAX_GAP_YAW;
  if (!isWithinSway.includes(true)) return [0, 0, 0, 0];

  const isClosed = limbsClose(clip, chain);
  const step = missingStep(chain);
  const distance = Math.hypot(net[0], net[2]);
  const bulge = swayOf(samples, [net[2] / distance, 0, -net[0] / distance]);
  // An arc bulges from its chord by an eighth of its length times its turn.
  const isStraight = bulge < (MAX_STRAIGHT_BULGE * distance * Math.abs(net[YAW])) / 8;
  return net.map((change, k) => {
    const tolerance = k === YAW ? MAX_REMAINDER.ofSway * sway[k] : MAX_REMAINDER.ofGap * Math.abs(change);
    const wouldClose = !isClosed && Math.abs(change + step[k]) < tolerance;
    return isWithinSway[k] && (wouldClose || (k === YAW && isStraight)) ? change : 0;
  });
}
