import type { Curve, CurveName } from './graph.js';
import { graphError } from './graph-error.js';

export const CURVE_NAMES: readonly CurveName[] = ['linear', 'smooth', 'easeIn', 'easeOut', 'inertial'];

/** This curve's weights come from nodes/inertial-fade.ts, and not from its table. */
export const INERTIAL = CURVE_NAMES.indexOf('inertial');

/** The GPU extrapolates weights linearly, so a curve is cut into straight segments. The error is under 0.3%. */
const SEGMENTS = 16;

const smoothstep = (t: number): number => t * t * (3 - 2 * t);

const SHAPES: Record<CurveName, (t: number) => number> = {
  linear: (t) => t,
  smooth: smoothstep,
  easeIn: (t) => t * t,
  easeOut: (t) => t * (2 - t),
  inertial: smoothstep,
};

/** A graph's fade curves, each as evenly spaced weights. The named curves come first, as in `CURVE_NAMES`. */
export class Curves {
  readonly tables: Float64Array[] = CURVE_NAMES.map((name) => {
    const segments = name === 'linear' ? 1 : SEGMENTS;
    return Float64Array.from({ length: segments + 1 }, (_, i) => SHAPES[name](i / segments));
  });

  /** By index: the curve's name, or its points as JSON. */
  readonly names: string[] = [...CURVE_NAMES];
  private readonly indexByName = new Map<string, number>();

  /** Returns the curve's index in `tables`. */
  add(path: string, curve: Curve = 'linear'): number {
    if (typeof curve === 'string') return CURVE_NAMES.indexOf(curve);
    if (curve[0] !== 0 || curve.at(-1) !== 1)
      throw graphError(`${path}.curve`, 'a curve must start at 0 and end at 1, or the pose would jump.');
    const name = JSON.stringify(curve);
    if (!this.indexByName.has(name)) {
      this.indexByName.set(name, this.names.push(name) - 1);
      this.tables.push(Float64Array.from(curve));
    }
    return this.indexByName.get(name) as number;
  }
}
