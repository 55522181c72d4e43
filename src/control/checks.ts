import { checkNumber } from '../common/check.js';
import { GRAPH_LIMITS } from '../graph/limits.js';

/** A speed, a time or a parameter's value: small enough that products of them stay finite. */
export function checkSigned(operation: string, what: string, value: number): number {
  return checkNumber(operation, what, value, -GRAPH_LIMITS.number, GRAPH_LIMITS.number);
}

export function checkSeconds(operation: string, what: string, value: number): number {
  return checkNumber(operation, what, value, 0, GRAPH_LIMITS.number);
}
