// In: a clip and a foot. Out: where its heel and its toe are, and how they move, over the clip.
import type { Clip } from '../assets/clip.js';
import { matrixAt } from '../assets/pose.js';
import { statureOf } from '../assets/stature.js';
import { mat4d, vec3d } from '../common/math/index.js';
import { feetOf, footJoints, soleHeight, stanceOf } from './feet.js';
import { JointChain } from './joint-chain.js';

/** The middle of one of a clip's even intervals, in model space. */
export interface SoleSample {
  readonly x: number;
  readonly z: number;
  readonly height: number;
  /** Units per second: the velocity of the body at which this point would stand still. */
  readonly slideX: number;
  readonly slideZ: number;
}

export type SolePath = readonly SoleSample[];

/** A foot rolls from its first joint to its last. A foot of one joint has the same path for both. */
export interface FootPaths {
  readonly heel: SolePath;
  readonly toe: SolePath;
}

/** A joint that rests higher, as a share of the hips' height, stands for a whole leg or shin that ends on the ground. */
const MAX_ANKLE_HEIGHT = 0.4;
/** A foot may be planted in this lowest share of its range of heights, or this share of the hips' height if that is more. */
const LOW = { ofLift: 0.15, ofHips: 0.005 };
/** As a share of the hips' height: a foot that rises less is not lifted. */
export const MIN_LIFT = 0.03;
/** A resting foot rises or sinks by less than its range of heights in this many seconds. */
const MIN_RESTING_RISE_TIME = 0.5;
const SAMPLES_PER_SECOND = 60;
const INTERVALS = { min: 96, max: 2048 };

/** x, y and z at the ends of the intervals, of the point that lies `depth` below a joint at rest. */
function tracePoint(clip: Clip, joint: number, depth: number, intervals: number): Float64Array {
  const rest = matrixAt(statureOf(clip.skeleton).matrices, joint);
  const local = vec3d.transformMat4([rest[12], rest[13] - depth, rest[14]], mat4d.inverse(rest));
  // A joint of scale 0 has no inverse.
  if (!local.every(Number.isFinite)) local.fill(0);
  const chain = new JointChain(clip, joint);
  const points = new Float64Array((intervals + 1) * 3);
  const point = vec3d.create();
  for (let i = 0; i <= intervals; i++)
    points.set(vec3d.transformMat4(local, chain.sample((clip.duration * i) / intervals), point), i * 3);
  return points;
}

/** The path of the point that lies `depth` below a joint at rest. */
export function tracePath(clip: Clip, joint: number, depth = 0): SolePath {
  const intervals = Math.min(
    Math.max(Math.round(clip.duration * SAMPLES_PER_SECOND), INTERVALS.min),
    INTERVALS.max,
  );
  const p = tracePoint(clip, joint, depth, intervals);
  const perSecond = intervals / clip.duration;
  return Array.from({ length: intervals }, (_, i) => {
    const at = i * 3;
    return {
      x: (p[at] + p[at + 3]) / 2,
      height: (p[at + 1] + p[at + 4]) / 2,
      z: (p[at + 2] + p[at + 5]) / 2,
      slideX: (p[at] - p[at + 3]) * perSecond,
      slideZ: (p[at + 2] - p[at + 5]) * perSecond,
    };
  });
}

export function traceFoot(clip: Clip, foot: number): FootPaths {
  const { skeleton } = clip;
  const last = footJoints(skeleton, foot).at(-1)!;
  const height = statureOf(skeleton).matrices[last * 16 + 13] - soleHeight(skeleton);
  // A joint that the caller chose, such as a crawler's hand, may also be high at rest.
  const isLeg =
    feetOf(skeleton).includes(foot) &&
    skeleton.humanoid.size === 0 &&
    height > MAX_ANKLE_HEIGHT * stanceOf(skeleton).hipHeight;
  const toe = tracePath(clip, last, isLeg ? height : 0);
  return { toe, heel: last === foot || isLeg ? toe : tracePath(clip, foot) };
}

/** The least and the greatest height of some samples. */
export function heightRange(samples: SolePath): [lowest: number, highest: number] {
  const heights = samples.map(({ height }) => height);
  return [Math.min(...heights), Math.max(...heights)];
}

export function isLifted(path: SolePath, hipHeight: number): boolean {
  const [lowest, highest] = heightRange(path);
  return highest - lowest > MIN_LIFT * hipHeight;
}

/** The samples at which the foot may be planted. */
export function lowSamples(path: SolePath, hipHeight: number): SolePath {
  const [lowest, highest] = heightRange(path);
  const limit = lowest + Math.max(LOW.ofLift * (highest - lowest), LOW.ofHips * hipHeight);
  return path.filter(({ height }) => height <= limit);
}

/** The low samples, without those at which the foot is landing or leaving. */
export function restingSamples(path: SolePath, duration: number, hipHeight: number): SolePath {
  const low = new Set(lowSamples(path, hipHeight));
  const [lowest, highest] = heightRange(path);
  const maxRise = (((highest - lowest) / MIN_RESTING_RISE_TIME) * duration) / path.length;
  const rise = (i: number): number => ((path[i + 1] ?? path[i]).height - (path[i - 1] ?? path[i]).height) / 2;
  return path.filter((at, i) => low.has(at) && Math.abs(rise(i)) < maxRise);
}
