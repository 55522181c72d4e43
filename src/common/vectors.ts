// Converts the vectors, quaternions, colours and matrices of three.js and Babylon.js to and from flat numbers.
// They are recognised by their fields, so plain objects work too and neither library is imported.
import { checkNumbers, invalidArgument } from './check.js';

/** A `Vector2` of three.js or Babylon.js, or any object with these fields. */
export interface Vector2Like {
  x: number;
  y: number;
}

/** A `Vector3` of three.js or Babylon.js, or any object with these fields. */
export interface Vector3Like extends Vector2Like {
  z: number;
}

/** A `Quaternion` or `Vector4` of three.js or Babylon.js, or any object with these fields. */
export interface Vector4Like extends Vector3Like {
  w: number;
}

/** three.js's `Color`, Babylon.js's `Color3` or `Color4`, or any object with these fields. It is read as linear. */
export interface ColorLike {
  r: number;
  g: number;
  b: number;
  /** Default 1. Ignored where a call takes no alpha. */
  a?: number;
}

/** three.js's `Matrix4` or Babylon.js's `Matrix`. Both store their 16 numbers in the order that Phalanx uses. */
export type MatrixLike = { readonly elements: ArrayLike<number> } | { readonly m: ArrayLike<number> };

/** A `Matrix4` or a `Matrix` for a call to write to. */
export type MatrixOut = MatrixLike & { fromArray(numbers: number[]): unknown };

/** Two numbers, or an object with x and y. */
export type Vector2Input = ArrayLike<number> | Vector2Like;
/** Three numbers, or an object with x, y and z. */
export type Vector3Input = ArrayLike<number> | Vector3Like;
/** Four numbers in xyzw order, or an object with x, y, z and w. */
export type QuaternionInput = ArrayLike<number> | Vector4Like;
/** Linear rgb or rgba numbers, a colour object, or a vector that holds those numbers. */
export type ColorInput = ArrayLike<number> | ColorLike | Vector3Like;
/** 16 numbers in column-major order, or a matrix object. */
export type MatrixInput = ArrayLike<number> | MatrixLike;
/** A flat list of numbers, one object, or a list of objects. */
export type ListInput<Item> = ArrayLike<number> | Item | readonly Item[];

/** Any object that `toNumbers` can read. */
export type VectorObject = Vector2Like | Vector3Like | Vector4Like | ColorLike | MatrixLike;

type Shape = 'xy' | 'xyz' | 'xyzw' | 'color' | 'matrix';
type Fields = Partial<Vector4Like & ColorLike & Record<'elements' | 'm', ArrayLike<number>>>;

interface Kind {
  /** Numbers in one value. */
  readonly size: number;
  readonly shapes: readonly Shape[];
  /** For messages. */
  readonly expected: string;
}

/** What an argument can be. */
const KINDS = {
  vector2: { size: 2, shapes: ['xy'], expected: '2 numbers or a Vector2' },
  vector3: { size: 3, shapes: ['xyz'], expected: '3 numbers or a Vector3' },
  vector4: { size: 4, shapes: ['xyzw', 'color'], expected: '4 numbers, a Vector4 or a colour' },
  quaternion: {
    size: 4,
    shapes: ['xyzw'],
    expected: '4 numbers or a Quaternion (convert Euler angles to one)',
  },
  rgb: { size: 3, shapes: ['color', 'xyz'], expected: '3 numbers, a Vector3 or a colour' },
  rgba: { size: 4, shapes: ['color', 'xyz', 'xyzw'], expected: 'rgba numbers or a colour' },
  matrix: { size: 16, shapes: ['matrix'], expected: '16 numbers or a 4×4 matrix' },
} satisfies Record<string, Kind>;

export type VectorKind = keyof typeof KINDS;

function shapeOf(value: Fields | null): Shape | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (value.x !== undefined) {
    // three.js's Euler has x, y and z too, and is neither a position nor a quaternion.
    if ('isEuler' in value) return undefined;
    if (value.z === undefined) return 'xy';
    return value.w === undefined ? 'xyz' : 'xyzw';
  }
  if (value.r !== undefined) return 'color';
  return (value.elements ?? value.m)?.length === 16 ? 'matrix' : undefined;
}

