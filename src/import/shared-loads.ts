// The cache of loads: all callers that ask for one URL share one load, whether it is running or finished.
import type { LoadedFile } from './file-contents.js';
import type { LoadProgress } from './load-job.js';
import type { LoadOptions } from './load-options.js';

type Listener = (progress: LoadProgress) => void;
type Observers = Pick<LoadOptions, 'signal' | 'onProgress'>;

interface SharedLoad {
  readonly url: string;
  /** Changes when a file on disk does. */
  readonly version: string;
  readonly result: Promise<LoadedFile>;
  readonly controller: AbortController;
  /** One for each caller that is waiting. */
  readonly listeners: Set<Listener>;
  progress?: LoadProgress;
}

/** By URL and the options that change the result. */
const loads = new Map<string, SharedLoad>();

export function forgetLoads(url?: URL): void {
  for (const [key, load] of loads) if (!url || load.url === url.href) loads.delete(key);
}

/** Joins the load with this key, or starts it. It is aborted only when every caller has left. */
export function shareLoad(
  identity: { url: URL; key: string; version: string },
  caller: Observers,
  start: (observers: Observers) => Promise<LoadedFile>,
): Promise<LoadedFile> {
  const { url, key, version } = identity;
  const forget = (): boolean => loads.get(key) === load && loads.delete(key);
  const begin = (): SharedLoad => {
    const controller = new AbortController();
    const onProgress: Listener = (progress) => {
      load.progress = progress;
      for (const listener of load.listeners) listener(progress);
    };
    const result = start({ signal: controller.signal, onProgress });
    result.catch(forget);
    return { url: url.href, version, result, controller, listeners: new Set() };
  };
  const known = loads.get(key);
  const load = known?.version === version ? known : begin();
  loads.set(key, load);

  return new Promise((resolve, reject) => {
    const leave = (): void => {
      load.listeners.delete(listener);
      caller.signal?.removeEventListener('abort', onAbort);
    };
    const giveUp = (reason: unknown): void => {
      leave();
      reject(reason);
      if (load.listeners.size > 0 || load.progress?.stage === 'done') return;
      forget();
      load.controller.abort();
    };
    const onAbort = (): void => giveUp(caller.signal?.reason);
    const listener: Listener = (progress) => {
      try {
        caller.onProgress?.(progress);
      } catch (error) {
        giveUp(error);
      }
    };
    load.listeners.add(listener);
    caller.signal?.addEventListener('abort', onAbort);
    load.result.then(resolve, reject).finally(leave);
    if (load.progress) listener(load.progress);
  });
}
