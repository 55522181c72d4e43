import { checkOptions, invalidArgument } from '../common/check.js';
import { checkClip, type Clip } from './clip.js';
import { modelMatrices } from './pose.js';
import { sampleClip } from './sample-clip.js';
import { statureOf } from './stature.js';

export interface MeasureVelocityOptions {
  /** The joints that touch the ground. Default: a humanoid's feet and toes, or else the lowest moving joints. */
  feet?: readonly string[];
}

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

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1] ?? 0;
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
  const { size } = statureOf(clip.skeleton);
  const pathOf = (bone: string): Path | undefined => paths[clip.skeleton.humanoid.get(bone) ?? -1];
  const named = ['Left', 'Right'].flatMap((side): Foot[] => {
    const [path, toes] = [pathOf(`${side}Foot`), pathOf(`${side}Toes`)];
    return [...(path ? [{ path, toes }] : []), ...(toes ? [{ path: toes }] : [])];
  });
  if (named.length > 0) return named;
  const moving = paths.filter(([x, , z]) => Math.hypot(spread(x), spread(z)) > MIN_STRIDE * size);
  const lowest = Math.min(...moving.map(([, y]) => Math.min(...y)));
  return moving
    .filter(([, y]) => Math.min(...y) <= lowest + MAX_FOOT_HEIGHT * size)
    .map((path) => ({ path }));
}

/**
 * The velocity at which an in-place clip must travel for its planted feet to stand still: metres per second
 * in model space, with y = 0. It is zero for an idle, and near zero for a clip that already travels.
 * Use it to place a gait in a blend space; `clip(name, { velocity: 'auto' })` gives it to root motion.
 *
 * @example
 * const [, , speed] = measureVelocity(knight.clips.get('Walking_A'));
 */
export function measureVelocity(clip: Clip, options: MeasureVelocityOptions = {}): [number, number, number] {
  checkClip('measureVelocity', clip);
  checkOptions('measureVelocity', options, ['feet']);
  const { feet } = options;
  if (feet !== undefined && (!Array.isArray(feet) || feet.length === 0))
    throw invalidArgument('measureVelocity', 'feet', 'a list of at least one joint name', feet);
  const joints = feet?.map((name) => clip.skeleton.joint(name, 'measureVelocity'));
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
  const [x, z] = slides.map(median);
  return Math.hypot(x, z) < MIN_SPEED * statureOf(clip.skeleton).size ? [0, 0, 0] : [x, 0, z];
}