/** Whether a value is an object other than a list, or a list that starts with an object. False for flat numbers. */
export function holdsObjects(value: unknown): value is object {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  // The vectors of three.js and Babylon.js have a `length` too, which is a method.
  const list = value as ArrayLike<unknown>;
  return typeof list.length !== 'number' || (typeof list[0] === 'object' && list[0] !== null);
}

function readObject(operation: string, what: string, value: Fields, kind: Kind): ArrayLike<number> {
  const shape = shapeOf(value);
  if (!shape || !kind.shapes.includes(shape)) throw invalidArgument(operation, what, kind.expected, value);
  if (shape === 'matrix') return (value.elements ?? value.m) as ArrayLike<number>;
  const numbers =
    shape === 'color' ? [value.r, value.g, value.b, value.a ?? 1] : [value.x, value.y, value.z, value.w ?? 1];
  numbers.length = kind.size;
  return numbers as number[];
}

/**
 * Flattens an object, or a list of objects, of the given kind. Anything else is returned as it is, with no copy, so
 * the caller still checks the length and the range of the numbers.
 *
 * @param count How many objects a list must have. Default: any number.
 */
export function toNumbers(
  operation: string,
  what: string,
  value: ListInput<VectorObject>,
  kind: VectorKind,
  count?: number,
): ArrayLike<number> {
  if (!holdsObjects(value)) return value;
  const spec: Kind = KINDS[kind];
  if (!Array.isArray(value)) return readObject(operation, what, value as Fields, spec);
  if (count !== undefined && value.length !== count)
    throw invalidArgument(
      operation,
      what,
      count === 1 ? spec.expected : `one value or a list of ${count}`,
      value,
    );
  if (Array.isArray(value[0]))
    throw invalidArgument(
      operation,
      what,
      'one flat list of numbers, as from .flat(), or a list of objects',
      value,
    );
  const flat = new Array<number>(value.length * spec.size);
  for (let item = 0; item < value.length; item++) {
    const numbers = readObject(operation, `each item of ${what}`, value[item], spec);
    for (let i = 0; i < spec.size; i++) flat[item * spec.size + i] = numbers[i];
  }
  return flat;
}

/** One value of the given kind, as finite numbers. Numbers are returned as they are, with no copy. */
export function readVector(
  operation: string,
  what: string,
  value: ArrayLike<number> | VectorObject,
  kind: VectorKind,
): ArrayLike<number> {
  const numbers = toNumbers(operation, what, value, kind, 1);
  checkNumbers(operation, what, numbers, KINDS[kind].size);
  return numbers;
}

/** Copies flat numbers into one vector or quaternion, or into each of a list. Throws before it writes anything. */
export function writeVectors<Out extends object>(
  operation: string,
  numbers: ArrayLike<number>,
  size: number,
  out: Out,
): Out {
  const items: Fields[] = Array.isArray(out) ? out : [out];
  const count = numbers.length / size;
  const [shape, name] = size === 3 ? ['xyz', 'Vector3'] : ['xyzw', 'Quaternion'];
  if (items.length !== count || items.some((item) => shapeOf(item) !== shape)) {
    const objects = count === 1 ? `a ${name}` : `a list of ${count} ${name}s`;
    throw invalidArgument(
      operation,
      'the output',
      `an array with room for ${numbers.length} numbers, or ${objects}`,
      out,
    );
  }
  items.forEach((item, index) => {
    item.x = numbers[index * size];
    item.y = numbers[index * size + 1];
    item.z = numbers[index * size + 2];
    if (size === 4) item.w = numbers[index * size + 3];
  });
  return out;
}

/** A matrix must be written through its own method, since Babylon.js caches what it derives from the numbers. */
export function isMatrixOut(out: unknown): out is MatrixOut {
  return shapeOf(out as Fields) === 'matrix' && typeof (out as MatrixOut).fromArray === 'function';
}
