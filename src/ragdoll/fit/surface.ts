// In: a character's meshes. Out: points spread evenly over their surface in the rest pose, grouped by joint.
import type { Character } from '../../assets/character.js';
import type { Mesh } from '../../assets/mesh.js';
import { cached } from '../../common/cached.js';
import { restPositions } from '../../geometry/rest-positions.js';
import type { Vector } from './geometry.js';

/** By the joint that moves them most. Model space. */
export type Surface = ReadonlyMap<number, readonly Vector[]>;

const POINT_COUNT = 4000;
/** The R2 sequence, which covers a square evenly with no random numbers. */
const R2_STEPS = [0.7548776662466927, 0.5698402909980532];

const surfaces = new WeakMap<Character, Surface>();

/** Vertices would not do: a face has hundreds, and a low-polygon thigh has none between its ends. */
export function surfaceOf(character: Character): Surface {
  return cached(surfaces, character, () => {
    const meshes = character.meshes.filter((mesh) => !mesh.hidden).map(measure);
    const spacing = meshes.reduce((sum, { area }) => sum + area, 0) / POINT_COUNT;
    const surface = new Map<number, Vector[]>();
    let count = 0;
    let covered = 0;
    for (const { mesh, positions, areas } of meshes) {
      for (let triangle = 0; triangle < areas.length; triangle++) {
        covered += areas[triangle];
        for (; (count + 0.5) * spacing < covered; count++) {
          const { joint, point } = pointOn(mesh, positions, triangle, count);
          cached(surface, joint, () => []).push(point);
        }
      }
    }
    return surface;
  });
}

function measure(mesh: Mesh): { mesh: Mesh; positions: Float32Array; areas: Float64Array; area: number } {
  const positions = restPositions(mesh);
  const { indices } = mesh;
  const areas = new Float64Array(indices.length / 3);
  let area = 0;
  for (let triangle = 0; triangle < areas.length; triangle++) {
    const a = indices[triangle * 3] * 3;
    const b = indices[triangle * 3 + 1] * 3;
    const c = indices[triangle * 3 + 2] * 3;
    let crossSquared = 0;
    for (let u = 0; u < 3; u++) {
      const v = (u + 1) % 3;
      crossSquared +=
        ((positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]) -
          (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u])) **
        2;
    }
    area += areas[triangle] = Math.sqrt(crossSquared) / 2 || 0;
  }
  return { mesh, positions, areas, area };
}

function pointOn(
  { indices, joints, skin }: Mesh,
  positions: Float32Array,
  triangle: number,
  serial: number,
): { joint: number; point: Vector } {
  const u = (0.5 + serial * R2_STEPS[0]) % 1;
  const v = (0.5 + serial * R2_STEPS[1]) % 1;
  const shares = u + v > 1 ? [1 - u, 1 - v, u + v - 1] : [u, v, 1 - u - v];
  const point = [0, 0, 0];
  for (let corner = 0; corner < 3; corner++)
    for (let axis = 0; axis < 3; axis++)
      point[axis] += shares[corner] * positions[indices[triangle * 3 + corner] * 3 + axis];
  const nearest = indices[triangle * 3 + shares.indexOf(Math.max(...shares))];
  return { joint: skin.joints[joints[nearest * 4]], point };
}
