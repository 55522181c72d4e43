// Reads the URLs that need no network: data URLs, and files in Node. Most pages have neither, so this loads on demand.
import type { LoadJob } from '../load-job.js';
import { attempt } from './attempt.js';
import type { NodeModules } from './locate.js';
import type { ReadOptions } from './read-url.js';

const CHARS_PER_PIECE = 1 << 16;

/** Does not use `fetch`, which a content security policy may deny for data URLs. */
export async function readDataUrl(job: LoadJob, uri: string, label: string): Promise<Uint8Array> {
  const comma = uri.indexOf(',');
  const isBase64 = /;\s*base64$/i.test(uri.slice(0, Math.max(comma, 0)));
  let text = uri.slice(comma + 1);
  if (text.includes('%'))
    text = text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const bytes = new Uint8Array(isBase64 ? Math.ceil(text.length * 0.75) : text.length);
  let length = 0;
  let leftOver = '';
  await job.inRanges(text.length, CHARS_PER_PIECE, (start, end) => {
    let piece = text.slice(start, end);
    if (isBase64) {
      // Line breaks and the URL-safe alphabet both occur. Only whole groups of four can be decoded separately.
      const letters = leftOver + piece.replace(/\s/g, '').replaceAll('-', '+').replaceAll('_', '/');
      leftOver = end < text.length ? letters.slice(letters.length & ~3) : '';
      try {
        piece = atob(letters.slice(0, letters.length - leftOver.length));
      } catch (cause) {
        throw job.damaged(`${label} is not valid base64`, cause);
      }
    }
    for (let i = 0; i < piece.length; i++) bytes[length++] = piece.charCodeAt(i);
  });
  return bytes.subarray(0, length);
}

export async function readFile(
  job: LoadJob,
  { fs }: NodeModules,
  url: URL,
  options: ReadOptions,
): Promise<Uint8Array> {
  const contents = await attempt(
    job,
    async () => {
      const stats = await fs.stat(url);
      // Reading a pipe or a device might never end.
      if (!stats.isFile()) throw new Error('not a regular file');
      job.spend('bytes of file', stats.size);
      return fs.readFile(url, { signal: job.signal });
    },
    (reason) => `${options.label} could not be opened at ${url.href} (${reason}). Check the path.`,
  );
  options.onBytes?.(contents.length, contents.length);
  // A plain array, since a Buffer's slice() does not copy.
  return new Uint8Array(contents.buffer, contents.byteOffset, contents.length);
}
