// The bytes of a snapshot: a header, a description as JSON, then doubles. Little-endian.
import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';

/** 'PHXS'. */
const MAGIC = 0x53584850;
const VERSION = 1;
const HEADER = { magic: 0, version: 1, checksum: 2, textBytes: 3, bytes: 16 } as const;

export function damaged(why: string): PhalanxError {
  return new PhalanxError('invalid-file', `restore: the snapshot is damaged: ${why}. Nothing was changed.`);
}

/** Each step can be undone, so a change in any one word always changes the result. */
export function hashWords(words: Uint32Array | Uint8Array): number {
  let hash = words.length;
  for (let i = 0; i < words.length; i++) {
    hash = Math.imul(hash ^ words[i], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

export function hashText(text: string): number {
  return hashWords(new TextEncoder().encode(text));
}

/** @param fill Writes all of the doubles. */
export function pack(
  description: object,
  length: number,
  fill: (numbers: Float64Array) => void,
): Uint8Array<ArrayBuffer> {
  const text = new TextEncoder().encode(JSON.stringify(description));
  const numbersAt = HEADER.bytes + Math.ceil(text.length / 8) * 8;
  const bytes = new Uint8Array(numbersAt + length * 8);
  bytes.set(text, HEADER.bytes);
  fill(new Float64Array(bytes.buffer, numbersAt));
  const words = new Uint32Array(bytes.buffer);
  words[HEADER.magic] = MAGIC;
  words[HEADER.version] = VERSION;
  words[HEADER.textBytes] = text.length;
  words[HEADER.checksum] = hashWords(words.subarray(HEADER.textBytes));
  return bytes;
}

export function unpack(snapshot: Uint8Array | ArrayBuffer): { description: unknown; numbers: Float64Array } {
  const given = snapshot instanceof ArrayBuffer ? new Uint8Array(snapshot) : snapshot;
  if (!ArrayBuffer.isView(given))
    throw invalidArgument('restore', 'the snapshot', 'the bytes from snapshot()', given);
  const view = new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  const { buffer, byteOffset, length } = view.byteOffset % 8 === 0 ? view : view.slice();
  const words = new Uint32Array(buffer, byteOffset, length >>> 2);
  if (words[HEADER.magic] !== MAGIC)
    throw new PhalanxError(
      'invalid-file',
      'restore: these bytes are not a snapshot. Pass what snapshot() returned.',
    );
  if (length < HEADER.bytes || length % 8 !== 0) throw damaged('it is cut short');
  if (words[HEADER.version] !== VERSION) {
    throw new PhalanxError(
      'invalid-file',
      `restore: the snapshot has version ${words[HEADER.version]}, and this release reads version ${VERSION}.`,
    );
  }
  const numbersAt = HEADER.bytes + Math.ceil(words[HEADER.textBytes] / 8) * 8;
  if (numbersAt > length || words[HEADER.checksum] !== hashWords(words.subarray(HEADER.textBytes)))
    throw damaged('its checksum is wrong');
  const text = new TextDecoder().decode(view.slice(HEADER.bytes, HEADER.bytes + words[HEADER.textBytes]));
  const numbers = new Float64Array(buffer, byteOffset + numbersAt, (length - numbersAt) / 8);
  try {
    return { description: JSON.parse(text), numbers };
  } catch {
    throw damaged('its description is not JSON');
  }
}
