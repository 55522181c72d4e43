// In: a ragdoll's bodies. Out: the chains in which shaders/ragdoll/solver/dynamics.wgsl walks their tree.
import type { RagdollBody } from '../model.js';

/** Two junctions are no body's: what the first chain hangs on, and the end of every chain that has none below it. */
export const JUNCTION = { world: 0, tip: 1 } as const;

/** Consecutive bodies, each the only child of the one before. A junction is a last body that chains hang on. */
export interface Chain {
  readonly first: number;
  readonly last: number;
  readonly junction: number;
  readonly parentJunction: number;
}

/** Parents first. */
export function chainsOf(bodies: readonly RagdollBody[]): Chain[] {
  const childCount = (body: number): number => bodies.filter(({ parent }) => parent === body).length;
  const continues = (body: number): boolean => bodies[body + 1]?.parent === body && childCount(body) === 1;
  const junctions = new Map<number, number>([[-1, JUNCTION.world]]);
  const chains: Chain[] = [];
  for (let first = 0, last = 0; first < bodies.length; first = ++last) {
    while (continues(last)) last++;
    if (childCount(last) > 0) junctions.set(last, junctions.size + JUNCTION.tip);
    const junction = junctions.get(last) ?? JUNCTION.tip;
    chains.push({ first, last, junction, parentJunction: junctions.get(bodies[first].parent)! });
  }
  return chains;
}
