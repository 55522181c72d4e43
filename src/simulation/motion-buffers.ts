// What a motion source takes as its buffers, and the checks of that.
import { checkChoice, checkInteger, checkOptions, invalidArgument } from '../common/check.js';
import { USAGE } from '../gpu/buffers/memory.js';

/** Where one value of each row lies in a buffer of 32-bit floats. Several values can share a buffer. */
export interface MotionField {
  /** It needs `STORAGE` usage. */
  buffer: GPUBuffer;
  /** Bytes from one row to the next: a multiple of 4. Default: as in a WGSL array, so 16 for xyz, 8 for xz and 4 for a yaw. */
  stride?: number;
  /** Bytes from the start of the buffer to the value of row 0: a multiple of 4. Default 0. */
  offset?: number;
}

export interface MotionVectorField extends MotionField {
  /** Default 'xyz'. With 'xz' the value is two floats, and leaves the character's height as it is. */
  axes?: 'xyz' | 'xz';
}

/** A buffer alone stands for `{ buffer }`. */
export interface MotionBuffers {
  /** World space, at the end of the update. Without it, characters move by their velocity. */
  position?: GPUBuffer | MotionVectorField;
  /** World space, in metres per second. */
  velocity: GPUBuffer | MotionVectorField;
  /** Radians about world +Y to turn to. Without it, or where it is NaN, a character turns toward its velocity. */
  yaw?: GPUBuffer | MotionField;
}

export type FieldName = keyof MotionBuffers;

/** A checked field, which a kernel can bind. Its stride, offset and width are in words. */
export interface CheckedField {
  readonly name: FieldName;
  readonly binding: { readonly buffer: GPUBuffer; readonly size: number };
  readonly stride: number;
  readonly offset: number;
  readonly width: number;
  /** The rows that fit. */
  readonly rowCount: number;
}

export type CheckedBuffers = Partial<Record<FieldName, CheckedField>> & { readonly velocity: CheckedField };

const MAX_BYTES = 2 ** 32 - 4;

function checkWords(operation: string, what: string, bytes: number, min: number): number {
  if (checkInteger(operation, what, bytes, min, MAX_BYTES) % 4 === 0) return bytes / 4;
  throw invalidArgument(operation, what, 'a multiple of 4', bytes);
}

function checkField(
  operation: string,
  name: FieldName,
  given: GPUBuffer | MotionVectorField,
  maxBindingBytes: number,
): CheckedField {
  const isField =
    typeof given === 'object' && given !== null && 'buffer' in given && !ArrayBuffer.isView(given);
  const field = isField ? given : { buffer: given as GPUBuffer };
  const { buffer, axes = 'xyz' } = field;
  if (!(buffer?.usage & USAGE.storage))
    throw invalidArgument(
      operation,
      isField ? `${name}.buffer` : name,
      'a GPUBuffer with STORAGE usage',
      buffer,
    );
  checkOptions(`${operation}: ${name}`, field, [
    'buffer',
    'stride',
    'offset',
    ...(name === 'yaw' ? [] : ['axes']),
  ]);
  const width = name === 'yaw' ? 1 : checkChoice(operation, `${name}.axes`, axes, ['xyz', 'xz']).length;
  const stride = checkWords(
    operation,
    `${name}.stride`,
    field.stride ?? (width === 3 ? 16 : width * 4),
    width * 4,
  );
  const offset = checkWords(operation, `${name}.offset`, field.offset ?? 0, 0);
  const words = Math.floor(Math.min(buffer.size, maxBindingBytes) / 4);
  const rowCount = Math.floor((words - offset - width) / stride) + 1;
  if (rowCount < 1)
    throw invalidArgument(
      operation,
      `the size of the ${name} buffer`,
      `at least ${(offset + width) * 4}`,
      words * 4,
    );
  return { name, binding: { buffer, size: words * 4 }, stride, offset, width, rowCount };
}

/** @param maxBindingBytes A shader sees only this much of a buffer. */
export function checkBuffers(
  operation: string,
  buffers: MotionBuffers,
  maxBindingBytes: number,
): CheckedBuffers {
  if (typeof buffers !== 'object' || 'mapState' in Object(buffers))
    throw invalidArgument(operation, 'the buffers', 'an object such as { position, velocity }', buffers);
  checkOptions(operation, buffers, ['position', 'velocity', 'yaw']);
  const checked = { velocity: checkField(operation, 'velocity', buffers.velocity, maxBindingBytes) };
  for (const name of ['position', 'yaw'] as const) {
    const given = buffers[name];
    if (given !== undefined)
      Object.assign(checked, { [name]: checkField(operation, name, given, maxBindingBytes) });
  }
  return checked;
}
