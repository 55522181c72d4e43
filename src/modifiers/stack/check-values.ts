import { checkNumber, checkNumbers, invalidArgument } from '../../common/check.js';

/** Checks for `size` finite numbers, shared by `count` characters or given for each. Returns the stride: 0 if shared. */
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
