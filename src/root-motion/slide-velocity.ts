// In: a clip in place. Out: the median velocity at which its lowest joints slide backward.
// Programs have tuned blend spaces and saved games on these numbers, so they must not change. `measureGait` makes a
// closer fit, from the soles alone.
import type { Clip } from '../assets/clip.js';
import { modelMatrices } from '../assets/pose.js';
import { sampleClip } from '../assets/sample-pose.js';
import { statureOf } from '../assets/stature.js';
import { median } from '../common/median.js';

const SAMPLES_PER_SECOND = 120;
const MAX_SAMPLES = 1024;
/** A foot counts as planted in this lowest fraction of its range of heights. */
const PLANTED_SHARE = 0.15;
/** An ankle may dip in mid-air, so its toes must also be in this lowest fraction of their range. */
const TOES_DOWN_SHARE = 0.3;
/** Fractions of the skeleton's size. */
const MIN_STRIDE = 0.02;
const MAX_FOOT_HEIGHT = 0.1;
/** Skeleton sizes per second, below which a clip counts as standing still. */
const MIN_SPEED = 0.02;

/** A joint's model-space coordinates at each sample. */
type Path = readonly [x: number[], y: number[], z: number[]];

interface Foot {
  readonly path: Path;
  /** For an ankle: the path of its toes. */
  readonly toes?: Path;
}

function spread(values: readonly number[]): number {
  return Math.max(...values) - Math.min(...values);
}

/** For each sample, whether the joint is in the lowest `share` of its range of heights. */
function whenLow([, y]: Path, share: number): boolean[] {
  const highest = Math.min(...y) + share * spread(y);
  return y.map((height) => height <= highest);
}

function tracePaths(clip: Clip, intervals: number): Path[] {
  const { skeleton } = clip;
  const paths = skeleton.names.map((): Path => [[], [], []]);
  const pose = sampleClip(clip, 0);
  const matrices = new Float64Array(skeleton.jointCount * 16);
  for (let i = 0; i <= intervals; i++) {
    modelMatrices(skeleton.parents, sampleClip(clip, (clip.duration * i) / intervals, pose), matrices);
    paths.forEach((path, joint) => path.forEach((axis, k) => axis.push(matrices[joint * 16 + 12 + k])));
  }
  return paths;
}

function findFeet(clip: Clip, paths: readonly Path[]): Foot[] {
  const { size, body } = statureOf(clip.skeleton);
  const pathOf = (bone: string): Path | undefined => paths[clip.skeleton.humanoid.get(bone) ?? -1];
  const named = ['Left', 'Right'].flatMap((side): Foot[] => {
    const [path, toes] = [pathOf(`${side}Foot`), pathOf(`${side}Toes`)];
    return [...(path ? [{ path, toes }] : []), ...(toes ? [{ path: toes }] : [])];
  });
  if (named.length > 0) return named;
  const moving = body
    .map((joint) => paths[joint])
    .filter(([x, , z]) => Math.hypot(spread(x), spread(z)) > MIN_STRIDE * size);
  const lowest = Math.min(...moving.map(([, y]) => Math.min(...y)));
  return moving
    .filter(([, y]) => Math.min(...y) <= lowest + MAX_FOOT_HEIGHT * size)
    .map((path) => ({ path }));
}

/** Units per second in model space, with y = 0. @param joints The feet. They are detected by default. */
export function slideVelocity(clip: Clip, joints?: readonly number[]): [number, number, number] {
  if (clip.duration === 0) return [0, 0, 0];

  const intervals = Math.min(Math.max(Math.round(clip.duration * SAMPLES_PER_SECOND), 32), MAX_SAMPLES);
  const paths = tracePaths(clip, intervals);
  const perSecond = intervals / clip.duration;
  const slides: [number[], number[]] = [[], []];
  for (const { path, toes } of joints?.map((joint): Foot => ({ path: paths[joint] })) ??
    findFeet(clip, paths)) {
    const [x, , z] = path;
    const areToesDown = toes && whenLow(toes, TOES_DOWN_SHARE);
    const isPlanted = whenLow(path, PLANTED_SHARE).map((isLow, i) => isLow && (areToesDown?.[i] ?? true));
    for (let i = 0; i < intervals; i++) {
      if (!isPlanted[i] || !isPlanted[i + 1]) continue;
      slides[0].push((x[i] - x[i + 1]) * perSecond);
      slides[1].push((z[i] - z[i + 1]) * perSecond);
    }
  }
  // The median ignores heel strike and toe-off, when the foot is low but moving.
  const [x, z] = slides.map((values) => median(values) ?? 0);
  return Math.hypot(x, z) < MIN_SPEED * statureOf(clip.skeleton).size ? [0, 0, 0] : [x, 0, z];
}
