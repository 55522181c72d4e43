import { PhalanxError } from '../../common/errors.js';
import type { LoadJob } from '../load-job.js';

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
