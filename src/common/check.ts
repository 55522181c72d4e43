// Argument checks for public calls. They allocate only when they throw, so hot paths can use them.
import { PhalanxError } from './errors.js';
import { suggest } from './suggest.js';
import { toText } from './to-text.js';

const VECTOR_FIELDS = ['x', 'y', 'z', 'w', 'order', 'r', 'g', 'b', 'a'];

/** Spells out a vector, a colour or Euler angles, since these are easily mixed up. */
function showObject(value: object): string {
  if (!('x' in value || 'r' in value)) return 'an object';
  const fields = VECTOR_FIELDS.filter((key) => key in value);
  return `{ ${fields.map((key) => `${key}: ${toText(Reflect.get(value, key))}`).join(', ')} }`;
}

function show(value: unknown): string {
  if (typeof value === 'string') return `"${value}"`;
  if (typeof value !== 'object' || value === null) return String(value);
  const list = value as ArrayLike<unknown>;
  if (typeof list.length !== 'number') return showObject(value);
  if (list[0] && typeof list[0] === 'object') return `a list of ${list.length}`;
  return list.length > 4 ? `${list.length} values` : `[${Array.from(list, toText).join(', ')}]`;
}

/** `spawn: scale must be a finite number, not NaN.` */
export function invalidArgument(
  operation: string,
  what: string,
  expected: string,
  value: unknown,
): PhalanxError {
  return new PhalanxError(
    'invalid-argument',
    `${operation}: ${what} must be ${expected}, not ${show(value)}.`,
  );
}

export function checkNumber(
  operation: string,
  what: string,
  value: number,
  min = -Infinity,
  max = Infinity,
): number {
  if (Number.isFinite(value) && value >= min && value <= max) return value;
  let range = '';
  if (max < Infinity) range = min > -Infinity ? ` from ${min} to ${max}` : ` of at most ${max}`;
  else if (min > -Infinity) range = ` of at least ${min}`;
  throw invalidArgument(operation, what, `a finite number${range}`, value);
}

export function checkInteger(
  operation: string,
  what: string,
  value: number,
  min: number,
  max: number,
): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalidArgument(operation, what, `a whole number from ${min} to ${max}`, value);
}

/** Exactly `length` numbers, each still finite as a 32-bit float. */
export function checkNumbers(
  operation: string,
  what: string,
  values: ArrayLike<number>,
  length: number,
): void {
  if (values?.length !== length) throw invalidArgument(operation, what, `${length} numbers`, values);
  if ((values instanceof Float32Array || values instanceof Float64Array) && fitsFloat32(values)) return;
  for (let i = 0; i < length; i++) {
    if (typeof values[i] !== 'number' || !Number.isFinite(Math.fround(values[i]))) {
      throw invalidArgument(operation, `${what}[${i}]`, 'a finite number', values[i]);
    }
  }
}

/** A quick check for long lists: a sum of magnitudes is finite only if every number is. */
function fitsFloat32(values: Float32Array | Float64Array): boolean {
  const { length } = values;
  let sum = 0;
  let i = 0;
  for (; i + 2 < length; i += 3)
    sum += Math.abs(values[i]) + Math.abs(values[i + 1]) + Math.abs(values[i + 2]);
  for (; i < length; i++) sum += Math.abs(values[i]);
  return Number.isFinite(Math.fround(sum));
}

export function checkList<T>(operation: string, what: string, list: readonly T[]): readonly T[] {
  if (Array.isArray(list)) return list;
  throw invalidArgument(operation, what, 'a list', list);
}

export function checkBoolean(operation: string, what: string, value: boolean): boolean {
  if (typeof value === 'boolean') return value;
  throw invalidArgument(operation, what, 'true or false', value);
}

export function checkChoice<T extends string>(
  operation: string,
  what: string,
  value: T,
  choices: readonly T[],
): T {
  if (choices.includes(value)) return value;
  throw invalidArgument(
    operation,
    what,
    `one of ${choices.map((choice) => `'${choice}'`).join(', ')}`,
    value,
  );
}

/** Refuses a mistyped option, which would otherwise be ignored in silence. */
export function checkOptions(operation: string, options: object, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null)
    throw invalidArgument(operation, 'options', 'an object', options);
  for (const key in options) {
    if (!known.includes(key)) {
      throw new PhalanxError(
        'invalid-argument',
        `${operation}: unknown option "${key}". ${suggest(key, known)}`,
      );
    }
  }
}
