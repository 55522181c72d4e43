// What the mesh levels need to know of a character whose crowd wears different parts.
import type { Character, Mesh } from '../index.js';

/** Levels are built once, for every outfit. They are spaced as if an outfit had this many of the hidden parts. */
const HIDDEN_PARTS_WORN = 3;

/** Whether a crowd's characters are meant to wear different parts. */
export function hasOutfits({ meshes, wardrobe }: Character): boolean {
  return Boolean(wardrobe?.slots.size) || meshes.some((mesh) => mesh.hidden);
}

/**
 * Makes a function that tells whether a mesh is an item that lies over the body at a joint. An item is hidden at spawn,
 * or was added by a wardrobe. The body is all other meshes.
 */
export function findGarments({ meshes, wardrobe }: Character): (mesh: Mesh, joint: number) => boolean {
  const added = [...(wardrobe?.slots ?? [])].flatMap(([slot, items]) =>
    items.map((item) => `${slot}/${item}`),
  );
  const items = new Set(meshes.filter(({ name, hidden }) => hidden || added.includes(name)));
  const bodyJoints = new Set<number>();
  for (const mesh of meshes) {
    if (items.size === 0 || items.has(mesh)) continue;
    for (let at = 0; at < mesh.joints.length; at += 4) bodyJoints.add(mesh.skin.joints[mesh.joints[at]]);
  }
  return (mesh, joint) => items.has(mesh) && bodyJoints.has(joint);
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
