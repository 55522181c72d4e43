// In: a character's meshes. Out: the few clusters of triangles, such as head, trunk and shins, that describe it best.
import { vec3d } from '../common/math/index.js';
import type { Mesh } from '../index.js';

/** Triangles of one mesh that are skinned to one joint, or to several neighbouring joints. In model space, at rest. */
export interface Cluster {
  /** Index into the meshes. */
  readonly mesh: number;
  /** The joint nearest the root. */
  readonly joint: number;
  /** Its joints, as indices into the mesh's skin. */
  readonly skinJoints: number[];
  /** Integrals over its surface: of 1, of x, y and z, and of their nine products. */
  readonly moments: Float64Array;
  /** Its largest triangle. `first` is an offset into the mesh's indices. */
  largest: { area: number; first: number };
}

/** Dropping a cluster costs as much as moving it by this share of the character's size. */
const DROP_DISTANCE = 0.12;
/** Reducing a whole humanoid to `count` clusters ends with steps of about this `cost`, for a size of 1. */
const TYPICAL_LAST_STEP = { count: 15, cost: 1e-4 } as const;

/** A cluster for each joint of a mesh. */
export function findClusters(mesh: Mesh, meshIndex: number, positions: Float32Array): Cluster[] {
  const bySkinJoint = new Map<number, Cluster>();
  const [a, b, c, sum, side, normal] = Array.from({ length: 6 }, () => new Float64Array(3));
  for (let first = 0; first < mesh.indices.length; first += 3) {
    for (let axis = 0; axis < 3; axis++) {
      a[axis] = positions[mesh.indices[first] * 3 + axis];
      b[axis] = positions[mesh.indices[first + 1] * 3 + axis];
      c[axis] = positions[mesh.indices[first + 2] * 3 + axis];
      sum[axis] = a[axis] + b[axis] + c[axis];
    }
    const area =
      vec3d.length(vec3d.cross(vec3d.subtract(b, a, side), vec3d.subtract(c, a, normal), normal)) / 2;
    if (area === 0) continue;
    const skinJoint = mesh.joints[mesh.indices[first] * 4];
    let cluster = bySkinJoint.get(skinJoint);
    if (!cluster) {
      const joint = mesh.skin.joints[skinJoint];
      cluster = {
        mesh: meshIndex,
        joint,
        skinJoints: [skinJoint],
        moments: new Float64Array(13),
        largest: { area, first },
      };
      bySkinJoint.set(skinJoint, cluster);
    }
    if (area > cluster.largest.area) cluster.largest = { area, first };
    cluster.moments[0] += area;
    for (let i = 0; i < 3; i++) {
      cluster.moments[1 + i] += (area * sum[i]) / 3;
      for (let j = 0; j < 3; j++)
        cluster.moments[4 + i * 3 + j] +=
          (area * (a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + sum[i] * sum[j])) / 12;
    }
  }
  return [...bySkinJoint.values()];
}

export function centreOf({ moments }: Cluster): Float64Array {
  return moments.slice(1, 4).map((value) => value / moments[0]);
}

/**
 * Merges clusters into their parents, or drops them, cheapest first, until at most `maxCount` remain.
 * Clusters of different meshes never merge, since a part may be hidden.
 *
 * @param freeCost Any step that costs less than this is taken too. In metres to the fourth power.
 */
export async function reduceClusters(
  all: readonly Cluster[],
  parents: ArrayLike<number>,
  maxCount: number,
  size: number,
  pause: () => Promise<void>,
  freeCost = 0,
): Promise<Cluster[]> {
  const key = (mesh: number, joint: number): number => mesh * parents.length + joint;
  const clusters = new Map(all.map((cluster) => [key(cluster.mesh, cluster.joint), cluster]));
  const parentOf = ({ mesh, joint }: Cluster): Cluster | undefined => {
    let ancestor = parents[joint];
    while (ancestor >= 0 && !clusters.has(key(mesh, ancestor))) ancestor = parents[ancestor];
    return ancestor < 0 ? undefined : clusters.get(key(mesh, ancestor));
  };
  while (clusters.size > (freeCost > 0 ? 0 : maxCount)) {
    const steps = [...clusters.values()].map((cluster) => cheapestStep(cluster, parentOf(cluster), size));
    const { cluster, into, cost } = steps.reduce((best, step) => (step.cost < best.cost ? step : best));
    if (clusters.size <= maxCount && cost >= freeCost) break;
    clusters.delete(key(cluster.mesh, cluster.joint));
    if (into) {
      into.skinJoints.push(...cluster.skinJoints);
      cluster.moments.forEach((value, at) => (into.moments[at] += value));
      if (cluster.largest.area > into.largest.area) into.largest = cluster.largest;
    }
    await pause();
  }
  return [...clusters.values()];
}

/**
 * For a character with outfits: reduces each mesh on its own, to the detail that a humanoid has with `maxCount`
 * clusters. If the meshes shared those, a sleeve could take the cluster of the arm under it, and unworn hats the legs'.
 *
 * @param byMesh Each mesh's clusters.
 */
export async function reduceEachMesh(
  byMesh: readonly (readonly Cluster[])[],
  parents: ArrayLike<number>,
  maxCount: number,
  size: number,
  pause: () => Promise<void>,
): Promise<Cluster[]> {
  // A cluster's area and its squared width both fall with the number of clusters.
  const freeCost = TYPICAL_LAST_STEP.cost * (TYPICAL_LAST_STEP.count / maxCount) ** 2 * size ** 4;
  const kept: Cluster[] = [];
  for (const clusters of byMesh)
    kept.push(...(await reduceClusters(clusters, parents, maxCount, size, pause, freeCost)));
  return kept;
}

/** The cost is area times squared distance moved, as in Ward's clustering. */
function cheapestStep(
  cluster: Cluster,
  parent: Cluster | undefined,
  size: number,
): { cluster: Cluster; into?: Cluster; cost: number } {
  const drop = { cluster, cost: cluster.moments[0] * (DROP_DISTANCE * size) ** 2 };
  if (!parent) return drop;
  const cost =
    vec3d.distanceSq(centreOf(cluster), centreOf(parent)) / (1 / cluster.moments[0] + 1 / parent.moments[0]);
  return cost < drop.cost ? { cluster, into: parent, cost } : drop;
}
