// Checks the arguments of orders. Each is one value for all the characters, or one each.
import { checkNumber, checkNumbers, invalidArgument } from '../common/check.js';
import { toNumbers, type ListInput, type Vector3Like } from '../common/vectors.js';
import { MAX_DISTANCE } from './layout.js';
import { oneOrEach } from './settings.js';

/** Flat xyz: 3 numbers, or 3 for each of `count`. None is farther from 0 than `limit`. */
export function checkVectors(
  operation: string,
  what: string,
  given: ListInput<Vector3Like>,
  count: number,
  limit: number,
): ArrayLike<number> {
  const numbers = toNumbers(operation, what, given, 'vector3');
  if (numbers?.length !== 3 && numbers?.length !== count * 3)
    throw invalidArgument(operation, what, count === 1 ? '3 numbers' : `3 numbers, or ${count * 3}`, given);
  checkNumbers(operation, what, numbers, numbers.length);
  for (let i = 0; i < numbers.length; i++)
    if (Math.abs(numbers[i]) > limit) checkNumber(operation, `${what}[${i}]`, numbers[i], -limit, limit);
  return numbers;
}

/** One number, or one for each of `count`. */
export function checkScalars(
  operation: string,
  what: string,
  given: number | ArrayLike<number>,
  count: number,
  min?: number,
  max?: number,
): ArrayLike<number> {
  const numbers = oneOrEach(operation, what, given, count);
  for (let i = 0; i < numbers.length; i++) checkNumber(operation, what, numbers[i], min, max);
  return numbers;
}

export function checkDistances(
  operation: string,
  what: string,
  given: number | ArrayLike<number>,
  count: number,
): ArrayLike<number> {
  return checkScalars(operation, what, given, count, 0, MAX_DISTANCE);
}
