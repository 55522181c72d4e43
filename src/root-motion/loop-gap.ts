// Many loops are exported without their closing frame. Such a clip ends one frame's worth of sway from where it began,
// and that gap must not be taken for travel or for a turn, or it would be added up in every cycle.
import type { Clip } from '../assets/clip.js';
import { DEGREE } from '../common/angles.js';
import { finish, type Sliced } from '../common/sliced.js';
import { forEachInSlices } from './for-each-in-slices.js';
import type { JointChain } from './joint-chain.js';
import { traceJoint } from './joint-trace.js';
import { limbEnds, type LimbEnds } from './limb-ends.js';
import { MOTION_SIZE, YAW } from './motion.js';

/** A turn this large is no gap, however wide the sway. */
const MAX_GAP_YAW = 25 * DEGREE;
/** A joint that swings through more than this turns and turns back, and does not sway. */
const MAX_SWAY_YAW = 90 * DEGREE;
/** What may remain of a gap once the missing frame is added: a share of the gap, or for yaw a share of the sway. */
const MAX_REMAINDER = { ofGap: 0.5, ofSway: 0.25 };
/** In a loop that is known to be open, a turn of less than this share of the sway is the error of its cut. */
const MAX_CUT_ERROR = 0.5;
/** A path has a shape if it strays from that shape by less than this share of the bulge that its turn would give. */
const MAX_SHAPE_ERROR = 0.25;
/** A few hundred samples show the sway of a clip of any length. */
const MAX_SWAY_SAMPLES = 512;

const NO_GAP = [0, 0, 0, 0];

/** How far x, y, z and yaw would change in one more frame: the mean of their first step and their last. */
function missingStep(chain: JointChain): number[] {
  const { times } = chain.tracks.reduce((a, b) => (b.times.length > a.times.length ? b : a));
  if (times.length < 4) return NO_GAP;
  const ends = finish(traceJoint(chain, [...times.subarray(0, 2), ...times.subarray(-2)]));
  const step = (k: number): number => ends[k + MOTION_SIZE] - ends[k];
  return [0, 1, 2, YAW].map((k) => (step(k) + step(k + 2 * MOTION_SIZE)) / 2);
}

/**
 * The range of a weighted sum of x, y, z and yaw about a line from its first value to its last.
 * @param bulge How far that line is bent at its middle, as a parabola.
 */
function swayOf(samples: Float64Array, weights: readonly number[], bulge = 0): number {
  const intervals = samples.length / MOTION_SIZE - 1;
  const valueAt = (i: number): number =>
    weights.reduce((sum, weight, k) => sum + weight * (samples[i * MOTION_SIZE + k] - samples[k]), 0);
  const net = valueAt(intervals);
  let [min, max] = [0, 0];
  for (let i = 0; i < intervals; i += Math.ceil(intervals / MAX_SWAY_SAMPLES)) {
    const share = i / intervals;
    const offset = valueAt(i) - net * share - 4 * bulge * share * (1 - share);
    [min, max] = [Math.min(min, offset), Math.max(max, offset)];
  }
  return max - min;
}

/** Whether the path is plainly straight, or plainly the arc of its turn. Sway to the sides hides both. */
function shapeOf(samples: Float64Array, net: readonly number[]): 'line' | 'arc' | undefined {
  const distance = Math.hypot(net[0], net[2]);
  const left = [net[2] / distance, 0, -net[0] / distance];
  // An arc bulges from its chord by an eighth of its length times its turn, away from the side to which it turns.
  const bulge = (-distance * net[YAW]) / 8;
  const maxError = MAX_SHAPE_ERROR * Math.abs(bulge);
  if (swayOf(samples, left) < maxError) return 'line';
  return swayOf(samples, left, bulge) < maxError ? 'arc' : undefined;
}

function isYawGap(yaw: number, step: number, sway: number, ends: LimbEnds): boolean {
  if (ends === 'closed') return false;
  if (ends === 'open' && Math.abs(yaw) < MAX_CUT_ERROR * sway) return true;
  return Math.abs(yaw + step) < MAX_REMAINDER.ofSway * sway;
}

/** The part of the change in x, y, z and yaw over the clip that is unfinished sway. Each is the whole change, or 0. */
function loopGap(clip: Clip, chain: JointChain, samples: Float64Array): readonly number[] {
  const net = [...samples.subarray(-MOTION_SIZE)].map((last, k) => last - samples[k]);
  const sway = net.map((_, k) => swayOf(samples, net.map((_, other) => Number(other === k)))); // prettier-ignore
  const isWithinSway = net.map((change, k) => Math.abs(change) < sway[k]);
  isWithinSway[YAW] &&= Math.abs(net[YAW]) < MAX_GAP_YAW && sway[YAW] < MAX_SWAY_YAW;
  if (!isWithinSway.includes(true)) return NO_GAP;
  const ends = limbEnds(clip, chain);
  if (ends === 'apart') return NO_GAP;

  const step = missingStep(chain);
  const shape = shapeOf(samples, net);
  const isGap = (change: number, k: number): boolean => {
    if (k === YAW) return shape ? shape === 'line' : isYawGap(change, step[k], sway[k], ends);
    return ends !== 'closed' && Math.abs(change + step[k]) < MAX_REMAINDER.ofGap * Math.abs(change);
  };
  return net.map((change, k) => (isWithinSway[k] && isGap(change, k) ? change : 0));
}

/**
 * As `traceJoint`, but with any gap closed evenly over the clip.
 * @param times Evenly spaced, from the clip's start to its end.
 */
export function* traceWithoutGap(
  clip: Clip,
  chain: JointChain,
  times: ArrayLike<number>,
): Sliced<Float64Array> {
  const samples = yield* traceJoint(chain, times);
  if (chain.tracks.length === 0) return samples;
  const gap = loopGap(clip, chain, samples);
  if (gap.some((change) => change !== 0))
    yield* forEachInSlices(times.length, (i) => {
      for (let k = 0; k < MOTION_SIZE; k++) samples[i * MOTION_SIZE + k] -= (gap[k] * i) / (times.length - 1);
    });
  return samples;
}
