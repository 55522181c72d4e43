// Finds the triangle that a ray meets first, in three rounds that each cost more and see fewer characters:
// bounding spheres on the CPU, a sphere per joint from a readback, then the skinned triangles themselves.
import { matrixAt } from '../assets/pose.js';
import { invalidArgument } from '../common/check.js';
import { mat4d, vec3d } from '../common/math/index.js';
import type { Appearance } from './appearance.js';
import { forEachSphere, readGpuTransforms } from './bounding-spheres.js';
import type { Crowd } from './crowd.js';
import type { PickQuery } from './pick-query.js';

export interface PickHit {
  id: number;
  /** From the ray's origin, or from the camera. */
  distance: number;
  /** In world space. */
  point: number[];
  /** The name of the mesh that was hit. */
  part: string;
}

interface Ray {
  readonly origin: Float64Array;
  /** Of unit length. */
  readonly direction: Float64Array;
}

const CHARACTERS_PER_READBACK = 256;

function toRay(query: PickQuery): Ray {
  const { origin, direction } = 'pixel' in query ? pixelRay(query) : query;
  const length = Math.hypot(...Array.from(direction));
  if (length === 0) throw invalidArgument('pick', 'direction', 'longer than 0', direction);
  return {
    origin: Float64Array.from(origin),
    direction: Float64Array.from(direction, (value) => value / length),
  };
}

function pixelRay({ viewProjection, pixel, size }: Extract<PickQuery, { pixel: unknown }>): Ray {
  const toWorld = mat4d.inverse(viewProjection as number[]);
  const atDepth = (depth: number): Float64Array =>
    vec3d.transformMat4([(pixel[0] / size[0]) * 2 - 1, 1 - (pixel[1] / size[1]) * 2, depth], toWorld);
  // A perspective camera's eye serves whichever way depth runs. An orthographic one has none, but since clip space is
  // left-handed and the world is not, its determinant is above 0 just where depth is reversed.
  const nearDepth = mat4d.determinant(viewProjection as number[]) > 0 ? 1 : 0;
  const isPerspective = Math.hypot(viewProjection[3], viewProjection[7], viewProjection[11]) > 1e-12;
  const origin = isPerspective ? vec3d.divScalar(toWorld.subarray(8, 11), toWorld[11]) : atDepth(nearDepth);
  return { origin, direction: vec3d.subtract(atDepth(0.5), origin) };
}

/** A character that is despawned while this waits for the GPU is passed over. */
export async function pick(
  crowd: Crowd,
  appearance: Appearance,
  query: PickQuery,
): Promise<PickHit | undefined> {
  const ray = toRay(query);
  const { poser, attachments } = crowd;
  const { skinRadii } = poser.data.shape;
  poser.prepareToRead('pick');
  const reading = readGpuTransforms(poser.liveGpu('pick'));
  const candidates: { id: number; entry: number }[] = [];
  forEachSphere(attachments, reading && (await reading), (id, x, y, z, radius) => {
    const entry = sphereEntry(ray, x, y, z, radius);
    if (entry < Infinity) candidates.push({ id, entry });
  });
  candidates.sort((a, b) => a.entry - b.entry);

  let best: PickHit | undefined;
  const couldWin = ({ id, entry }: { id: number; entry: number }): boolean =>
    entry < (best?.distance ?? Infinity) && crowd.has(id);
  for (let first = 0; first < candidates.length; first += CHARACTERS_PER_READBACK) {
    const ids = candidates
      .slice(first, first + CHARACTERS_PER_READBACK)
      .filter(couldWin)
      .map(({ id }) => id);
    if (ids.length === 0) continue;
    const joints = await crowd.readJoints(ids);
    const closer = ids.map((id, index) => ({
      id,
      entry: jointSphereEntry(ray, skinRadii, joints.subarray(index * skinRadii.length * 16)),
    }));
    for (const candidate of closer.sort((a, b) => (a.entry < b.entry ? -1 : 1))) {
      if (!couldWin(candidate)) continue;
      const vertices = await crowd.readVertices(candidate.id);
      if (crowd.has(candidate.id))
        best = nearestTriangle(ray, crowd, appearance, candidate.id, vertices, best);
    }
  }
  return best && crowd.has(best.id) ? best : undefined;
}

/** Infinite for a miss; 0 from inside. */
function sphereEntry({ origin, direction }: Ray, x: number, y: number, z: number, radius: number): number {
  const [dx, dy, dz] = [x - origin[0], y - origin[1], z - origin[2]];
  const along = dx * direction[0] + dy * direction[1] + dz * direction[2];
  const halfChord = Math.sqrt(radius * radius - (dx * dx + dy * dy + dz * dz - along * along));
  return along + halfChord >= 0 ? Math.max(along - halfChord, 0) : Infinity;
}

function jointSphereEntry(ray: Ray, skinRadii: Float32Array, joints: Float32Array): number {
  // A vertex blended between joints, or a long triangle, can lie between their spheres.
  const MARGIN = 1.5;
  return skinRadii.reduce((entry, radius, joint) => {
    if (radius === 0) return entry;
    const matrix = matrixAt(joints, joint);
    return Math.min(
      entry,
      sphereEntry(
        ray,
        matrix[12],
        matrix[13],
        matrix[14],
        radius * MARGIN * Math.max(...mat4d.getScaling(matrix)),
      ),
    );
  }, Infinity);
}

function nearestTriangle(
  ray: Ray,
  crowd: Crowd,
  appearance: Appearance,
  id: number,
  vertices: Float32Array,
  best: PickHit | undefined,
): PickHit | undefined {
  let first = 0;
  for (const { name, indices, positions } of crowd.poser.data.shape.meshes) {
    const corner = (at: number): Float32Array =>
      vertices.subarray(first + indices[at] * 3, first + indices[at] * 3 + 3);
    const end = appearance.isPartVisible(crowd.slot(id), name) ? indices.length : 0;
    for (let at = 0; at < end; at += 3) {
      const distance = triangleDistance(ray, corner(at), corner(at + 1), corner(at + 2));
      if (distance < (best?.distance ?? Infinity)) {
        best = { id, distance, point: [...vec3d.addScaled(ray.origin, ray.direction, distance)], part: name };
      }
    }
    first += positions.length;
  }
  return best;
}

const edgeB = new Float64Array(3);
const edgeC = new Float64Array(3);
const fromA = new Float64Array(3);
const normal = new Float64Array(3);
const swept = new Float64Array(3);

/** From either side. Infinite for a miss. */
function triangleDistance(
  { origin, direction }: Ray,
  a: Float32Array,
  b: Float32Array,
  c: Float32Array,
): number {
  vec3d.cross(vec3d.subtract(b, a, edgeB), vec3d.subtract(c, a, edgeC), normal);
  vec3d.cross(vec3d.subtract(origin, a, fromA), direction, swept);
  const facing = -vec3d.dot(direction, normal);
  const u = vec3d.dot(edgeC, swept) / facing;
  const v = -vec3d.dot(edgeB, swept) / facing;
  const distance = vec3d.dot(fromA, normal) / facing;
  return u >= 0 && v >= 0 && u + v <= 1 && distance >= 0 ? distance : Infinity;
}
