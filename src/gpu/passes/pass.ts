import type { Commands } from './commands.js';

/** One step of GPU work for one crowd. */
export interface Pass {
  /** Passes of one name run the same kernels, so they are encoded next to each other where their order allows it. */
  readonly name: string;
  /** The passes that must run first. */
  readonly after: readonly Pass[];
  encode(commands: Commands): void;
}

/**
 * Lists the given passes and all that they depend on, each after its dependencies. A dependency that closes a circle
 * is ignored, so that pass reads the result of the frame before.
 */
export function orderPasses(passes: readonly Pass[]): Pass[] {
  /** The length of the longest chain of dependencies that ends in each pass. */
  const depths = new Map<Pass, number>();
  const byDepthAndName: Map<string, Pass[]>[] = [];
  const visit = (pass: Pass): number => {
    const known = depths.get(pass);
    if (known !== undefined) return known;
    depths.set(pass, -1);
    let depth = 0;
    for (const earlier of pass.after) depth = Math.max(depth, visit(earlier) + 1);
    depths.set(pass, depth);
    const byName = (byDepthAndName[depth] ??= new Map());
    if (!byName.has(pass.name)) byName.set(pass.name, []);
    byName.get(pass.name)?.push(pass);
    return depth;
  };
  for (const pass of passes) visit(pass);
  return ([] as Pass[]).concat(...byDepthAndName.flatMap((byName) => [...byName.values()]));
}

/** Records the given passes and all that they depend on. */
export function encodePasses(commands: Commands, passes: readonly Pass[]): void {
  for (const pass of orderPasses(passes)) pass.encode(commands);
}
