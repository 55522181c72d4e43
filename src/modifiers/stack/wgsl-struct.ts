// Reads a struct's declaration from a modifier's WGSL, so that one text gives both the packing and the loader.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { toNumbers, type VectorKind, type VectorObject } from '../../common/vectors.js';
import type { StructValue, StructValues } from './define-modifier.js';
import type { ModifierRig } from './modifier-rig.js';

type Scalar = 'f32' | 'u32' | 'i32' | 'bool' | 'Joint';

/** Fields are packed with no padding. */
export interface StructField {
  readonly name: string;
  /** The first word, within its struct. */
  readonly at: number;
  readonly type: WgslType;
}

export interface WgslType {
  readonly name: string;
  /** One per word. */
  readonly scalars: readonly Scalar[];
  /** Of a struct. */
  readonly fields?: readonly StructField[];
  /** Of a vector or an array. */
  readonly element?: WgslType;
}

/** Gives the word for a `Joint` from its index in the skeleton. */
export type JointCoder = (joint: number) => number;

export const NO_JOINT = 0xffffffff;

const SCALARS: readonly string[] = ['f32', 'u32', 'i32', 'bool', 'Joint'];
const VECTOR_KINDS: Partial<Record<string, VectorKind>> = { vec2: 'vector2', vec3: 'rgb', vec4: 'vector4' };
const MAX_WORDS = 4096;
const MAX_DEPTH = 8;
const bits = new Uint32Array(1);
const asFloat = new Float32Array(bits.buffer);

export function floatBits(value: number): number {
  asFloat[0] = value;
  return bits[0];
}

/** The types that one shader declares. */
export class WgslTypes {
  private readonly code: string;

  constructor(
    source: string,
    private readonly constants: Readonly<Record<string, number | boolean>>,
    private readonly rig: ModifierRig,
  ) {
    this.code = source.replace(/\/\/.*|\/\*[^]*?\*\//g, '');
  }

  /** Undefined if the shader has no such struct. */
  struct(name: string, depth = 0): WgslType | undefined {
    const body =
      /^\w+$/.test(name) && this.code.match(new RegExp(`\\bstruct\\s+${name}\\s*\\{([^}]*)\\}`))?.[1];
    if (!body || depth > MAX_DEPTH) return undefined;
    const scalars: Scalar[] = [];
    const fields = [...body.matchAll(/(\w+)\s*:\s*(\w+\s*(?:<(?:[^<>]|<[^<>]*>)*>)?)/g)].map(
      ([, field, text]) => {
        const type = this.type(text.replace(/\s/g, ''), `${name}.${field}`, depth);
        return { name: field, at: scalars.push(...type.scalars) - type.scalars.length, type };
      },
    );
    return { name, scalars, fields };
  }

  private type(name: string, owner: string, depth: number): WgslType {
    if (SCALARS.includes(name)) return { name, scalars: [name as Scalar] };
    const vector = name.match(/^vec([234])(?:([fui])|<([fui])32>)$/);
    const array = name.match(/^array<(.+),(\w+)>$/);
    if (vector || array) {
      const element = this.type(vector ? `${vector[2] ?? vector[3]}32` : (array?.[1] ?? ''), owner, depth);
      const count = this.count(vector?.[1] ?? array?.[2] ?? '');
      if (count * element.scalars.length <= MAX_WORDS)
        return { name, element, scalars: new Array(count).fill(element.scalars).flat() };
    }
    const struct = this.struct(name, depth + 1);
    if (struct) return struct;
    throw this.rig.error(
      `${owner} is a ${name}, which cannot be sent to the GPU. Use f32, u32, i32, bool, Joint, a vector, a struct, or an array of up to ${MAX_WORDS} numbers.`,
    );
  }

  /** An array's length: a number, one of the set-up's constants, or a `const` that is a number. */
  private count(text: string): number {
    const key = Object.keys(this.constants).find((name) => name.toUpperCase() === text.replaceAll('_', ''));
    if (key !== undefined) return Number(this.constants[key]);
    return parseInt(
      this.code.match(new RegExp(`\\bconst\\s+${text}\\b[^=]*=\\s*(\\d+)u?\\s*;`))?.[1] ?? text,
    );
  }
}

/** The objects that can stand for a vector, or for each vector of an array. Undefined for other types. */
export function vectorKind({ name, element }: WgslType): VectorKind | undefined {
  return element && (VECTOR_KINDS[name.slice(0, 4)] ?? vectorKind(element));
}

/** The words for a value. `what` names it in a message. */
export function packValue(
  operation: string,
  what: string,
  type: WgslType,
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

export function vectorCount(type: WgslType | undefined): number {
  return Math.ceil((type?.scalars.length ?? 0) / 4);
}
