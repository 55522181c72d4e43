import { PhalanxError } from '../common/errors.js';
import { suggest } from '../common/suggest.js';

/** `graph.states.move.points[1]: ...` */
export function graphError(path: string, problem: string): PhalanxError {
  return new PhalanxError('invalid-graph', `${path}: ${problem}`);
}

export function unknownInGraph(
  path: string,
  kind: string,
  wanted: string,
  names: readonly string[],
): PhalanxError {
  return graphError(path, `no ${kind} "${wanted}". ${suggest(wanted, names)}`);
}

/** Runs a look-up whose errors start with `path`, and reports them as faults of the graph. */
export function inGraph<T>(lookUp: () => T): T {
  try {
    return lookUp();
  } catch (error) {
    if (!(error instanceof PhalanxError) || error.code === 'limit-exceeded') throw error;
    throw new PhalanxError('invalid-graph', error.message);
  }
}

export function pathTo(path: string, key: string | number): string {
  if (typeof key === 'number') return `${path}[${key}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;
}
