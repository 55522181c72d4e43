// In: a crowd and its LOD settings. Out: the batches to draw, and the screen size of each level.
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Crowd, Mesh, MeshLod, Skeleton } from '../index.js';
import { groupPieces, mergePieces, type Batch } from './batch.js';
import { orderForCache } from './cache-order.js';
import { matchLevelMaterials } from './level-materials.js';
import { isSameList, isSameLod, type LodSettings } from './lod-options.js';
import { buildProxyMesh } from './proxy-mesh.js';
import { countTriangles, simplifyMeshes } from './simplify.js';
import { weldedIndices } from './weld.js';

/** A character's triangles at every mesh LOD, ready for any renderer. It holds no GPU resource. */
export interface CrowdGeometry {
  /** Finest level first. A level may have no batch for some material. */
  readonly batches: readonly Batch[];
  /** For `drawing.setLevels`. */
  readonly levels: readonly MeshLod[];
  /** The content of `phalanxMorphs`, for all batches. Never empty. */
  readonly morphs: Float32Array<ArrayBuffer>;
}

interface Level {
  readonly meshes: readonly Mesh[];
  readonly indices: readonly Uint32Array[];
  /** The screen size below which the level is used. */
  readonly below: number;
}

interface Built {
  readonly meshes: readonly Mesh[];
  readonly settings: LodSettings;
  /** Curves come before the matrices in a record, so the vertices' joint offsets depend on them. */
  readonly lastCurve: number;
  readonly geometry: Promise<CrowdGeometry>;
}

/** A part number beyond those that can be hidden. */
const NO_PART = 0xffff;

/** Edges are collapsed up to this share of the proxy mesh's error, and never past this share of the character's size. */
const PROXY_MARGIN = 0.6;
const MAX_SIMPLIFIED_ERROR = 0.035;

const builtBySkeleton = new WeakMap<Skeleton, Built[]>();

/** Crowds with the same meshes, settings and curves get the same object. */
export function crowdGeometry(crowd: Crowd, settings: LodSettings): Promise<CrowdGeometry> {
  const { skeleton, meshes } = crowd.character;
  const known = builtBySkeleton.get(skeleton) ?? [];
  builtBySkeleton.set(skeleton, known);
  const lastCurve = [...crowd.drawing.curves.values()].reduce((a, b) => Math.max(a, b), 0);
  const found = known.find(
    (other) =>
      isSameList(other.meshes, meshes) &&
      other.lastCurve === lastCurve &&
      isSameLod(other.settings, settings),
  );
  if (found) return found.geometry;
  const built = { meshes, settings, lastCurve, geometry: build(crowd, settings) };
  known.push(built);
  built.geometry.catch(() => known.splice(known.indexOf(built), 1));
  return built.geometry;
}

async function build(crowd: Crowd, settings: LodSettings): Promise<CrowdGeometry> {
  const { drawing } = crowd;
  const full = await weldedLevel(crowd.character.meshes, Infinity);
  const levels = [full, ...(await coarserLevels(crowd, full, settings))];
  const meshes = [...new Set(levels.flatMap((level) => level.meshes))];
  const vertexData = drawing.vertexData(meshes);
  const pause = createTimeSlicer();
  const batches: Batch[] = [];
  for (const [index, level] of levels.entries()) {
    const indices: Uint32Array[] = [];
    for (const [at, mesh] of level.meshes.entries())
      indices.push(await orderForCache(mesh, level.indices[at], pause));
    const pieces = level.meshes.map((mesh, at) => ({
      ...vertexData.meshes[meshes.indexOf(mesh)],
      extraJoints: extraJointsOf(crowd, mesh),
      mesh,
      indices: indices[at],
      part: drawing.parts.includes(mesh.name) ? drawing.parts.indexOf(mesh.name) : NO_PART,
    }));
    for (const group of groupPieces(pieces)) {
      batches.push(mergePieces(index, group));
      await pause();
    }
  }
  return {
    batches,
    morphs: vertexData.morphs,
    levels: levels.map(({ indices }, index) => ({
      minScreenSize: levels[index + 1]?.below ?? 0,
      triangles: countTriangles(indices),
    })),
  };
}

function extraJointsOf({ drawing }: Crowd, mesh: Mesh): Uint16Array | undefined {
  const joints = mesh.extraInfluences?.joints;
  return joints && drawing.vertexData([{ ...mesh, joints, morphTargets: [] }]).meshes[0].joints;
}

async function weldedLevel(meshes: readonly Mesh[], below: number): Promise<Level> {
  const pause = createTimeSlicer();
  const indices: Uint32Array[] = [];
  for (const mesh of meshes) indices.push(await weldedIndices(mesh, pause));
  return { meshes, indices, below };
}

async function coarserLevels(
  { character, drawing }: Crowd,
  full: Level,
  settings: LodSettings,
): Promise<Level[]> {
  if (Array.isArray(settings)) {
    const match = matchLevelMaterials(character.meshes);
    const levels: Level[] = [];
    for (const { meshes, below } of settings) levels.push(await weldedLevel(meshes.map(match), below));
    return levels;
  }
  const { meshes } = character;
  const { minTriangles } = settings;
  if (settings.levels === 1 || countTriangles(full.indices) <= minTriangles) return [];
  // A character that fills the screen gets the full meshes, however small the next level's error.
  const screenSize = (error: number): number => Math.min(settings.error / Math.max(error, 1e-9), 1);

  const proxy = await buildProxyMesh(character, drawing.size, minTriangles, drawing.device);
  const maxError = Math.min(proxy.error * PROXY_MARGIN, MAX_SIMPLIFIED_ERROR);
  const simplified = await simplifyMeshes(meshes, full.indices, drawing.size, {
    minTriangles,
    maxLevels: settings.levels - 2,
    maxError,
  });
  const levels = simplified.map(({ indices, error }): Level => ({
    meshes,
    indices,
    below: screenSize(error),
  }));
  const indices = proxy.meshes.map((mesh) => mesh.indices);
  // The proxy mesh of many parts can be larger than the level before it.
  const isSmaller = countTriangles(indices) < countTriangles((levels.at(-1) ?? full).indices);
  if (!isSmaller || (simplified.at(-1)?.triangles ?? Infinity) <= minTriangles) return levels;
  return [...levels, { meshes: proxy.meshes, indices, below: screenSize(proxy.error) }];
}
