// Gets the bytes behind one URL: from the network, from Node's file system, or out of a data URL.
import type { LoadJob } from '../load-job.js';
import type { LoadOptions } from '../load-options.js';
import { attempt } from './attempt.js';
import { nodeModules } from './locate.js';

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

export async function readUrl(job: LoadJob, url: URL, options: ReadOptions): Promise<Download> {
  const isData = url.protocol === 'data:';
  if (!isData) await options.guard?.(url);
  const node = url.protocol === 'file:' ? nodeModules() : undefined;
  if (!isData && !node) return download(job, url, options);
  const { readDataUrl, readFile } = await job.import('local data', import('./read-local.js'));
  const bytes = await (node ? readFile(job, node, url, options) : readDataUrl(job, url.href, options.label));
  return { bytes, url };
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
