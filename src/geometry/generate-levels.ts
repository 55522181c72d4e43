// In: a crowd. Out: coarser levels of its character's meshes, finest first. Fetched only when levels are generated.
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Crowd, Mesh } from '../index.js';
import { readAlbedos } from './fit/albedo.js';
import { fitLevels, type GeneratedLevel } from './fit/fit-levels.js';
import { levelMesh } from './level-mesh.js';
import { countTriangles } from './outfits.js';
import { buildProxyMesh } from './proxy-mesh.js';
import { simplifyMeshes } from './simplify.js';

/** Edges are collapsed up to this share of the proxy mesh's error, and never past this share of the character's size. */
const PROXY_MARGIN = 0.6;
const MAX_SIMPLIFIED_ERROR = 0.035;

/** @param full Each mesh's indices, welded. */
export async function generateLevels(
  { character, drawing }: Crowd,
  full: readonly Uint32Array[],
  maxLevels: number,
  minTriangles: number,
): Promise<GeneratedLevel[]> {
  // The browser decodes the images on other threads meanwhile.
  const albedos = readAlbedos(character.meshes, drawing.device);
  const proxy = await buildProxyMesh(character, drawing.size, minTriangles);
  const simplified = await simplifyMeshes(character.meshes, full, drawing.size, {
    minTriangles,
    maxLevels: maxLevels - 1,
    maxError: Math.min(proxy.error * PROXY_MARGIN, MAX_SIMPLIFIED_ERROR),
  });

  const pause = createTimeSlicer();
  const levels: GeneratedLevel[] = [];
  for (const { indices, error } of simplified) {
    const meshes: Mesh[] = [];
    for (const [at, mesh] of character.meshes.entries()) {
      if (indices[at].length > 0) meshes.push(levelMesh(mesh, indices[at], error));
      await pause();
    }
    levels.push({ meshes, error, isProxy: false });
  }

  // The proxy mesh of many parts can be larger than the level before it.
  const triangles = countTriangles(proxy.meshes.map((mesh) => mesh.indices));
  const proxyAfter = (previous = full): GeneratedLevel[] =>
    triangles < countTriangles(previous) ? [{ ...proxy, isProxy: true }] : [];
  const isCoarseEnough = (simplified.at(-1)?.triangles ?? Infinity) <= minTriangles;
  if (!isCoarseEnough) levels.push(...proxyAfter(simplified.at(-1)?.indices));
  const [spare] = isCoarseEnough ? proxyAfter(simplified.at(-2)?.indices) : [];
  return fitLevels(character, await albedos, levels, drawing.size, spare);
}
