import { mat4d, vec3d } from 'wgpu-matrix';
import type { Mesh, Skin } from '../../assets/mesh.js';
import { matrixAt } from '../../assets/pose.js';
import { PhalanxError } from '../../common/errors.js';
import { morphEntryCount } from '../clips/table-layout.js';
import type { CharacterShape } from './character-shape.js';

/** Offsets in a palette record's header, in vec4s. shaders/skinning.wgsl describes the record. */
export const RECORD = {
  placement: 0,
  remainder: 3,
  tint: 4,
  userData: 5,
  hiddenParts: 6,
  morphs: 7,
} as const;

/** Vertices name their matrices by 16-bit offsets. */
const MOST_RECORD_STRIDE = 2 ** 16;

/** One skinning matrix: a joint's model matrix times an inverse bind. */
export interface PaletteEntry {
  readonly joint: number;
  readonly inverseBind: ArrayLike<number>;
}

export interface PaletteLayout {
  /**
   * Entry j belongs to joint j, and its inverse bind can be undone, so the joint's own matrix can be had from
   * the palette. After those come the further inverse binds of joints that several skins use.
   */
  readonly entries: readonly PaletteEntry[];
  /** Per joint, the inverse of its entry's inverse bind. */
  readonly binds: readonly Float64Array[];
  /** Per skin, the entry for each of its joints. */
  readonly entriesBySkin: ReadonlyMap<Skin, readonly number[]>;
  /** In vec4s. */
  readonly matricesAt: number;
  readonly recordStride: number;
}

export function layOutPalette({ skeleton, meshes }: CharacterShape): PaletteLayout {
  const own = new Array<PaletteEntry | undefined>(skeleton.jointCount).fill(undefined);
  const further: PaletteEntry[] = [];
  const entryByKey = new Map<string, number>();
  const entriesBySkin = new Map<Skin, number[]>();

  for (const { skin } of meshes) {
    if (entriesBySkin.has(skin)) continue;
    const entries = Array.from(skin.joints, (joint, index) => {
      const inverseBind = matrixAt(skin.inverseBinds, index);
      const key = `${joint} ${inverseBind.join()}`;
      let entry = entryByKey.get(key);
      if (entry === undefined) {
        if (!own[joint] && canBeUndone(inverseBind)) own[(entry = joint)] = { joint, inverseBind };
        else entry = skeleton.jointCount + further.push({ joint, inverseBind }) - 1;
        entryByKey.set(key, entry);
      }
      return entry;
    });
    entriesBySkin.set(skin, entries);
  }

  const joints = own.map((entry, joint) => entry ?? { joint, inverseBind: mat4d.identity() });
  const entries = [...joints, ...further];
  const matricesAt = RECORD.morphs + morphEntryCount(skeleton.morphs.length);
  const recordStride = matricesAt + entries.length * 3;
  if (recordStride > MOST_RECORD_STRIDE) {
    throw new PhalanxError(
      'limit-exceeded',
      `createCrowd: ${skeleton.name} has ${entries.length} skinning matrices, and the most is ${Math.floor((MOST_RECORD_STRIDE - matricesAt) / 3)}.`,
    );
  }
  const binds = joints.map(({ inverseBind }) => mat4d.inverse(inverseBind as number[]));
  return { entries, binds, entriesBySkin, matricesAt, recordStride };
}

/** The entry for each joint of a mesh's skin. A mesh from outside the character must be bound like one within. */
export function entriesOfMesh(layout: PaletteLayout, { skin, name, skeleton }: Mesh): readonly number[] {
  return (
    layout.entriesBySkin.get(skin) ??
    Array.from(skin.joints, (joint, index) => {
      const wanted = matrixAt(skin.inverseBinds, index);
      const allowed = 1e-4 * Math.max(...wanted.map(Math.abs));
      const entry = layout.entries.findIndex(
        (other) =>
          other.joint === joint &&
          wanted.every((value, i) => Math.abs(value - other.inverseBind[i]) <= allowed),
      );
      if (entry >= 0) return entry;
      throw new PhalanxError(
        'invalid-argument',
        `Mesh "${name}" is bound to joint "${skeleton.names[joint]}" in another pose than the character's own meshes. Export them from the same bind pose.`,
      );
    })
  );
}

/** Whether multiplying by the matrix and then by its inverse loses little in 32 bits. */
function canBeUndone(matrix: Float32Array): boolean {
  const MOST_STRETCH = 30;
  const MOST_OFFSET = 1000;
  const inverse = mat4d.inverse(matrix);
  const stretch = Math.max(...mat4d.getScaling(matrix)) * Math.max(...mat4d.getScaling(inverse));
  return stretch < MOST_STRETCH && vec3d.length(mat4d.getTranslation(inverse)) < MOST_OFFSET;
}
