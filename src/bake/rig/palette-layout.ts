import type { Mesh, Skin } from '../../assets/mesh.js';
import { matrixAt } from '../../assets/pose.js';
import { PhalanxError } from '../../common/errors.js';
import { morphEntryCount } from '../clips/table-layout.js';
import { bindFrame, completeFrames, type BindFrame } from './bind-frame.js';
import type { CharacterShape } from './character-shape.js';
import { FIRST_OUTFIT_WORD, MAX_HEADER_LENGTH, type RecordLayout } from './record-layout.js';

/** In vec4s. A block of such records takes 8 MiB, and vertices can name their matrices in 16 bits. */
const MAX_RECORD_STRIDE = 2 ** 16;

/** One skinning matrix: a joint's model matrix times an inverse bind. */
export interface PaletteEntry {
  readonly joint: number;
  readonly inverseBind: ArrayLike<number>;
}

export interface PaletteLayout extends RecordLayout {
  /**
   * Entry j belongs to joint j, with the inverse bind of `frames[j]`. Further entries hold the inverse binds that
   * have no frame: those that shear, and a second bind of a joint that several skins use.
   */
  readonly entries: readonly PaletteEntry[];
  /** Per joint. The joint's model matrix is its entry times this frame's `bind`. */
  readonly frames: readonly BindFrame[];
  /** Per skin, the entry for each of its joints. */
  readonly entriesBySkin: ReadonlyMap<Skin, readonly number[]>;
  /** The float of an outfit that holds each colour, and each variant set's choice, that the materials name. */
  readonly colors: ReadonlyMap<string, number>;
  readonly variants: ReadonlyMap<string, number>;
}

const layouts = new WeakMap<CharacterShape, PaletteLayout>();

export function layOutPalette(shape: CharacterShape): PaletteLayout {
  const layout = layouts.get(shape) ?? assignEntries(shape);
  layouts.set(shape, layout);
  return layout;
}

function assignEntries({ skeleton, meshes, size }: CharacterShape): PaletteLayout {
  const bound: (BindFrame | undefined)[] = [];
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
        const frame = bound[joint] ? undefined : bindFrame(inverseBind);
        if (frame) bound[joint] = frame;
        entry = frame ? joint : skeleton.jointCount + further.push({ joint, inverseBind }) - 1;
        entryByKey.set(key, entry);
      }
      return entry;
    });
    entriesBySkin.set(skin, entries);
  }

  const frames = completeFrames(skeleton, bound, size);
  const entries = [...frames.map(({ inverseBind }, joint) => ({ joint, inverseBind })), ...further];
  const weightCells = Math.ceil(morphEntryCount(skeleton.morphs.length) / 3);
  const poseLength = (weightCells + entries.length) * 3;
  const colors = numberNames(
    meshes.flatMap(({ material }) => material.colors ?? []),
    FIRST_OUTFIT_WORD,
  );
  const variants = numberNames(
    meshes.flatMap(({ material }) => material.variants ?? []),
    FIRST_OUTFIT_WORD + colors.size,
  );
  const outfitLength = Math.ceil((colors.size + variants.size) / 4);
  const recordStride = poseLength + outfitLength + MAX_HEADER_LENGTH;
  if (recordStride > MAX_RECORD_STRIDE) {
    throw new PhalanxError(
      'limit-exceeded',
      `createCrowd: ${skeleton.name} has ${entries.length} skinning matrices, and the most is ${Math.floor((MAX_RECORD_STRIDE - recordStride) / 3) + entries.length}.`,
    );
  }
  return {
    entries,
    frames,
    entriesBySkin,
    weightCells,
    poseLength,
    outfitLength,
    recordStride,
    colors,
    variants,
  };
}

/** Gives each distinct name a number, from `first` up. */
function numberNames(list: readonly { name: string }[], first: number): Map<string, number> {
  const numbers = new Map<string, number>();
  for (const { name } of list) if (!numbers.has(name)) numbers.set(name, first + numbers.size);
  return numbers;
}

/**
 * The entry for each joint of a mesh's skin.
 * A mesh from outside the character must have the same bind pose as the character's.
 */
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
