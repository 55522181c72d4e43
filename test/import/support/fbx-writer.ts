// Writes a tree of records as a binary or an ASCII FBX file.
//
// A record is `[name, values, children]`. A value is a string, a number (a double), a bigint (64 bits), a typed array,
// bytes, or what `int`, `letter` or `objectName` makes.
import { strToU8, zlibSync } from 'fflate';

export const int = (value) => ({ int: value });
/** A bare letter, as in version 6's keys. */
export const letter = (value) => ({ letter: value });
export const objectName = (kind, name) => ({ kind, name });

const ARRAY_TYPES = new Map([
  [Int32Array, 'i'],
  [Float32Array, 'f'],
  [Float64Array, 'd'],
  [BigInt64Array, 'l'],
]);

/** Version 6 has no arrays, only runs of values. */
const spread = (values, version) =>
  values.flatMap((value) => {
    if (version >= 7000 || !ARRAY_TYPES.has(value.constructor)) return [value];
    return value instanceof Int32Array ? Array.from(value, int) : [...value];
  });

export function writeAscii(records, { version = 7400 } = {}) {
  const text = (value, name) => {
    if (typeof value === 'string') return `"${value.replaceAll('"', '&quot;')}"`;
    if (typeof value !== 'object') return String(value);
    if (value instanceof Uint8Array)
      return `,\n"${btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(''))}"`;
    if (!ARRAY_TYPES.has(value.constructor))
      return value.kind ? text(`${value.kind}::${value.name}`) : String(value.int ?? value.letter);
    const numbers = name === 'KeyAttrDataFloat' ? new Int32Array(value.buffer) : value;
    return `*${value.length} {\n\t\t\ta: ${numbers.join()}\n\t\t}`;
  };
  const write = ([name, values = [], children], indent) => {
    const line = `${indent}${name}: ${spread(values, version)
      .map((value) => text(value, name))
      .join(', ')}`;
    if (!children) return `${line}\n`;
    return `${line} {\n${children.map((child) => write(child, `${indent}\t`)).join('')}${indent}}\n`;
  };
  const heading = `; FBX ${[...String(version / 10)].join('.')} project file\n`;
  return heading + records.map((record) => write(record, '')).join('');
}

export function writeBinary(records, { version = 7400, deflate = true, bigEndian = false } = {}) {
  const chunks = [];
  let length = 0;
  const add = (bytes) => {
    chunks.push(bytes);
    length += bytes.length;
    return bytes;
  };
  const ordered = (array) => {
    const bytes = new Uint8Array(array.slice().buffer);
    const size = array.BYTES_PER_ELEMENT;
    for (let at = 0; bigEndian && at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
    return bytes;
  };
  const tagged = (type, ...parts) => [strToU8(type), ...parts.map(ordered)].forEach(add);
  const sized = (type, bytes) => tagged(type, Uint32Array.of(bytes.length), bytes);
  const writeValue = (value) => {
    if (typeof value === 'string') return sized('S', strToU8(value));
    if (typeof value === 'number') return tagged('D', Float64Array.of(value));
    if (typeof value === 'bigint') return tagged('L', BigInt64Array.of(value));
    if (value instanceof Uint8Array) return sized('R', value);
    if (value.kind) return writeValue(`${value.name}\0\x01${value.kind}`);
    if (value.letter) return tagged('C', strToU8(value.letter));
    if ('int' in value) return tagged('I', Int32Array.of(value.int));
    const data = deflate ? zlibSync(ordered(value), { level: 1 }) : ordered(value);
    // `claims` lets a test lie about an array's length.
    tagged(
      ARRAY_TYPES.get(value.constructor),
      Uint32Array.of(value.claims ?? value.length, Number(deflate), data.length),
      data,
    );
  };
  const sizes = (...numbers) =>
    ordered(version >= 7500 ? BigInt64Array.from(numbers, BigInt) : Uint32Array.from(numbers));
  const writeList = (list) => {
    for (const [name, values = [], children] of list) {
      const header = add(sizes(0, 0, 0));
      [Uint8Array.of(name.length), strToU8(name)].forEach(add);
      const start = length;
      const all = spread(values, version);
      all.forEach(writeValue);
      const valueBytes = length - start;
      if (children) writeList(children);
      header.set(sizes(length, all.length, valueBytes));
    }
    [sizes(0, 0, 0), Uint8Array.of(0)].forEach(add);
  };
  tagged('Kaydara FBX Binary  \0\x1a', Uint8Array.of(Number(bigEndian)), Uint32Array.of(version));
  writeList(records);
  const file = new Uint8Array(length);
  chunks.reduce((at, chunk) => (file.set(chunk, at), at + chunk.length), 0);
  return file;
}
