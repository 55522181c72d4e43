import { PhalanxError } from './errors.js';

/** Waits for a dynamic import. If the import fails, rejects with a PhalanxError of code 'load-failed'. */
export function loadCode<Module>(operation: string, pending: Promise<Module>): Promise<Module> {
  return pending.catch((cause: unknown) => {
    throw new PhalanxError('load-failed', `${operation}: its code did not load (${String(cause)}).`, {
      cause,
    });
  });
}
