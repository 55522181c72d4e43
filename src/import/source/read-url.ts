// Gets the bytes behind one URL: from the network, from Node's file system, or out of a data URL.
import { PhalanxError } from '../../common/errors.js';
import type { LoadJob } from '../load-job.js';
import type { LoadOptions } from '../load-options.js';
import { nodeModules, type NodeModules } from './locate.js';

export interface ReadOptions {
  /** Names the file in messages. */
  readonly label: string;
  readonly fetch?: LoadOptions['fetch'];
  /** `total` is 0 where it is not known. */
  readonly onBytes?: (received: number, total: number) => void;
  /** Throws to refuse a URL. It is called for the first URL and for every redirect. */
  readonly guard?: (url: URL) => Promise<void>;
}

export interface Download {
  readonly bytes: Uint8Array;
  /** After redirects. */
  readonly url: URL;
  readonly isHtml?: boolean;
}

const MAX_REDIRECTS = 10;
const CHARS_PER_PIECE = 1 << 16;

export async function readUrl(job: LoadJob, url: URL, options: ReadOptions): Promise<Download> {
  if (url.protocol === 'data:') return { bytes: await readDataUrl(job, url.href, options.label), url };
  await options.guard?.(url);
  const node = url.protocol === 'file:' ? nodeModules() : undefined;
  return node ? { bytes: await readFile(job, node, url, options), url } : download(job, url, options);
}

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

/** Runs one I/O step. Wraps a failure in a PhalanxError, unless it is an abort or a PhalanxError already. */
export async function attempt<T>(
  job: LoadJob,
  step: () => Promise<T>,
  explain: (reason: string) => string,
): Promise<T> {
  try {
    return await untilAborted(step(), job.signal);
  } catch (cause) {
    job.signal?.throwIfAborted();
    if (cause instanceof PhalanxError) throw cause;
    const { code, message } = (cause ?? {}) as NodeJS.ErrnoException;
    throw job.error(
      'load-failed',
      explain(code === 'ENOENT' ? 'no such file' : (message ?? String(cause))),
      cause,
    );
  }
}

/** A caller's own `fetch` or `resolve` may take no notice of the signal. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal?.reason);
    if (signal?.aborted) onAbort();
    signal?.addEventListener('abort', onAbort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', onAbort));
  });
}

async function readFile(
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

async function download(job: LoadJob, first: URL, options: ReadOptions): Promise<Download> {
  const { label, guard, fetch = globalThis.fetch } = options;
  let url = first;
  // The message leaves out the query, which often holds a signature or a token.
  const failure = (reason: string): string =>
    `${label} could not be fetched from ${url.href.split('?')[0]} (${reason}).`;
  const response = await attempt(
    job,
    async () => {
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        const answer = await fetch(url.href, { signal: job.signal, redirect: guard ? 'manual' : 'follow' });
        const next = guard && answer.status >= 300 && answer.status < 400 && answer.headers.get('location');
        if (!next) return answer;
        await answer.body?.cancel();
        url = new URL(next, url);
        await guard(url);
      }
      throw new Error('too many redirects');
    },
    (reason) => `${failure(reason)} Check the URL, the connection and the server's CORS headers.`,
  );
  const reader = response.body?.getReader();
  try {
    if (!response.ok) {
      throw job.error(
        'load-failed',
        `${failure(`HTTP ${response.status} ${response.statusText}`.trim())} Check the URL.`,
      );
    }
    const stated = Number(response.headers.get('content-length')) || 0;
    job.check('bytes of file', stated);
    // With a content encoding, the stated length is that of the compressed bytes.
    const total = response.headers.has('content-encoding') ? 0 : stated;
    const pieces: Uint8Array[] = [];
    let received = 0;
    while (reader) {
      const { value } = await attempt(
        job,
        () => reader.read(),
        (reason) => `${failure(reason)} The download broke off.`,
      );
      if (!value) break;
      job.spend('bytes of file', value.length);
      pieces.push(value);
      received += value.length;
      options.onBytes?.(received, total);
      await job.pause();
    }
    return {
      bytes: await join(job, pieces, received),
      url: response.redirected ? new URL(response.url) : url,
      isHtml: response.headers.get('content-type')?.startsWith('text/html'),
    };
  } finally {
    reader?.cancel().catch(() => {});
  }
}

async function join(job: LoadJob, pieces: readonly Uint8Array[], length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
    await job.pause();
  }
  return bytes;
}
