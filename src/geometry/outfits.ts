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
 * The parts that one typical outfit lacks: it has one item of each slot, and a few of the other hidden parts.
 *
 * @param random A number from 0 to 1, for each choice.
 */
export function unwornParts(
  { meshes, wardrobe }: Character,
  random: (choice: number) => number,
): Set<string> {
  const loose = new Set(meshes.filter((mesh) => mesh.hidden).map((mesh) => mesh.name));
  const unworn = new Set<string>();
  let choice = 0;
  for (const [slot, items] of wardrobe?.slots ?? []) {
    const worn = items[Math.floor(random(choice++) * items.length)];
    for (const item of items) {
      loose.delete(`${slot}/${item}`);
      if (item !== worn) unworn.add(`${slot}/${item}`);
    }
  }
  const wornShare = Math.min(HIDDEN_PARTS_WORN / loose.size, 0.5);
  for (const name of loose) if (random(choice++) >= wornShare) unworn.add(name);
  return unworn;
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

/** The triangles of all parts, worn or not. */
export function countTriangles(indices: readonly ArrayLike<number>[]): number {
  return indices.reduce((sum, { length }) => sum + length / 3, 0);
}
