// Turns keys given for morphs and expressions into one track per morph, by the rules of `expression.ts`.
import type { ClipCurve, Track } from './clip.js';
import { overrideFactor, ownWeight, suppression, type Expression } from './expression.js';
import { sampleTrack } from './sample-clip.js';

/** Keys are added until interpolating them is this close to the true weight. */
const TOLERANCE = 5e-4;
/** Seconds. A jump becomes a ramp no longer than this. */
const MIN_KEY_GAP = 1e-4;
/** Where an interval is compared with its chord. The middle alone would miss an S-curve. */
const PROBES = [0.25, 0.5, 0.75];

/** A morph track, whose own `target` is ignored, and the morph index or expression that it drives. */
export interface MorphSource {
  readonly target: number | Expression;
  readonly track: Track;
}

/** A value by time, in seconds. */
type Curve = (time: number) => number;

/** One term of a morph's weight. */
interface Term {
  readonly track: Track;
  /** The binding's weight. */
  readonly weight: number;
  /** The track, and the tracks of the expressions that override it. */
  readonly inputs: readonly Track[];
  /** Whether the term is just `track` × `weight`. */
  readonly isProportional: boolean;
  readonly at: Curve;
  /** The curves that `at` is made from. Wherever one of them has a corner, `at` may have one too. */
  readonly parts: readonly Curve[];
}

/**
 * Sources that share a morph add up on it. Of several sources for one expression, the first counts.
 * Each track is computed lazily, so that a caller can pause in between.
 */
export function* mixMorphTracks(sources: readonly MorphSource[]): Generator<Track> {
  const expressionTracks = tracksByExpression(sources);
  const terms = new Map<number, Term[]>();
  const add = (morph: number, term: Term): void => {
    if (!terms.has(morph)) terms.set(morph, []);
    terms.get(morph)!.push(term);
  };
  for (const { target, track } of sources) {
    if (typeof target === 'number') {
      add(target, {
        track,
        weight: 1,
        inputs: [track],
        isProportional: true,
        at: samplerOf(track),
        parts: [],
      });
    } else if (expressionTracks.get(target) === track) {
      const term = expressionTerm(target, expressionTracks);
      for (const { morph, weight } of target.bindings) add(morph, { ...term, weight });
    }
  }
  for (const [target, list] of terms) yield { ...sumTerms(list), target };
}

/** `own`, and the final weight of each expression among the sources as a curve of its name, unless `own` has that name. */
export function withExpressionCurves(
  own: readonly ClipCurve[] | undefined,
  sources: readonly MorphSource[],
): readonly ClipCurve[] | undefined {
  const tracks = tracksByExpression(sources);
  const taken = new Set(own?.map(({ name }) => name));
  const added = [...tracks.keys()]
    .filter(({ name }) => !taken.has(name))
    .map((expression) => {
      const { interpolation, times, values } = sumTerms([
        { ...expressionTerm(expression, tracks), weight: 1 },
      ]);
      return { name: expression.name, interpolation, times, values };
    });
  return added.length > 0 ? [...(own ?? []), ...added] : own;
}

function tracksByExpression(sources: readonly MorphSource[]): Map<Expression, Track> {
  const tracks = new Map<Expression, Track>();
  for (const { target, track } of sources)
    if (typeof target !== 'number' && !tracks.has(target)) tracks.set(target, track);
  return tracks;
}

function samplerOf(track: Track): Curve {
  const sample = [0];
  return (time) => (sampleTrack(track, time, sample), sample[0]);
}

function expressionTerm(
  expression: Expression,
  tracks: ReadonlyMap<Expression, Track>,
): Omit<Term, 'weight'> {
  const track = tracks.get(expression)!;
  const overriders = expression.overriders.flatMap((overrider) => {
    const track = tracks.get(overrider.expression);
    if (!track) return [];
    const valueAt = samplerOf(track);
    return { track, at: (time: number) => suppression(overrider, valueAt(time)) };
  });
  const valueAt = samplerOf(track);
  const own: Curve = (time) => ownWeight(expression, valueAt(time));
  const factor: Curve = (time) =>
    overrideFactor(
      expression,
      overriders.reduce((sum, { at }) => sum + at(time), 0),
    );
  const isProportional = !expression.isBinary && overriders.length === 0 && staysInRange(track);
  return {
    track,
    inputs: [track, ...overriders.map(({ track }) => track)],
    isProportional,
    at: (time) => own(time) * factor(time),
    parts: isProportional ? [] : [own, ...overriders.map(({ at }) => at), factor],
  };
}

