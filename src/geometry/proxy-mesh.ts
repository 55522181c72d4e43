// In: a character's meshes. Out: its proxy mesh, the coarsest LOD.
//
// Collapsing edges cannot reach a few dozen triangles without losing limbs, and most of a large crowd is drawn at
// that level. So the proxy is built from nothing: a tetrahedron for each limb, of the limb's size and colour.
import { mat4d, vec3d } from '../common/math/index.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import type { Character, Mesh } from '../index.js';
import { centreOf, findClusters, reduceClusters, reduceEachMesh, type Cluster } from './clusters.js';
import { findGarments, hasOutfits } from './outfits.js';
import { restPositions, restSkinning } from './rest-positions.js';

export interface ProxyMesh {
  /** One per tetrahedron, named like the mesh that it replaces. */
  readonly meshes: readonly Mesh[];
  /** The mean half thickness of its limbs, as a share of the character's size: how far a corner sticks out. */
  readonly error: number;
}

/** Every other corner of a cube, and the faces between them. */
const CORNERS = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];
const FACES = [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2];
/** Standard deviations from centre to corner, at which a tetrahedron covers as many pixels as a ball or a rod. */
const REACH = 1.7;
/** A cluster is usually an open tube, so its closed tetrahedron may have this many times its area. */
const OPEN_ENDS = 1.6;
/** A garment's axes are lengthened by these factors. Otherwise the body's corners would hide a third of it. */
const GARMENT_SCALES = [1.05, 1.3, 1.3];
/** A stout character's corners stick out farther, but at the screen size for this error only its bulk shows. */
const MAX_ERROR = 0.06;

/** @param size The character's size, in model space. */
export async function buildProxyMesh(
  character: Character,
  size: number,
  maxTriangles: number,
): Promise<ProxyMesh> {
  const { meshes, skeleton } = character;
  const pause = createTimeSlicer();
  const positions: Float32Array[] = [];
  const found: Cluster[][] = [];
  for (const [index, mesh] of meshes.entries()) {
    positions.push(restPositions(mesh));
    found.push(findClusters(mesh, index, positions[index]));
    await pause();
  }
  const maxCount = Math.max(Math.floor(maxTriangles / 4), 1);
  const clusters = hasOutfits(character)
    ? await reduceEachMesh(found, skeleton.parents, maxCount, size, pause)
    : await reduceClusters(found.flat(), skeleton.parents, maxCount, size, pause);

  const isGarment = findGarments(character);
  const tetrahedra: Mesh[] = [];
  let area = 0;
  let thickness = 0;
  for (const cluster of clusters) {
    const axes = halfAxes(cluster);
    const mesh = meshes[cluster.mesh];
    const scaled = isGarment(mesh, cluster.joint)
      ? axes.map((axis, at) => vec3d.scale(axis, GARMENT_SCALES[at]))
      : axes;
    tetrahedra.push(buildTetrahedron(mesh, positions[cluster.mesh], cluster, scaled));
    area += cluster.moments[0];
    thickness += cluster.moments[0] * vec3d.length(axes[1]);
    await pause();
  }
  return { meshes: tetrahedra, error: Math.min(thickness / area / size || Infinity, MAX_ERROR) };
}

