import type { LoadJob } from './load-job.js';

/** UTF-16 is told by its byte-order mark, or by the zero half of a first ASCII letter. */
export function textEncoding(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return 'utf-16be';
  return 'utf-8';
}

const BYTES_PER_PIECE = 1 << 20;

/** Decodes UTF-8 or UTF-16, and Windows-1252 where the bytes are neither. A byte-order mark is dropped. */
export async function decodeText(job: LoadJob, bytes: Uint8Array): Promise<string> {
  job.check('bytes of text', bytes.length);
  const decodeWith = async (decoder: TextDecoder): Promise<string> => {
    let text = '';
    await job.inRanges(bytes.length, BYTES_PER_PIECE, (start, end) => {
      // A copy, since browsers refuse to decode shared memory.
      text += decoder.decode(bytes.slice(start, end), { stream: true });
    });
    return text;
  };
  const encoding = textEncoding(bytes);
  const text = await decodeWith(new TextDecoder(encoding));
  if (encoding !== 'utf-8' || !text.includes('\ufffd')) return text;
  // One stray byte must not garble every other name in a file that is otherwise UTF-8.
  if (/[^\0-\x7f\ufffd]{2}/.test(text)) return text;
  job.warn('The text is not valid UTF-8, and was read as Windows-1252.');
  return (await decodeWith(new TextDecoder('windows-1252'))).replace(/^ï»¿/, '');
}
