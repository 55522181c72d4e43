import type { Mesh } from '../assets/mesh.js';
import type { Skeleton } from '../assets/skeleton.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Crowd, MeshLod } from '../crowd/index.js';
import { groupPieces, mergePieces, type Batch } from './batch.js';
import { isSameList, isSamePlan, type LodPlan } from './lod-options.js';
import { countTriangles, simplifyMeshes } from './simplify.js';
import { buildStandIn } from './stand-in.js';

/** A character's triangles at every mesh LOD, ready for any renderer. It holds nothing of a device. */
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

/** Edges are collapsed up to this share of the stand-in's error, and never past this share of the character's size. */
const STAND_IN_MARGIN = 0.6;
const MAX_SIMPLIFIED_ERROR = 0.035;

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
      minScreenSize: levels[index + 1]?.below ?? 0,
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
  const { leastTriangles } = plan;
  if (plan.levels === 1 || countTriangles(wholeLevel(meshes, 0).indices) <= leastTriangles) return [];
  // One that fills the screen gets the artist's mesh, however little the next level strays.
  const screenSize = (error: number): number => Math.min(plan.error / Math.max(error, 1e-9), 1);

  const standIn = await buildStandIn(meshes, drawing.size, leastTriangles);
  const mostError = Math.min(standIn.error * STAND_IN_MARGIN, MAX_SIMPLIFIED_ERROR);
  const simplified = await simplifyMeshes(meshes, drawing.size, {
    leastTriangles,
    mostLevels: plan.levels - 2,
    mostError,
  });
  const levels = simplified.map(({ indices, error }): Level => ({
    meshes,
    indices,
    below: screenSize(error),
  }));
  if ((simplified.at(-1)?.triangles ?? Infinity) <= leastTriangles) return levels;
  return [...levels, wholeLevel(standIn.meshes, screenSize(standIn.error))];
}
