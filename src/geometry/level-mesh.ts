// In: a mesh, and the triangles that a coarser level keeps. Out: that level as a mesh of its own.
import type { Mesh } from '../index.js';

/**
 * The errors, as shares of the character's size, from which a level keeps only two influences per vertex, and only one.
 * Dropping the others then moves a bent joint's vertices by less than the level is off anyway.
 */
const MIN_ERROR_FOR_TWO = 0.004;
const MIN_ERROR_FOR_ONE = 0.016;

/** @param error The level's, as a share of the character's size. */
export function levelMesh(mesh: Mesh, indices: Uint32Array, error: number): Mesh {
  const numbers = new Int32Array(mesh.positions.length / 3).fill(-1);
  const kept: number[] = [];
  for (const vertex of indices) if (numbers[vertex] < 0) numbers[vertex] = kept.push(vertex) - 1;
  const gather = (values: ArrayLike<number>, width: number): Float32Array => {
    const gathered = new Float32Array(kept.length * width);
    for (let vertex = 0; vertex < kept.length; vertex++)
      for (let i = 0; i < width; i++) gathered[vertex * width + i] = values[kept[vertex] * width + i];
    return gathered;
  };
  const { name, skeleton, skin, material, hidden } = mesh;
  const level: Mesh = {
    ...{ name, skeleton, skin, material, hidden },
    positions: gather(mesh.positions, 3),
    normals: mesh.normals && gather(mesh.normals, 3),
    uvs: mesh.uvs && gather(mesh.uvs, 2),
    colors: mesh.colors && gather(mesh.colors, 4),
    indices: indices.map((vertex) => numbers[vertex]),
    joints: new Uint16Array(gather(mesh.joints, 4)),
    weights: gather(mesh.weights, 4),
    morphTargets: mesh.morphTargets.map(({ morph, positions, normals }) => ({
      morph,
      positions: gather(positions, 3),
      normals: normals && gather(normals, 3),
    })),
  };
  if (error >= MIN_ERROR_FOR_TWO) keepInfluences(level, error >= MIN_ERROR_FOR_ONE ? 1 : 2);
  return level;
}

function keepInfluences({ joints, weights, skin }: Mesh, count: number): void {
  for (let at = 0; at < weights.length; at += 4) {
    if (weights[at + count] === 0) continue;
    // Equal weights go by the skeleton's order, so that both sides of a seam keep the same joints.
    const heaviest = [0, 1, 2, 3]
      .map((slot) => ({ joint: joints[at + slot], weight: weights[at + slot] }))
      .sort((a, b) => b.weight - a.weight || skin.joints[a.joint] - skin.joints[b.joint])
      .slice(0, count);
    const total = heaviest.reduce((sum, { weight }) => sum + weight, 0);
    for (let slot = 0; slot < 4; slot++) {
      joints[at + slot] = heaviest[slot < count ? slot : 0].joint;
      weights[at + slot] = slot < count ? heaviest[slot].weight / total : 0;
    }
  }
}
