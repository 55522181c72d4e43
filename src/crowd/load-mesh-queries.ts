import { loadCode } from '../common/load-code.js';

type MeshQueries = typeof import('./mesh-queries.js');

let loaded: MeshQueries | undefined;

/** Calls `use` at once if the code has arrived, so that a query sees the crowd as it is at the call. */
export async function withMeshQueries<Result>(
  operation: string,
  use: (code: MeshQueries) => Result,
): Promise<Awaited<Result>> {
  return await use((loaded ??= await loadCode(operation, import('./mesh-queries.js'))));
}
