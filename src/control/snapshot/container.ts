// The bytes of a snapshot, little-endian: a header of four 32-bit words, then sections. A section is its two lengths,
// JSON text padded to eight bytes, and then doubles. Version 1 has one section, and no count of its doubles.
import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';

/** 'PHXS'. */
const MAGIC = 0x53584850;
const VERSION = 2;
/** The checksum covers all that follows it. In version 1, `size` is the length of the text. */
const enum HEADER {
  magic = 0,
  version = 1,
  checksum = 2,
  size = 3,
  bytes = 16,
}
const enum SECTION {
  textBytes = 0,
  numberCount = 1,
  bytes = 8,
}

export interface Section {
  /** UTF-8. */
  readonly text: Uint8Array;
  readonly numbers: Float64Array;
}

const encoder = new TextEncoder();
const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;

export function damaged(why: string): PhalanxError {
  return new PhalanxError('invalid-file', `restore: the snapshot is damaged: ${why}. Nothing was changed.`);
}

/** For a sound snapshot that does not suit the crowd or the engine. */
export function mismatch(why: string): PhalanxError {
  return new PhalanxError('invalid-argument', `restore: ${why} Nothing was changed.`);
}

/** It can be undone, so a change in the word or in the hash so far always changes the result. */
function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Version 1's checksum. */
function hashInTurn(words: Uint32Array | Uint8Array): number {
  let hash = words.length;
  for (let i = 0; i < words.length; i++) hash = mix(hash, words[i]);
  return hash >>> 0;
}

/** The checksum. It keeps two hashes and mixes every other word, which takes under half the time of version 1's. */
export function hashWords(words: Uint32Array): number {
  const end = words.length & ~3;
  let first = words.length | 0;
  let second = 1;
  for (let at = 0; at < end; at += 4) {
    first = mix(first, words[at]) ^ words[at + 1];
    second = mix(second, words[at + 2]) ^ words[at + 3];
  }
  for (let at = end; at < words.length; at++) first = mix(first, words[at]);
  return mix(mix(first, 0), second) >>> 0;
}

export function hashText(text: string): number {
  return hashInTurn(encoder.encode(text));
}

export function toSection(json: object, numbers: Float64Array = new Float64Array(0)): Section {
  return { text: encoder.encode(JSON.stringify(json)), numbers };
}

export function jsonOf({ text }: Section): unknown {
  try {
    // The copy is for a snapshot in shared memory, which cannot be decoded in place.
    return JSON.parse(new TextDecoder().decode(text.slice()));
  } catch {
    throw damaged('its description is not JSON');
  }
}

export function pack(sections: readonly Section[]): Uint8Array<ArrayBuffer> {
  const sizeOf = ({ text, numbers }: Section): number =>
    SECTION.bytes + padded(text.length) + numbers.byteLength;
  const bytes = new Uint8Array(
    sections.reduce<number>((sum, section) => sum + sizeOf(section), HEADER.bytes),
  );
  const words = new Uint32Array(bytes.buffer);
  const doubles = new Float64Array(bytes.buffer);
  let at: number = HEADER.bytes;
  for (const section of sections) {
    const { text, numbers } = section;
    words[at / 4 + SECTION.textBytes] = text.length;
    words[at / 4 + SECTION.numberCount] = numbers.length;
    bytes.set(text, at + SECTION.bytes);
    doubles.set(numbers, (at + SECTION.bytes + padded(text.length)) / 8);
    at += sizeOf(section);
  }
  words[HEADER.magic] = MAGIC;
  words[HEADER.version] = VERSION;
  words[HEADER.size] = sections.length;
  words[HEADER.checksum] = hashWords(words.subarray(HEADER.size));
  return bytes;
}

/** The sections are views of the snapshot, where its alignment allows. */
export function unpack(snapshot: Uint8Array | ArrayBuffer): { version: number; sections: Section[] } {
  const given = snapshot instanceof ArrayBuffer ? new Uint8Array(snapshot) : snapshot;
  if (!ArrayBuffer.isView(given))
    throw invalidArgument('restore', 'the snapshot', 'the bytes from snapshot()', given);
  const view = new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  const bytes = view.byteOffset % 8 === 0 ? view : view.slice();
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  const version = checkHeader(words, bytes.length);

  let at: number = HEADER.bytes;
  const nextSection = (textBytes: number, numberCount: number): Section => {
    const [textAt, numbersAt] = [at, at + padded(textBytes)];
    at = numbersAt + numberCount * 8;
    if (!(numberCount >= 0 && at <= bytes.length)) throw damaged('it is cut short');
    return {
      text: bytes.subarray(textAt, textAt + textBytes),
      numbers: new Float64Array(bytes.buffer, bytes.byteOffset + numbersAt, numberCount),
    };
  };
  const size = words[HEADER.size];
  if (version === 1)
    return { version, sections: [nextSection(size, (bytes.length - at - padded(size)) / 8)] };
  const sections = [];
  while (at < bytes.length) {
    const lengths = at / 4;
    at += SECTION.bytes;
    sections.push(nextSection(words[lengths + SECTION.textBytes], words[lengths + SECTION.numberCount]));
  }
  if (sections.length !== size) throw damaged('its length is wrong');
  return { version, sections };
}

/** Returns the version. */
function checkHeader(words: Uint32Array, byteLength: number): number {
  if (words[HEADER.magic] !== MAGIC)
    throw new PhalanxError(
      'invalid-file',
      'restore: these bytes are not a snapshot. Pass what snapshot() returned.',
    );
  if (byteLength < HEADER.bytes || byteLength % 8 !== 0) throw damaged('it is cut short');
  const version = words[HEADER.version];
  if (version < 1 || version > VERSION) {
    throw new PhalanxError(
      'invalid-file',
      `restore: the snapshot has version ${version}, and this release reads versions 1 to ${VERSION}. Update Phalanx.`,
    );
  }
  if (words[HEADER.checksum] !== (version === 1 ? hashInTurn : hashWords)(words.subarray(HEADER.size)))
    throw damaged('its checksum is wrong');
  return version;
}
