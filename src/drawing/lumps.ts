// In: a character's meshes. Out: the few lumps of surface, such as head, trunk and shins, that describe it best.
import { vec3d } from 'wgpu-matrix';
import type { Mesh } from '../assets/mesh.js';

/** Triangles of one mesh that follow one joint, or several neighbouring ones. In model space, at rest. */
export interface Lump {
  /** Index into the meshes. */
  readonly mesh: number;
  /** The joint nearest the root. */
  readonly joint: number;
  /** Entries of the mesh's skin. */
  readonly slots: number[];
  /** Integrals over its surface: of 1, of x, y and z, and of their nine products. */
  readonly moments: Float64Array;
  /** Its largest triangle. `first` counts through the mesh's indices. */
  largest: { area: number; first: number };
}

/** Leaving a lump out is as bad as moving it by this share of the character's size. */
const DROP_DISTANCE = 0.12;

/** A lump for each joint of a mesh. */
export function findLumps(mesh: Mesh, meshIndex: number, positions: Float32Array): Lump[] {
  const bySlot = new Map<number, Lump>();
  const [a, b, c, sum, side, normal] = Array.from({ length: 6 }, () => new Float64Array(3));
  for (let first = 0; first < mesh.indices.length; first += 3) {
    for (let axis = 0; axis < 3; axis++) {
      a[axis] = positions[mesh.indices[first] * 3 + axis];
      b[axis] = positions[mesh.indices[first + 1] * 3 + axis];
      c[axis] = positions[mesh.indices[first + 2] * 3 + axis];
      sum[axis] = a[axis] + b[axis] + c[axis];
    }
    const area = vec3d.length(vec3d.cross(vec3d.sub(b, a, side), vec3d.sub(c, a, normal), normal)) / 2;
    if (area === 0) continue;
    const slot = mesh.joints[mesh.indices[first] * 4];
    let lump = bySlot.get(slot);
    if (!lump) {
      const joint = mesh.skin.joints[slot];
      lump = {
        mesh: meshIndex,
        joint,
        slots: [slot],
        moments: new Float64Array(13),
        largest: { area, first },
      };
      bySlot.set(slot, lump);
    }
    if (area > lump.largest.area) lump.largest = { area, first };
    lump.moments[0] += area;
    for (let i = 0; i < 3; i++) {
      lump.moments[1 + i] += (area * sum[i]) / 3;
      for (let j = 0; j < 3; j++)
        lump.moments[4 + i * 3 + j] +=
          (area * (a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + sum[i] * sum[j])) / 12;
    }
  }
  return [...bySlot.values()];
}

export function centreOf({ moments }: Lump): Float64Array {
  return moments.slice(1, 4).map((value) => value / moments[0]);
}

/**
 * Joins lumps to their parents, or leaves them out, cheapest first, until `most` remain. Lumps of different meshes
 * never join, since a part may be hidden.
 */
export async function reduceLumps(
  all: readonly Lump[],
  parents: ArrayLike<number>,
  most: number,
  size: number,
  breathe: () => Promise<void>,
): Promise<Lump[]> {
  const key = (mesh: number, joint: number): number => mesh * parents.length + joint;
  const lumps = new Map(all.map((lump) => [key(lump.mesh, lump.joint), lump]));
  const parentOf = ({ mesh, joint }: Lump): Lump | undefined => {
    let above = parents[joint];
    while (above >= 0 && !lumps.has(key(mesh, above))) above = parents[above];
    return above < 0 ? undefined : lumps.get(key(mesh, above));
  };
  while (lumps.size > most) {
    const steps = [...lumps.values()].map((lump) => cheapestStep(lump, parentOf(lump), size));
    const { lump, into } = steps.reduce((best, step) => (step.cost < best.cost ? step : best));
    lumps.delete(key(lump.mesh, lump.joint));
    if (into) {
      into.slots.push(...lump.slots);
      lump.moments.forEach((value, at) => (into.moments[at] += value));
      if (lump.largest.area > into.largest.area) into.largest = lump.largest;
    }
    await breathe();
  }
  return [...lumps.values()];
}

/** The cost is area times squared distance moved, as in Ward's clustering. */
function cheapestStep(
  lump: Lump,
  parent: Lump | undefined,
  size: number,
): { lump: Lump; into?: Lump; cost: number } {
  const drop = { lump, cost: lump.moments[0] * (DROP_DISTANCE * size) ** 2 };
  if (!parent) return drop;
  const cost =
    vec3d.distanceSq(centreOf(lump), centreOf(parent)) / (1 / lump.moments[0] + 1 / parent.moments[0]);
  return cost < drop.cost ? { lump, into: parent, cost } : drop;
}
