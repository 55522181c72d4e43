// Bytes to text, by the platform's TextDecoder. BVH has no stated encoding, and Windows tools write these three.
import type { LoadJob } from './load-job.js';

/** UTF-16 shows in a byte-order mark, or in the zero byte of a first ASCII letter. */
export function textEncoding([first, second]: Uint8Array): string {
  if ((first > 0 && second === 0) || (first === 0xff && second === 0xfe)) return 'utf-16le';
  return (first === 0 && second > 0) || (first === 0xfe && second === 0xff) ? 'utf-16be' : 'utf-8';
}

/** Drops a byte-order mark, and a last character that is cut short. */
export function decode(bytes: Uint8Array, encoding = textEncoding(bytes)): string {
  // A copy, since browsers refuse to decode shared memory.
  return new TextDecoder(encoding).decode(bytes.slice(), { stream: true });
}

/** Decodes UTF-8 or UTF-16, and Windows-1252 where the bytes are neither. */
export function decodeText(job: LoadJob, bytes: Uint8Array): string {
  job.check('bytes of text', bytes.length);
  const text = decode(bytes);
  // Two valid non-ASCII letters in a row mean UTF-8 with a stray byte, which must not garble every other name.
  if (textEncoding(bytes) !== 'utf-8' || !text.includes('\ufffd') || /[^\0-\x7f\ufffd]{2}/.test(text))
    return text;
  job.warn('The text is not valid UTF-8, and was read as Windows-1252.');
  return decode(bytes, 'windows-1252').replace(/^ï»¿/, '');
}
