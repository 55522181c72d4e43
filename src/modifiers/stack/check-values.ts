import { checkNumber, checkNumbers, invalidArgument } from '../../common/check.js';

/** `size` finite numbers for all of `count` characters, or for each. Returns the step from one's to the next's. */
export function checkSpread(
  operation: string,
  what: string,
  values: ArrayLike<number>,
  size: number,
  count: number,
): number {
  const isShared = values?.length === size;
  if (!isShared && count !== 1 && values?.length !== size * count)
    throw invalidArgument(
      operation,
      what,
      `${size} numbers for all, or ${size * count} for one set each`,
      values,
    );
  checkNumbers(operation, what, values, isShared ? size : size * count);
  return isShared ? 0 : size;
}

export function checkEach(
  operation: string,
  what: string,
  values: ArrayLike<number>,
  min: number,
  max?: number,
): void {
  for (let i = 0; i < values.length; i++) checkNumber(operation, what, values[i], min, max);
}
