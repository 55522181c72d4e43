import { invalidArgument } from './check.js';

/** One character's id, or a list of them. */
export type Ids = number | ArrayLike<number>;

/** For a call that takes one id. Without this check, a list would be reported as a stale id. */
export function checkSingleId(operation: string, id: number): void {
  if (typeof id === 'object' && id !== null) throw invalidArgument(operation, 'the id', 'a single id', id);
}
