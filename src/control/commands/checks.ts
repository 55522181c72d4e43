import { checkNumber, invalidArgument } from '../../common/check.js';
import { GRAPH_LIMITS } from '../../graph/limits.js';

/** A speed, a time or a parameter's value: small enough that products of them stay finite. */
export function checkSigned(operation: string, what: string, value: number): number {
  return checkNumber(operation, what, value, -GRAPH_LIMITS.number, GRAPH_LIMITS.number);
}

export function checkSeconds(operation: string, what: string, value: number): number {
  return checkNumber(operation, what, value, 0, GRAPH_LIMITS.number);
}

/** Checks one number for all, or one for each of `count` characters. */
export function checkPerId(
  operation: string,
  what: string,
  values: number | ArrayLike<number>,
  count: number,
  check = checkSigned,
): void {
  if (typeof values !== 'object' || values === null) check(operation, what, values);
  else if (values.length !== count) throw invalidArgument(operation, what, `one number, or ${count}`, values);
  else for (let i = 0; i < count; i++) check(operation, what, values[i]);
}
