// In: a foot's paths in a looping clip, and the body's motion. Out: when the foot stands on the ground.
import { MAX_SLIP, slipOf, velocityAt } from './planted-motion.js';
import { heightRange, MIN_LIFT, type FootPaths, type SolePath, type SoleSample } from './sole-path.js';
import type { GroundMotion } from './steady-motion.js';

/** Indices of samples, `end` exclusive. They may pass the last sample, and then wrap. */
export type Span = readonly [start: number, end: number];

export interface MovingBody {
  readonly motion: GroundMotion;
  /** In the clip in place. */
  readonly hips: SolePath;
  readonly duration: number;
  readonly hipHeight: number;
}

/** As a share of the hips' height: a foot that moves less takes no step. */
const MIN_STEP = 0.05;
/** A foot that reverses by less than this share of its whole range only wobbles. */
const MIN_REVERSAL = 0.25;
/** A planted foot is in this lowest share of its range of heights. */
const MAX_PLANTED_HEIGHT = 0.25;

/** The spans from each peak of a looping signal to the next trough. Reversals under `minReversal` do not count. */
function descents(values: readonly number[], minReversal: number): Span[] {
  const count = values.length;
  const first = values.indexOf(Math.max(...values));
  const spans: Span[] = [];
  let [peak, trough] = [first, first];
  let isFalling = true;
  for (let i = first + 1; i <= first + count; i++) {
    const value = values[i % count];
    if (isFalling && value < values[trough % count]) trough = i;
    else if (isFalling && value > values[trough % count] + minReversal) {
      spans.push([peak, trough]);
      [peak, isFalling] = [i, false];
    } else if (!isFalling && value > values[peak % count]) peak = i;
    else if (!isFalling && value < values[peak % count] - minReversal) [trough, isFalling] = [i, true];
  }
  return spans;
}

/** The spans in which the foot moves backward under the body: one per stride. */
function backwardSweeps(path: SolePath, { motion, hips, duration, hipHeight }: MovingBody): Span[] {
  const moves = path.map((at, i) => {
    const [x, z] = velocityAt(motion, at);
    // Relative to the hips, since in a capture they run ahead of a steady motion and fall behind it.
    const forward = (hips[i].slideX - at.slideX) * x + (hips[i].slideZ - at.slideZ) * z;
    return ((forward / Math.hypot(x, z)) * duration) / path.length || 0;
  });
  const drift = moves.reduce((sum, move) => sum + move) / moves.length;
  const ahead = [0];
  for (let i = 1; i < moves.length; i++) ahead.push(ahead[i - 1] + moves[i - 1] - drift);
  const range = Math.max(...ahead) - Math.min(...ahead);
  return range < MIN_STEP * hipHeight ? [] : descents(ahead, MIN_REVERSAL * range);
}

/** For each sample of a span: whether the sole is low, and whether it also keeps pace with the ground. */
function groundContact(
  path: SolePath,
  [start, end]: Span,
  motion: GroundMotion,
  hipHeight: number,
): Record<'isLow' | 'isPlanted', boolean[]> {
  const [lowest, highest] = heightRange(path);
  const sweep = Array.from({ length: end - start }, (_, i) => path[(start + i) % path.length]);
  const limit = heightRange(sweep)[0] + Math.max(MAX_PLANTED_HEIGHT * (highest - lowest), 1e-3 * hipHeight);
  const isLow = sweep.map(({ height }) => height <= limit);
  const keepsPace = (at: SoleSample): boolean =>
    slipOf(motion, at) < MAX_SLIP * Math.hypot(...velocityAt(motion, at));
  return { isLow, isPlanted: sweep.map((at, i) => isLow[i] && keepsPace(at)) };
}

/** The stances of a foot under a moving body. There are none if the foot takes no steps. */
export function movingStances(foot: FootPaths, body: MovingBody): Span[] {
  const { motion, hipHeight } = body;
  return backwardSweeps(foot.toe, body).map((sweep): Span => {
    const [heel, toe] = [foot.heel, foot.toe].map((path) => groundContact(path, sweep, motion, hipHeight));
    const isPlanted = toe.isPlanted.map((isToePlanted, i) => isToePlanted || heel.isPlanted[i]);
    const flags = isPlanted.includes(true) ? isPlanted : toe.isLow;
    return [sweep[0] + flags.indexOf(true), sweep[0] + flags.lastIndexOf(true) + 1];
  });
}

/** The stances of a foot under a body that stays where it is: the whole clip, unless the foot is lifted. */
export function standingStances({ heel, toe: path }: FootPaths, hipHeight: number): Span[] {
  const [heelLimit, toeLimit] = [heel, path].map((sole) => heightRange(sole)[0] + MIN_LIFT * hipHeight);
  const isDown = (i: number): boolean =>
    path[i % path.length].height <= toeLimit || heel[i % path.length].height <= heelLimit;
  const lifted = path.findIndex((_, i) => !isDown(i));
  if (lifted < 0) return [[0, path.length]];
  const spans: [number, number][] = [];
  for (let i = lifted + 1; i < lifted + path.length; i++)
    if (isDown(i) && isDown(i - 1)) spans[spans.length - 1][1]++;
    else if (isDown(i)) spans.push([i, i + 1]);
  return spans;
}
