// In: a crowd and its LOD settings. Out: the batches to draw, and the screen size of each level.
import { loadCode } from '../common/load-code.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Crowd, Mesh, MeshLod, Skeleton } from '../index.js';
import { groupPieces, mergePieces, type Batch } from './batch.js';
import { orderForCache } from './cache-order.js';
import { matchLevelMaterials } from './level-materials.js';
import { isSameList, isSameLod, type LodLevel, type LodSettings } from './lod-options.js';
import { countTriangles } from './outfits.js';
import { withShadowLevels } from './shadow-levels.js';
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
  readonly normalBend?: number;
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
      const batch = mergePieces(index, group, level.normalBend);
      const hasOwnColors = full.meshes.some(({ material, colors }) => material === batch.material && colors);
      batches.push({ ...batch, hasOnlyTint: typeof settings.levels === 'number' && !hasOwnColors });
      await pause();
    }
  }
  const lods = levels.map(({ indices }, index) => ({
    minScreenSize: levels[index + 1]?.below ?? 0,
    triangles: countTriangles(indices),
  }));
  return {
    batches,
    morphs: vertexData.morphs,
    levels: settings.coarseShadows ? withShadowLevels(lods) : lods,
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

async function ownLevels({ character }: Crowd, given: readonly LodLevel[]): Promise<Level[]> {
  const match = matchLevelMaterials(character.meshes);
  const levels: Level[] = [];
  for (const { meshes, below } of given) levels.push(await weldedLevel(meshes.map(match), below));
  return levels;
}

async function coarserLevels(crowd: Crowd, full: Level, settings: LodSettings): Promise<Level[]> {
  const { levels, minTriangles } = settings;
  if (typeof levels !== 'number') return ownLevels(crowd, levels);
  if (levels === 1 || countTriangles(full.indices) <= minTriangles) return [];
  const { generateLevels } = await loadCode('mesh levels', import('./generate-levels.js'));
  return (await generateLevels(crowd, full.indices, levels - 1, minTriangles)).map(
    ({ meshes, error, normalBend }) => ({
      meshes,
      normalBend,
      indices: meshes.map((mesh) => mesh.indices),
      // A character that fills the screen gets the full meshes, however small the next level's error.
      below: Math.min(settings.error / Math.max(error, 1e-9), 1),
    }),
  );
}
