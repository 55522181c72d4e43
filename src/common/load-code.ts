import { PhalanxError } from './errors.js';

/** Waits for a dynamic import, and says so if it fails. */
export function loadCode<Module>(operation: string, pending: Promise<Module>): Promise<Module> {
  return pending.catch((cause: unknown) => {
    throw new PhalanxError('load-failed', `${operation}: its code did not load (${String(cause)}).`, {
      cause,
    });
  });
}
