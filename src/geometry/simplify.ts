// In: a character's meshes. Out: index lists with ever fewer triangles, and the error of each level.
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Mesh } from '../index.js';
import { expectedTriangles } from './outfits.js';
import { prepareMesh, type Simplifier, type SimplifierInput } from './simplifier-input.js';

export interface SimplifiedLevel {
  /** Per mesh, into its own vertices. Empty for a part too small to show. */
  readonly indices: readonly Uint32Array[];
  /** In a typical outfit. */
  readonly triangles: number;
  /** Its distance from the full meshes, as a share of the character's size. */
  readonly error: number;
}

export interface SimplifyLimits {
  readonly minTriangles: number;
  readonly maxLevels: number;
  /** As a share of the character's size. */
  readonly maxError: number;
}

/** Errors that are tried, as shares of the character's size. */
const FIRST_ERROR = 0.001;
const ERROR_STEP = 1.3;
/** Past this error a character is under a hundred pixels high, and its seams no longer show. */
const LAST_ERROR_WITH_SEAMS = 0.012;
/** A level that keeps more than this share of the previous level's triangles is not worth its draws. */
const MAX_SHARE_KEPT = 0.6;

/**
 * Every mesh is held to the same error in model space, so triangles go where they show, whatever the number of
 * parts. Only indices change: the vertices that remain keep their weights, uvs and morphs.
 *
 * @param full Each mesh's indices, welded.
 * @param size The character's size, in model space.
 * @returns At most `maxLevels`, finest first, without the full meshes.
 */
export async function simplifyMeshes(
  meshes: readonly Mesh[],
  full: readonly Uint32Array[],
  size: number,
  { minTriangles, maxLevels, maxError }: SimplifyLimits,
): Promise<SimplifiedLevel[]> {
  if (maxLevels <= 0) return [];
  const { MeshoptSimplifier: simplifier } = await import('meshoptimizer/simplifier');
  await simplifier.ready;
  const pause = createTimeSlicer();
  const inputs: SimplifierInput[] = [];
  for (const mesh of meshes) {
    inputs.push(prepareMesh(simplifier, mesh));
    await pause();
  }

  const levels: SimplifiedLevel[] = [];
  let last: SimplifiedLevel = { indices: full, triangles: expectedTriangles(meshes, full), error: 0 };
  let coarsest = last;
  for (let error = FIRST_ERROR; error < maxError && coarsest.triangles > minTriangles; error *= ERROR_STEP) {
    const coarser = await coarsen(simplifier, inputs, last, error, size, pause);
    const next = { ...coarser, triangles: expectedTriangles(meshes, coarser.indices) };
    if (next.triangles < minTriangles / 3) break;
    if (next.triangles < coarsest.triangles) coarsest = next;
    // Even steps in the logarithm, from here to the fewest triangles, over the levels left and the proxy mesh.
    const evenShare = (minTriangles / last.triangles) ** (1 / (maxLevels + 1 - levels.length));
    const isWanted = next.triangles <= last.triangles * Math.min(evenShare * 1.2, MAX_SHARE_KEPT);
    if (isWanted && levels.length + 1 < maxLevels) levels.push((last = next));
  }
  if (coarsest.triangles <= last.triangles * 0.8) levels.push(coarsest);
  return levels;
}

async function coarsen(
  simplifier: Simplifier,
  inputs: readonly SimplifierInput[],
  from: SimplifiedLevel,
  maxError: number,
  size: number,
  pause: () => Promise<void>,
): Promise<Omit<SimplifiedLevel, 'triangles'>> {
  const indices = [...from.indices];
  let largestError = 0;
  for (const [at, { positions, attributes, weights, seams }] of inputs.entries()) {
    if (indices[at].length === 0) continue;
    const [kept, error] = simplifier.simplifyWithAttributes(
      indices[at],
      positions,
      3,
      attributes,
      weights.length,
      weights,
      maxError <= LAST_ERROR_WITH_SEAMS ? seams : null,
      0,
      Math.sqrt(Math.max(maxError ** 2 - from.error ** 2, 0)) * size,
      ['ErrorAbsolute', 'Prune', 'Permissive', 'PreserveFolds'],
    );
    indices[at] = kept;
    largestError = Math.max(largestError, error / size);
    await pause();
  }
  // Quadric errors are root mean squares, so those of two rounds add as squares.
  return { indices, error: Math.hypot(from.error, largestError) };
}
