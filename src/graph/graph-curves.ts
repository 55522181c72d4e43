import { CURVE_NAMES, NAMED_CURVES } from './curves.js';
import type { Curve } from './graph.js';
import { graphError } from './graph-error.js';

/** A graph's fade curves, each as evenly spaced weights. The named curves come first, as in `CURVE_NAMES`. */
export class Curves {
  readonly tables: Float64Array[] = [...NAMED_CURVES];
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
