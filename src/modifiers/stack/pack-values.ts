// In: a modifier's settings, inputs or list items. Out: the 32-bit words that its shader's loaders read.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { toNumbers, type VectorKind, type VectorObject } from '../../common/vectors.js';
import type { PackedType, Scalar } from '../../wgsl/packed-layout.js';
import type { StructValue, StructValues } from './define-modifier.js';

/** Gives the word for a `Joint` from its index in the skeleton. */
export type JointCoder = (joint: number) => number;

export const NO_JOINT = 0xffffffff;

const VECTOR_KINDS: Partial<Record<string, VectorKind>> = { vec2: 'vector2', vec3: 'rgb', vec4: 'vector4' };
const bits = new Uint32Array(1);
const asFloat = new Float32Array(bits.buffer);

export function floatBits(value: number): number {
  asFloat[0] = value;
  return bits[0];
}

/** The objects that can stand for a vector, or for each vector of an array. Undefined for other types. */
export function vectorKind({ name, element }: PackedType): VectorKind | undefined {
  return element && (VECTOR_KINDS[name.slice(0, 4)] ?? vectorKind(element));
}

/** The words for a value. `what` names it in a message. */
export function packValue(
  operation: string,
  what: string,
  type: PackedType,
  value: StructValue | undefined,
  codeJoint: JointCoder,
): number[] {
  if (value === undefined) return type.scalars.map((scalar) => (scalar === 'Joint' ? NO_JOINT : 0));
  const { fields, element } = type;
  if (fields) {
    const values = value as StructValues;
    const names = fields.map(({ name }) => name);
    checkOptions(`${operation}: ${what}`, values, names);
    return fields.flatMap(({ name, type }) =>
      packValue(
        operation,
        `${what}.${name}`,
        type,
        Object.hasOwn(values, name) ? values[name] : undefined,
        codeJoint,
      ),
    );
  }
  if (element) {
    const count = type.scalars.length / element.scalars.length;
    const kind = element.element ? undefined : vectorKind(type);
    const items = (
      kind ? toNumbers(operation, what, value as VectorObject, kind, 1) : value
    ) as ArrayLike<StructValue>;
    if (items?.length !== count) throw invalidArgument(operation, what, `${count} values`, value);
    return Array.from(items).flatMap((item, i) =>
      packValue(operation, `${what}[${i}]`, element, item, codeJoint),
    );
  }
  const number = typeof value === 'boolean' ? Number(value) : (value as number);
  if (typeof number !== 'number' || !Number.isFinite(Math.fround(number)))
    throw invalidArgument(operation, what, 'a finite number', value);
  return [type.name === 'Joint' ? codeJoint(number) : scalarBits(type.scalars[0], number)];
}

export function scalarBits(scalar: Scalar, value: number): number {
  if (scalar === 'f32') return floatBits(value);
  return scalar === 'bool' ? Number(value !== 0) : value >>> 0;
}

export function bitsToScalar(scalar: Scalar, word: number): number {
  if (scalar !== 'f32') return scalar === 'i32' ? word | 0 : word;
  bits[0] = word;
  return asFloat[0];
}
