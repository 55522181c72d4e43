import type { Character } from '../assets/character.js';
import type { Clip } from '../assets/clip.js';
import type { Mesh } from '../assets/mesh.js';
import type { Vrm } from '../assets/vrm.js';
import { PhalanxError } from '../common/errors.js';
import { rootMotionSettings } from '../root-motion/root-motion-options.js';
import { findRootPath, frameAt, isMoving } from '../root-motion/root-path.js';
import { ClipTables } from '../bake/clips/clip-tables.js';
import { CurveSet } from '../bake/curves/curve-set.js';
import { characterShape } from '../bake/rig/character-shape.js';
import { packMorphDeltas } from '../bake/rig/morph-deltas.js';
import { layOutPalette } from '../bake/rig/palette-layout.js';
import { packVertexData } from '../bake/rig/vertex-data.js';
import { mapBones } from '../retarget/bone-map.js';
import { boneDoubts } from '../retarget/detect-humanoid.js';

/** What `rootMotion: true` takes out of one pass through a clip, in the file's units. */
export interface RootTravel {
  readonly joint: string;
  /** Along the ground, from start to end. */
  readonly distance: number;
  /** Radians about +Y. */
  readonly yaw: number;
}

export interface ClipReport {
  readonly name: string;
  readonly duration: number;
  readonly tracks: number;
  /** Null for a clip that stays in place. */
  readonly rootTravel: RootTravel | null;
  /** Null if it cannot be packed, which a warning explains. */
  readonly gpuBytes: number | null;
}

/** The output of `inspect --json`. */
export interface Report extends Pick<Vrm, 'springs' | 'colliders' | 'constraints'> {
  readonly version: 1;
  readonly name: string;
  readonly joints: readonly { name: string; parent: string | null }[];
  /** Humanoid bone to joint. Empty unless every required bone was found. */
  readonly boneMap: Readonly<Record<string, string>>;
  readonly missingBones: readonly string[];
  readonly meshes: readonly { name: string; vertices: number; triangles: number; material: string }[];
  readonly clips: readonly ClipReport[];
  readonly morphs: Character['skeleton']['morphs'];
  readonly expressions: readonly string[];
  /** Those of the clips and the materials. Every expression is a curve too. */
  readonly curves: readonly string[];
  /** The clips and meshes are held once. The palette is held for each posed character. */
  readonly gpuBytes: { clips: number; meshes: number | null; palettePerCharacter: number | null };
  readonly warnings: readonly string[];
}

export function inspect(character: Character): Report {
  const { skeleton, meshes, vrm } = character;
  const { names, humanoid } = skeleton;
  const warnings = new Set([...character.warnings, ...boneDoubts(skeleton)]);
  /** A file may load and still be more than the engine can hold. The rest of the report is useful even so. */
  const orWarn = <T>(measure: () => T): T | null => {
    try {
      return measure();
    } catch (error) {
      if (!(error instanceof PhalanxError)) throw error;
      warnings.add(error.message);
      return null;
    }
  };

  const curves = CurveSet.of({ skeleton, meshes, clips: character.clips, declared: new Map() });
  const shape = characterShape({ skeleton: curves?.skeleton ?? skeleton, meshes });
  const layout = orWarn(() => layOutPalette(shape));
  const morphBytes =
    layout && orWarn(() => packVertexData(layout, meshes, packMorphDeltas).morphs.byteLength);
  const clips = [...character.clips].map((clip) => ({
    name: clip.name,
    duration: clip.duration,
    tracks: clip.tracks.length,
    rootTravel: orWarn(() => rootTravel(clip)),
    gpuBytes: orWarn(() => ClipTables.of('inspect', shape, curves?.bind(clip) ?? clip).packAll('inspect')),
  }));
  return {
    version: 1,
    name: character.name,
    joints: names.map((name, joint) => ({ name, parent: names[skeleton.parents[joint]] ?? null })),
    boneMap: Object.fromEntries([...humanoid].map(([bone, joint]) => [bone, names[joint]])),
    missingBones: mapBones(skeleton).missingBones,
    meshes: meshes.map(({ name, positions, indices, material }) => ({
      name,
      vertices: positions.length / 3,
      triangles: indices.length / 3,
      material: material.name,
    })),
    clips,
    morphs: skeleton.morphs,
    expressions: [...skeleton.expressions.keys()],
    curves: [...(curves?.slots.keys() ?? [])].filter((name) => !skeleton.expressions.has(name)),
    springs: vrm?.springs ?? [],
    colliders: vrm?.colliders ?? [],
    constraints: vrm?.constraints ?? [],
    gpuBytes: {
      clips: clips.reduce((sum, clip) => sum + (clip.gpuBytes ?? 0), 0),
      meshes:
        morphBytes === null
          ? null
          : meshes.reduce((sum, mesh) => sum + vertexBytes(mesh), meshes.length > 0 ? morphBytes : 0),
      palettePerCharacter: layout && layout.recordStride * 16,
    },
    warnings: [...warnings],
  };
}

function rootTravel(clip: Clip): RootTravel | null {
  const path = findRootPath(clip, rootMotionSettings(clip.skeleton, true));
  if (!path || !isMoving(path)) return null;
  const start = frameAt(path, 0);
  const [x, y, z, yaw] = frameAt(path, 1).map((value, i) => value - start[i]);
  return { joint: clip.skeleton.names[path.joint], distance: Math.hypot(x, y, z), yaw };
}

function vertexBytes({ positions, normals, uvs, colors, joints, weights, indices }: Mesh): number {
  const arrays = [positions, normals, uvs, colors, joints, weights, indices];
  return arrays.reduce((sum, array) => sum + (array?.byteLength ?? 0), 0);
}
