// In: the proxy mesh's clusters. Out: the one uv of each cluster whose material has masks or variants.
//
// A tetrahedron shows a single texel of each texture. If that texel were a sleeve's cuff of skin, the sleeve would lose
// its colour in the distance. So the cluster's surface is sampled, and the point nearest the mean of all is chosen.
import { readTexels } from '../adapter-support/read-texels.js';
import { cached } from '../common/cached.js';
import { vec3d } from '../common/math/index.js';
import type { Material, Mesh, Texture } from '../index.js';
import type { Cluster } from './clusters.js';

type Uv = readonly number[];

/** An image that decides a surface's colour. */
interface Source {
  readonly texture: Texture;
  readonly sampling: Texture;
  /** How much a difference in r, g, b and a counts. */
  readonly weights: readonly number[];
}

const SAMPLES_PER_CLUSTER = 48;
/** More variants of one layout say little more about where its cloth and skin are. */
const MAX_VARIANTS_READ = 8;

/**
 * @param positions Each mesh's, at rest.
 * @param device Without one no image can be read, and the result is empty.
 */
export async function findTypicalUvs(
  meshes: readonly Mesh[],
  positions: readonly Float32Array[],
  clusters: readonly Cluster[],
  device: GPUDevice | undefined,
): Promise<Map<Cluster, Uv>> {
  const found = new Map<Cluster, Uv>();
  if (!device) return found;
  const byMaterial = new Map<Material, Cluster[]>();
  for (const cluster of clusters) {
    const { material, uvs } = meshes[cluster.mesh];
    if (uvs && (material.variants || material.colors?.some(({ mask }) => mask)))
      cached(byMaterial, material, () => []).push(cluster);
  }
  for (const [material, own] of byMaterial) {
    const uvs = own.flatMap((cluster) =>
      sampleSurface(meshes[cluster.mesh], positions[cluster.mesh], cluster),
    );
    const costs = new Float64Array(uvs.length);
    for (const { texture, sampling, weights } of sourcesOf(material)) {
      // The renderer warns of an image that cannot be decoded.
      const texels = await readTexels(device, texture, uvs, sampling).catch(() => undefined);
      if (texels) addDistancesFromMeans(costs, texels, weights);
    }
    own.forEach((cluster, index) => {
      const first = index * SAMPLES_PER_CLUSTER;
      const ownCosts = costs.subarray(first, first + SAMPLES_PER_CLUSTER);
      found.set(cluster, uvs[first + ownCosts.indexOf(Math.min(...ownCosts))]);
    });
  }
  return found;
}

/** A mask's channel counts as much as the three of a colour. Alpha counts too, or a limb could be cut out whole. */
function sourcesOf({ baseColorTexture, colors = [], variants, alphaMode }: Material): Source[] {
  const masks = new Map<Texture, number[]>();
  for (const { mask, channel = 'r' } of colors) {
    if (mask) cached(masks, mask, () => [0, 0, 0, 0])['rgba'.indexOf(channel)] = 3;
  }
  const textures =
    variants?.textures.slice(0, MAX_VARIANTS_READ) ?? (baseColorTexture ? [baseColorTexture] : []);
  const weights = [1, 1, 1, alphaMode === 'opaque' ? 0 : 3].map((weight) => weight / textures.length);
  return [
    ...[...masks].map(([mask, channels]) => ({ texture: mask, sampling: mask, weights: channels })),
    ...textures.map((texture) => ({ texture, sampling: textures[0], weights })),
  ];
}

/** Each cluster has its own mean. */
function addDistancesFromMeans(costs: Float64Array, texels: Uint8Array, weights: readonly number[]): void {
  for (let first = 0; first < costs.length; first += SAMPLES_PER_CLUSTER) {
    const end = first + SAMPLES_PER_CLUSTER;
    weights.forEach((weight, channel) => {
      let mean = 0;
      for (let at = first; at < end; at++) mean += texels[at * 4 + channel] / SAMPLES_PER_CLUSTER;
      for (let at = first; at < end; at++) costs[at] += weight * (texels[at * 4 + channel] - mean) ** 2;
    });
  }
}

/** The uvs of points that are spread evenly over a cluster's area. */
function sampleSurface({ indices, joints, uvs }: Mesh, positions: Float32Array, cluster: Cluster): Uv[] {
  const skinJoints = new Set(cluster.skinJoints);
  const corner = (at: number): Float32Array => positions.subarray(indices[at] * 3, indices[at] * 3 + 3);
  const [side, normal] = [vec3d.create(), vec3d.create()];
  const triangles: { first: number; areaSoFar: number }[] = [];
  let area = 0;
  for (let first = 0; first < indices.length; first += 3) {
    if (!skinJoints.has(joints[indices[first] * 4])) continue;
    vec3d.subtract(corner(first + 1), corner(first), side);
    area += vec3d.length(vec3d.cross(side, vec3d.subtract(corner(first + 2), corner(first), normal), normal));
    triangles.push({ first, areaSoFar: area });
  }
  let triangle = 0;
  return Array.from({ length: SAMPLES_PER_CLUSTER }, (_, sample) => {
    while (triangles[triangle].areaSoFar < (area * (sample + 0.5)) / SAMPLES_PER_CLUSTER) triangle++;
    // Roberts's R2 sequence in a square, folded into the triangle.
    const [s, t] = [0.7548777, 0.5698403].map((step) => (0.3 + step * sample) % 1);
    const shares = s + t > 1 ? [s + t - 1, 1 - s, 1 - t] : [1 - s - t, s, t];
    const { first } = triangles[triangle];
    return [0, 1].map((axis) =>
      shares.reduce(
        (sum, share, at) => sum + share * (uvs as Float32Array)[indices[first + at] * 2 + axis],
        0,
      ),
    );
  });
}