/** Whether the curve stays from 0 to 1. A spline does if its Bézier control points do. */
function staysInRange({ interpolation, times, values }: Track): boolean {
  const inRange = (value: number): boolean => value >= 0 && value <= 1;
  if (interpolation !== 'cubic') return values.every(inRange);
  return times.every((time, key) => {
    const [arriving, value, leaving] = values.subarray(key * 3, key * 3 + 3);
    const [before, after] = [time - (times[key - 1] ?? time), (times[key + 1] ?? time) - time];
    return [value - (arriving * before) / 3, value, value + (leaving * after) / 3].every(inRange);
  });
}

function sumTerms(terms: readonly Term[]): Track {
  const [{ track, weight, isProportional }] = terms;
  if (terms.length === 1 && isProportional)
    return weight === 1 ? track : { ...track, values: track.values.map((value) => value * weight) };
  const inputs = terms.flatMap((term) => term.inputs);
  const at = (time: number): number => terms.reduce((sum, term) => sum + term.at(time) * term.weight, 0);
  const keyTimes = new Set<number>();
  for (const times of new Set(inputs.map(({ times }) => times))) for (const time of times) keyTimes.add(time);
  for (const input of new Set(inputs)) for (const time of turningTimes(input)) keyTimes.add(time);
  const keys: Float32Array = Float32Array.from(keyTimes).sort();
  const isStep = inputs.every(({ interpolation }) => interpolation === 'step');
  const isLinear = terms.every((term) => term.isProportional && term.track.interpolation === 'linear');
  // The parts go first, since probing their product alone could miss a pulse between two of their corners.
  const curves = isStep || isLinear ? [] : [...terms.flatMap(({ parts }) => parts), at];
  const times = curves.reduce(refine, keys);
  const values = times.map(at);
  const matters = (_: number, key: number): boolean =>
    values[key] !== values[key - 1] || values[key] !== values[key + 1];
  return {
    ...track,
    interpolation: isStep ? 'step' : 'linear',
    times: times.filter(matters),
    values: values.filter(matters),
  };
}

/** Where a spline turns between its keys. Once it is clamped, a low peak would be too brief for the probes to find. */
function* turningTimes({ interpolation, times, values }: Track): Generator<number> {
  for (let key = 0; interpolation === 'cubic' && key + 1 < times.length; key++) {
    const interval = times[key + 1] - times[key];
    const [from, leaving, arriving, to] = values.subarray(key * 3 + 1, key * 3 + 5);
    // The slope is a t² + b t + c, for t from 0 to 1.
    const meanSlope = (to - from) / interval;
    const [a, b, c] = [
      3 * (leaving + arriving) - 6 * meanSlope,
      6 * meanSlope - 4 * leaving - 2 * arriving,
      leaving,
    ];
    const q = -(b + (b < 0 ? -1 : 1) * Math.sqrt(b * b - 4 * a * c)) / 2;
    for (const t of [q / a, c / q]) if (t > 0 && t < 1) yield Math.fround(times[key] + t * interval);
  }
}

/** `keys`, and times between them wherever the curve bends or jumps. */
function refine(keys: Float32Array, at: Curve): Float32Array {
  const isStraight = (start: number, end: number): boolean => {
    const [from, to] = [at(start), at(end)];
    return PROBES.every(
      (t) => !(Math.abs(at(start + (end - start) * t) - from - (to - from) * t) > TOLERANCE),
    );
  };
  const times = [keys[0]];
  for (const key of keys.subarray(1)) {
    for (let start = times[times.length - 1]; start < key; times.push(start)) {
      if (isStraight(start, key)) start = key;
      else start = endOfStraightRun(start, key, isStraight);
    }
  }
  return Float32Array.from(times);
}

/** By bisection. At a jump, where no run is straight, it returns a time just after `start`. */
function endOfStraightRun(
  start: number,
  limit: number,
  isStraight: (start: number, end: number) => boolean,
): number {
  let [low, high] = [start, limit];
  for (;;) {
    const middle = Math.fround((low + high) / 2);
    if (high - low < MIN_KEY_GAP || middle === low || middle === high) return low > start ? low : high;
    if (isStraight(start, middle)) low = middle;
    else high = middle;
  }
}
