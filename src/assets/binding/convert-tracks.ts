// Rewrites keys for other joint spaces. A joint's local transform becomes `before * local * after`.
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { POSE_FIELD, TRACK_WIDTH, type Track } from '../clip.js';
import { localMatrix } from '../pose.js';
import { clonePose } from '../sample-pose.js';
import type { Skeleton } from '../skeleton.js';
import { isAnimated, mergeTimes, TrackCursor } from '../track-keys.js';
import { areNear, decompose, meanScale, product, ROUNDING } from './transforms.js';

/** Keys a second, for motion that is resampled. */
const SAMPLE_RATE = 60;
const MAX_ADDED_KEYS = 100_000;
/** Seconds. Among smooth tracks, a step stays sharp by a key this long before it. */
const STEP_LEAD = 1e-3;
/** Relative. So little is not seen. */
const MAX_SHEAR = 0.02;
const IDENTITY = mat4d.identity();

/** Each change is linear in a track's values, so it is exact between keys too. */
export class Conversion {
  private readonly rotationBefore: Float64Array;
  private readonly rotationAfter: Float64Array;
  private readonly scale: number;

  /**
   * @param before From the parent's space in the source to the parent's space in the target. It scales evenly.
   * @param after From the joint's space in the target to its space in the source. It scales evenly, and does not translate.
   */
  constructor(
    readonly before: Float64Array,
    readonly after: Float64Array,
  ) {
    this.rotationBefore = decompose(before).rotation;
    this.rotationAfter = decompose(after).rotation;
    this.scale = meanScale(before) * meanScale(after);
  }

  /** The same track, if nothing changes. */
  convert(track: Track): Track {
    const { before, rotationBefore, rotationAfter, scale } = this;
    if (track.path === 'translation') {
      const [x, y, z] = track.values.subarray(track.interpolation === 'cubic' ? 3 : 0);
      if (areNear(IDENTITY, before, ROUNDING * Math.hypot(x, y, z))) return track;
      return mapValues(track, (value, isTangent) =>
        (isTangent ? vec3d.transformMat4Upper3x3 : vec3d.transformMat4)(value, before, value),
      );
    }
    if (track.path === 'rotation') {
      if (isIdentity(rotationBefore) && isIdentity(rotationAfter)) return track;
      return mapValues(track, (value) =>
        quatd.multiply(quatd.multiply(rotationBefore, value, value), rotationAfter, value),
      );
    }
    if (isIdentity(rotationAfter) && Math.abs(scale - 1) < ROUNDING) return track;
    // Each new axis takes the scales of the old axes, in the shares in which it lies along them.
    const shares = mat4d.fromQuat(quatd.conjugate(rotationAfter)).map((cosine) => cosine ** 2 * scale);
    return mapValues(track, (value) => vec3d.transformMat4Upper3x3(value, shares, value));
  }

  /** Whether a track scales unevenly, along axes that the target's joint does not have. */
  wouldShear({ path, values }: Track): boolean {
    if (path !== 'scale' || isIdentity(this.rotationAfter)) return false;
    const isOblique = (cosine: number): boolean =>
      Math.abs(cosine) > MAX_SHEAR && Math.abs(cosine) < 1 - MAX_SHEAR;
    const isUneven = (value: number, at: number): boolean =>
      Math.abs(value - values[at - (at % 3)]) > MAX_SHEAR * Math.abs(value);
    return mat4d.fromQuat(this.rotationAfter).some(isOblique) && values.some(isUneven);
  }
}

const isIdentity = (rotation: Float64Array): boolean => vec3d.length(rotation) < ROUNDING;

function mapValues(track: Track, change: (value: Float64Array, isTangent: boolean) => unknown): Track {
  const width = TRACK_WIDTH[track.path];
  const values = new Float32Array(track.values.length);
  const value = new Float64Array(width);
  for (let at = 0; at < values.length; at += width) {
    for (let i = 0; i < width; i++) value[i] = track.values[at + i];
    change(value, track.interpolation === 'cubic' && (at / width) % 3 !== 1);
    values.set(value, at);
  }
  return { ...track, values };
}

/**
 * Tracks that give the last joint of a chain the motion of the whole chain.
 *
 * @param chain Each joint is the parent of the next.
 * @param tracks All of those joints' tracks.
 */
export function mergeChain(
  skeleton: Skeleton,
  chain: readonly number[],
  tracks: readonly Track[],
  { before, after }: Conversion,
): Track[] {
  const { times, interpolation } = chooseTimes(tracks.filter(isAnimated));
  const merged = (['translation', 'rotation', 'scale'] as const).map((path) => {
    const values = new Float32Array(times.length * TRACK_WIDTH[path]);
    return { path, target: chain.at(-1)!, interpolation, times, values };
  });
  const pose = clonePose(skeleton.rest);
  const cursors = tracks.map((track) => new TrackCursor(track));
  let previous = quatd.identity();
  times.forEach((time, key) => {
    for (const cursor of cursors) {
      const { path, target } = cursor.track;
      cursor.sample(time, pose[POSE_FIELD[path]], target * TRACK_WIDTH[path]);
    }
    const locals = chain.map((joint) => localMatrix(pose, joint, mat4d.create()));
    const transform = decompose(product(before, ...locals, after));
    const sign = quatd.dot(transform.rotation, previous) < 0 ? -1 : 1;
    transform.rotation.set((previous = transform.rotation.map((value) => value * sign)));
    for (const { path, values } of merged) values.set(transform[path], key * TRACK_WIDTH[path]);
  });
  return merged;
}

/** The tracks' own times, and more between them, since a product of two motions is not linear. */
function chooseTimes(tracks: readonly Track[]): Pick<Track, 'times' | 'interpolation'> {
  if (tracks.length === 0) return { times: Float32Array.of(0), interpolation: 'linear' };
  const steps = tracks.filter(({ interpolation }) => interpolation === 'step');
  const keys = mergeTimes(tracks.map(({ times }) => times));
  if (steps.length === tracks.length) return { times: keys, interpolation: 'step' };
  const gap = Math.max(1 / SAMPLE_RATE, keys.at(-1)! / MAX_ADDED_KEYS);
  const times = [keys[0]];
  for (let key = 1; key < keys.length; key++) {
    const parts = Math.max(Math.round((keys[key] - keys[key - 1]) / gap), 1);
    for (let left = parts - 1; left >= 0; left--)
      times.push(keys[key] - ((keys[key] - keys[key - 1]) * left) / parts);
  }
  const leads = steps.flatMap((track) => [...track.times].map((time) => Math.max(time - STEP_LEAD, 0)));
  const distinct = new Set(Float32Array.from([...times, ...leads]));
  return { times: Float32Array.from(distinct).sort(), interpolation: 'linear' };
}
