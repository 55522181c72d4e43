// In: WGSL and the name of one of its structs. Out: the struct as a flat list of 32-bit words, with no padding.
// This is not WGSL's own memory layout: a shader reads the words through a generated loader.
import { integerConstant } from './declarations.js';
import { structMembers } from './structs.js';

/** `Joint` is the modifier API's alias of `u32`. */
export type Scalar = 'f32' | 'u32' | 'i32' | 'bool' | 'Joint';

export interface PackedField {
  readonly name: string;
  /** The field's first word, within its struct. */
  readonly at: number;
  readonly type: PackedType;
}

export interface PackedType {
  readonly name: string;
  /** The type of each word. */
  readonly scalars: readonly Scalar[];
  /** Only a struct has fields. */
  readonly fields?: readonly PackedField[];
  /** Only a vector or an array has an element type. */
  readonly element?: PackedType;
}

const SCALARS: readonly string[] = ['f32', 'u32', 'i32', 'bool', 'Joint'];
const MAX_WORDS = 4096;
const MAX_DEPTH = 8;

/**
 * Undefined if `source` declares no such struct.
 * @param refuse Makes the error that is thrown for a member that cannot be packed.
 */
export function packedStruct(
  source: string,
  structName: string,
  refuse: (message: string) => Error,
): PackedType | undefined {
  function readStruct(name: string, depth: number): PackedType | undefined {
    const members = depth > MAX_DEPTH ? undefined : structMembers(source, name);
    if (!members) return undefined;
    const scalars: Scalar[] = [];
    const fields = members.map((member) => {
      const at = scalars.length;
      const type = readType(member.type, `${name}.${member.name}`, depth);
      scalars.push(...type.scalars);
      return { name: member.name, at, type };
    });
    return { name, scalars, fields };
  }

  function readType(name: string, member: string, depth: number): PackedType {
    if (SCALARS.includes(name)) return { name, scalars: [name as Scalar] };
    const sequence = splitSequence(name);
    if (sequence) {
      const element = readType(sequence.element, member, depth);
      const count = integerConstant(source, sequence.count) ?? parseInt(sequence.count);
      if (count * element.scalars.length <= MAX_WORDS)
        return { name, element, scalars: new Array(count).fill(element.scalars).flat() };
    }
    const struct = readStruct(name, depth + 1);
    if (struct) return struct;
    throw refuse(
      `${member} is a ${name}, which cannot be sent to the GPU. Use f32, u32, i32, bool, Joint, a vector, a struct, or an array of up to ${MAX_WORDS} numbers.`,
    );
  }

  return readStruct(structName, 0);
}

/** The element type and the length of a vector or a fixed-size array, as written. */
function splitSequence(type: string): { element: string; count: string } | undefined {
  const vector = type.match(/^vec([234])(?:([fui])|<([fui])32>)$/);
  if (vector) return { element: `${vector[2] ?? vector[3]}32`, count: vector[1] };
  const array = type.match(/^array<(.+),(\p{XIDC}+),?>$/u);
  return array ? { element: array[1], count: array[2] } : undefined;
}

/** How many `vec4u`s hold the type. */
export function vectorCount(type: PackedType | undefined): number {
  return Math.ceil((type?.scalars.length ?? 0) / 4);
}