/** The cluster's principal axes, longest first and right-handed, each as long as the tetrahedron reaches. */
function halfAxes(cluster: Cluster): Float64Array[] {
  const { moments } = cluster;
  const centre = centreOf(cluster);
  const rows = [0, 1, 2].map((i) =>
    centre.map((along, j) => moments[4 + i * 3 + j] / moments[0] - centre[i] * along),
  );
  const spread = (axis: Float64Array): Float64Array => Float64Array.from(rows, (row) => vec3d.dot(row, axis));
  // Power iteration. A little of the guess is kept, so that a cluster with no width still has axes.
  const scale = rows[0][0] + rows[1][1] + rows[2][2] || 1;
  const widest = (guess: Float64Array, across: Float64Array): Float64Array => {
    let axis = guess;
    for (let round = 0; round < 40; round++) {
      axis = vec3d.addScaled(vec3d.scale(axis, 1e-3), spread(axis), 1 / scale);
      axis = vec3d.normalize(vec3d.addScaled(axis, across, -vec3d.dot(axis, across)));
    }
    return axis;
  };
  const first = widest(vec3d.create(0.53, 0.71, 0.46), vec3d.create());
  const second = widest(vec3d.create(0.81, -0.23, -0.54), first);
  const axes = [first, second, vec3d.cross(first, second)];
  const [a, b, c] = axes.map((axis) => REACH * Math.sqrt(Math.max(vec3d.dot(axis, spread(axis)), 0)));
  // Scattered pieces, such as buttons, spread widely and cover little. Their tetrahedron is thinned to their area.
  const fill = Math.min((moments[0] * OPEN_ENDS) / (8 * Math.hypot(a * b, b * c, c * a) || Infinity), 1) ** 2;
  return [a, b * fill, c * fill].map((length, at) => vec3d.scale(axes[at], length));
}

/** Each corner is skinned to the joint of the nearest vertex, so a cluster of several joints still bends. */
function buildTetrahedron(mesh: Mesh, rest: Float32Array, cluster: Cluster, axes: Float64Array[]): Mesh {
  const skinning = restSkinning(mesh);
  const positions = new Float32Array(12);
  const normals = new Float32Array(12);
  const joints = new Uint16Array(16);
  CORNERS.forEach((signs, corner) => {
    const point = centreOf(cluster);
    // Mostly across the limb.
    const outward = vec3d.create();
    axes.forEach((axis, at) => {
      vec3d.addScaled(point, axis, signs[at], point);
      vec3d.addScaled(outward, vec3d.normalize(axis), signs[at] * (at === 0 ? 0.3 : 1), outward);
    });
    const skinJoint = nearestSkinJoint(mesh, rest, new Set(cluster.skinJoints), point);
    joints.fill(skinJoint, corner * 4, corner * 4 + 4);
    positions.set(vec3d.transformMat4(point, mat4d.inverse(skinning[skinJoint])), corner * 3);
    const normal = vec3d.transformMat4Upper3x3(outward, mat4d.transpose(skinning[skinJoint]));
    normals.set(
      normal.map((value) => value / (vec3d.length(normal) || 1)),
      corner * 3,
    );
  });

  // One colour for the whole tetrahedron, from the middle of its largest triangle. The fit may choose a better.
  const sample = mesh.indices.subarray(cluster.largest.first, cluster.largest.first + 3);
  const uniform = (values: Float32Array | undefined, width: number): Float32Array | undefined =>
    values &&
    new Float32Array(4 * width).map((_, at) =>
      sample.reduce((sum, vertex) => sum + values[vertex * width + (at % width)] / 3, 0),
    );
  return {
    ...mesh,
    positions,
    // Also for a mesh without any: a few flat faces catch the light too unevenly.
    normals: mesh.material.unlit ? mesh.normals && normals : normals,
    uvs: uniform(mesh.uvs, 2),
    colors: uniform(mesh.colors, 4),
    indices: Uint32Array.from(FACES),
    joints,
    weights: new Float32Array(16).map((_, at) => Number(at % 4 === 0)),
    extraInfluences: undefined,
    morphTargets: [],
  };
}

function nearestSkinJoint(
  { joints }: Mesh,
  rest: Float32Array,
  skinJoints: Set<number>,
  [x, y, z]: Float64Array,
): number {
  let nearest = { skinJoint: 0, squared: Infinity };
  for (let vertex = 0, at = 0; at < rest.length; vertex++, at += 3) {
    const squared = (rest[at] - x) ** 2 + (rest[at + 1] - y) ** 2 + (rest[at + 2] - z) ** 2;
    if (squared < nearest.squared && skinJoints.has(joints[vertex * 4]))
      nearest = { skinJoint: joints[vertex * 4], squared };
  }
  return nearest.skinJoint;
}
