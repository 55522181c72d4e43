import type { Character, Mesh } from '../index.js';

/** Levels are built once, for every outfit. They are spaced as if an outfit had this many of the hidden parts. */
const HIDDEN_PARTS_WORN = 3;

/** Whether a crowd's characters are meant to wear different parts. */
export function hasOutfits({ meshes, wardrobe }: Character): boolean {
  return Boolean(wardrobe?.slots.size) || meshes.some((mesh) => mesh.hidden);
}

/**
 * The triangles of a typical outfit: the parts that are shown at spawn, and a few of the others.
 *
 * @param indices For each mesh, at one level.
 */
export function expectedTriangles(meshes: readonly Mesh[], indices: readonly Uint32Array[]): number {
  const hiddenCount = new Set(meshes.filter((mesh) => mesh.hidden).map((mesh) => mesh.name)).size;
  const hiddenShare = Math.min(HIDDEN_PARTS_WORN / hiddenCount, 1);
  return meshes.reduce(
    (sum, { hidden }, at) => sum + (indices[at].length / 3) * (hidden ? hiddenShare : 1),
    0,
  );
}
