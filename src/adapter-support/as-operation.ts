import { PhalanxError } from '../common/errors.js';

/** Makes a call of the core's on a user's behalf. If it is refused, the error names the user's own `operation`. */
export function asOperation<T>(operation: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (!(error instanceof PhalanxError)) throw error;
    throw new PhalanxError(error.code, error.message.replace(/^[\w.]+/, operation));
  }
}
