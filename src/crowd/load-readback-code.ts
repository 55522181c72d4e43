import { loadCode } from '../common/load-code.js';

type ReadbackCode = typeof import('./readback-code.js');

let loaded: ReadbackCode | undefined;

/** Calls `use` at once if the code has arrived, so that a query sees the crowd as it is at the call. */
export async function withReadbackCode<Result>(
  operation: string,
  use: (code: ReadbackCode) => Result,
): Promise<Awaited<Result>> {
  return await use((loaded ??= await loadCode(operation, import('./readback-code.js'))));
}
