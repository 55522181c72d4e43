import type { Mesh } from '../assets/mesh.js';
import type { Skeleton } from '../assets/skeleton.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Crowd, MeshLevel } from '../crowd/index.js';
import { groupPieces, mergePieces, type Batch } from './batch.js';
import { isSameList, isSamePlan, type LodPlan } from './lod-options.js';
import { countTriangles, simplifyMeshes } from './simplify.js';

/** A character's triangles at every mesh LOD, ready for any renderer. It holds nothing of a device. */
export interface CrowdGeometry {
  /** Finest level first. A level may have no batch for some material. */
  readonly batches: readonly Batch[];
  /** For `drawing.setLevels`. */
  readonly levels: readonly MeshLevel[];
  /** The content of `phalanxMorphs`, for all batches. Never empty. */
  readonly morphs: Float32Array<ArrayBuffer>;
}

interface Level {
  readonly meshes: readonly Mesh[];
  readonly indices: readonly Uint32Array[];
  /** The screen size at which it takes over. */
  readonly below: number;
}

interface Built {
  readonly meshes: readonly Mesh[];
  readonly plan: LodPlan;
  readonly geometry: Promise<CrowdGeometry>;
}

/** Beyond the parts that can be hidden. */
const NO_PART = 0xffff;

const builtBySkeleton = new WeakMap<Skeleton, Built[]>();

/** Crowds with the same meshes and plan get the same object. */
export function crowdGeometry(crowd: Crowd, plan: LodPlan): Promise<CrowdGeometry> {
  const { skeleton, meshes } = crowd.character;
  const known = builtBySkeleton.get(skeleton) ?? [];
  builtBySkeleton.set(skeleton, known);
  const found = known.find((other) => isSameList(other.meshes, meshes) && isSamePlan(other.plan, plan));
  if (found) return found.geometry;
  const built = { meshes, plan, geometry: build(crowd, plan) };
  known.push(built);
  built.geometry.catch(() => known.splice(known.indexOf(built), 1));
  return built.geometry;
}

async function build(crowd: Crowd, plan: LodPlan): Promise<CrowdGeometry> {
  const { drawing } = crowd;
  const levels = [wholeLevel(crowd.character.meshes, Infinity), ...(await coarserLevels(crowd, plan))];
  const meshes = [...new Set(levels.flatMap((level) => level.meshes))];
  const vertexData = drawing.vertexData(meshes);
  const breathe = createTimeSlicer();
  const batches: Batch[] = [];
  for (const [index, level] of levels.entries()) {
    const pieces = level.meshes.map((mesh, at) => ({
      ...vertexData.meshes[meshes.indexOf(mesh)],
      mesh,
      indices: level.indices[at],
      part: drawing.parts.includes(mesh.name) ? drawing.parts.indexOf(mesh.name) : NO_PART,
    }));
    for (const group of groupPieces(pieces)) {
      batches.push(mergePieces(index, group));
      await breathe();
    }
  }
  return {
    batches,
    morphs: vertexData.morphs,
    levels: levels.map(({ indices }, index) => ({
      leastScreenSize: levels[index + 1]?.below ?? 0,
      triangles: countTriangles(indices),
    })),
  };
}

function wholeLevel(meshes: readonly Mesh[], below: number): Level {
  return { meshes, indices: meshes.map((mesh) => mesh.indices), below };
}

async function coarserLevels({ character, drawing }: Crowd, plan: LodPlan): Promise<Level[]> {
  if (Array.isArray(plan)) return plan.map(({ meshes, below }) => wholeLevel(meshes, below));
  const { meshes } = character;
  const simplified = await simplifyMeshes(meshes, drawing.size, plan.leastTriangles, plan.levels - 1);
  // One that fills the screen gets the artist's mesh, however little the next level strays.
  return simplified.map(({ indices, error }) => ({
    meshes,
    indices,
    below: Math.min(plan.error / Math.max(error, 1e-9), 1),
  }));
}
