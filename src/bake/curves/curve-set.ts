// In: the curves that a crowd's clips, materials, modifiers and options name.
// Out: a skeleton and clips in which those curves are morphs. Packing, blending, masks and overrides need no other code.
import type { Clip, ClipCurve } from '../../assets/clip.js';
import type { Mesh } from '../../assets/mesh.js';
import { Skeleton } from '../../assets/skeleton.js';
import { cached } from '../../common/cached.js';
import type { CurveTrack } from '../clips/tolerances.js';
import { CurveSlots } from './curve-slots.js';

/** A curve that stays within this of 0 is as exact as a morph weight. The error of any other grows with its values. */
const USUAL_MAGNITUDE = 4;

export interface CurveSources {
  readonly skeleton: Skeleton;
  readonly meshes: readonly Mesh[];
  readonly clips: Iterable<Clip>;
  /** The crowd's `curves` option: each name, with its rest value if it is given one. */
  readonly declared: ReadonlyMap<string, number | undefined>;
  /** With the curves that the crowd's modifiers name. The others are added to it. */
  readonly slots?: CurveSlots;
}

const setsBySkeleton = new WeakMap<Skeleton, Map<string, CurveSet>>();
const magnitudes = new WeakMap<ClipCurve, number>();

/** Crowds with the same skeleton and curves get the same object, and so share clip tables. */
export class CurveSet {
  /** The character's skeleton, with a morph for each slot. */
  readonly skeleton: Skeleton;
  private readonly boundClips = new WeakMap<Clip, Clip>();

  /** @param restWeights Of the morphs, and then of the curves. */
  private constructor(
    { name, names, parents, rest, morphs }: Skeleton,
    readonly slots: ReadonlyMap<string, number>,
    restWeights: Float32Array,
  ) {
    this.skeleton = new Skeleton({
      ...{ name, names, parents },
      rest: { ...rest, morphs: restWeights },
      morphs: Array.from(restWeights, (_, slot) => morphs[slot] ?? { name: '', node: '' }),
    });
  }

  /** Undefined if there are no curves. */
  static of(sources: CurveSources): CurveSet | undefined {
    const { skeleton, meshes, declared, slots = new CurveSlots(skeleton) } = sources;
    const ofClips = [...sources.clips].flatMap(({ curves }) => curves ?? []);
    const ofMaterials = meshes.flatMap(({ material }) => material.curves ?? []);
    for (const curve of ofClips) if (magnitudeOf(curve) > USUAL_MAGNITUDE) slots.add(curve.name, true);
    // The clips that will have these are not known yet.
    for (const name of declared.keys()) slots.add(name, true);
    for (const { name } of ofClips) slots.add(name, false);
    for (const { curve } of ofMaterials) slots.add(curve, false);
    if (slots.byName.size === 0) return undefined;

    const restWeights = new Float32Array(slots.end);
    restWeights.set(skeleton.rest.morphs);
    const rests = [
      ...declared,
      ...ofClips.map(({ name, rest }) => [name, rest] as const),
      ...ofMaterials.map(({ curve, from }) => [curve, from] as const),
    ];
    // The first that is given counts.
    for (const [name, rest] of rests.reverse())
      if (rest !== undefined) restWeights[slots.byName.get(name) as number] = rest;

    const known = cached(setsBySkeleton, skeleton, () => new Map<string, CurveSet>());
    const key = JSON.stringify([[...slots.byName], [...restWeights]]);
    return cached(known, key, () => new CurveSet(skeleton, slots.byName, restWeights));
  }

  /** A clip of the character's skeleton as a clip of `skeleton`. Curves that have no slot are left out. */
  bind(clip: Clip): Clip {
    return cached(this.boundClips, clip, () => {
      const { curves = [], ...rest } = clip;
      const tracks = new Map<number, CurveTrack>();
      for (const curve of curves) {
        const { name, interpolation, times, values } = curve;
        const target = this.slots.get(name);
        if (target === undefined || tracks.has(target)) continue;
        const errorScale = Math.max(magnitudeOf(curve) / USUAL_MAGNITUDE, 1);
        tracks.set(target, { path: 'morph', target, interpolation, times, values, errorScale });
      }
      return { ...rest, skeleton: this.skeleton, tracks: [...clip.tracks, ...tracks.values()] };
    });
  }
}

/** The largest distance from 0 of the curve's rest value and its keys. */
function magnitudeOf(curve: ClipCurve): number {
  return cached(magnitudes, curve, () => {
    const { values, interpolation, rest = 0 } = curve;
    const [first, step] = interpolation === 'cubic' ? [1, 3] : [0, 1];
    let magnitude = Math.abs(rest);
    for (let at = first; at < values.length; at += step)
      magnitude = Math.max(magnitude, Math.abs(values[at]));
    return magnitude;
  });
}
