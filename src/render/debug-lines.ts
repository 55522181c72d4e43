import { checkList, checkNumber, invalidArgument } from '../common/check.js';
import { mat4d, vec3d } from '../common/math/index.js';
import type { Numbers } from '../common/math/numbers.js';
import { readVector, type ColorInput, type Vector3Input } from '../common/vectors.js';
import { restMatrices } from '../geometry/rest-positions.js';
import type { RagdollBody, Skeleton } from '../index.js';

const YELLOW = [1, 0.85, 0.1];
const CIRCLE_SEGMENTS = 20;

/**
 * Lines for the next picture only, drawn over everything. Positions are in world space; colours are linear rgb,
 * and yellow by default.
 *
 * @example
 * renderer.debug.sphere(target, 0.05, [1, 0, 0]);
 * renderer.debug.skeleton(character.skeleton, await crowd.readJoints(id));
 */
export class DebugLines {
  /** xyz and rgb for each end. */
  private readonly ends: number[] = [];

  line(from: Vector3Input, to: Vector3Input, color: ColorInput = YELLOW): void {
    const start = readVector('debug.line', 'from', from, 'vector3');
    const end = readVector('debug.line', 'to', to, 'vector3');
    const rgb = readVector('debug.line', 'color', color, 'rgb');
    this.addEnd(start, 0, rgb);
    this.addEnd(end, 0, rgb);
  }

  /** Three circles. */
  sphere(center: Vector3Input, radius: number, color: ColorInput = YELLOW): void {
    const middle = readVector('debug.sphere', 'center', center, 'vector3');
    checkNumber('debug.sphere', 'radius', radius, 0);
    const rgb = readVector('debug.sphere', 'color', color, 'rgb');
    for (let axis = 0; axis < 3; axis++) {
      for (let end = 1; end <= CIRCLE_SEGMENTS * 2; end++) {
        const angle = ((end >> 1) / CIRCLE_SEGMENTS) * 2 * Math.PI;
        const point = Array.from(middle);
        point[axis] += Math.cos(angle) * radius;
        point[(axis + 1) % 3] += Math.sin(angle) * radius;
        this.addEnd(point, 0, rgb);
      }
    }
  }

  /** `start` and `end` are the centres of the caps. */
  capsule(start: Vector3Input, end: Vector3Input, radius: number, color: ColorInput = YELLOW): void {
    this.addCapsule(
      Array.from(readVector('debug.capsule', 'start', start, 'vector3')),
      Array.from(readVector('debug.capsule', 'end', end, 'vector3')),
      checkNumber('debug.capsule', 'radius', radius, 0),
      readVector('debug.capsule', 'color', color, 'rgb'),
    );
  }

  /**
   * A line from each joint to its parent.
   *
   * @param matrices From `crowd.readJoints`, for one character or several.
   */
  skeleton(skeleton: Skeleton, matrices: ArrayLike<number>, color: ColorInput = YELLOW): void {
    const stride = strideOf('debug.skeleton', skeleton, matrices);
    const rgb = readVector('debug.skeleton', 'color', color, 'rgb');
    for (let first = 0; first < matrices.length; first += stride) {
      skeleton.parents.forEach((parent, joint) => {
        if (parent < 0) return;
        this.addEnd(matrices, first + parent * 16 + 12, rgb);
        this.addEnd(matrices, first + joint * 16 + 12, rgb);
      });
    }
  }

  /**
   * The capsule of each body, whether or not the character is a ragdoll now.
   *
   * @param bodies From `crowd.ragdoll().bodies`.
   * @param matrices From `crowd.readJoints`, for one character or several.
   */
  ragdoll(
    skeleton: Skeleton,
    bodies: readonly RagdollBody[],
    matrices: ArrayLike<number>,
    color: ColorInput = YELLOW,
  ): void {
    const stride = strideOf('debug.ragdoll', skeleton, matrices);
    const rgb = readVector('debug.ragdoll', 'color', color, 'rgb');
    const isKnown = (body: RagdollBody): boolean => body?.joint in skeleton.names;
    if (!checkList('debug.ragdoll', 'bodies', bodies).every(isKnown))
      throw invalidArgument('debug.ragdoll', 'bodies', `the bodies of a ragdoll of ${skeleton.name}`, bodies);
    for (const { joint, start, end, radius } of bodies) {
      const toJoint = mat4d.inverse(restMatrices(skeleton)[joint]);
      for (let first = joint * 16; first < matrices.length; first += stride) {
        const matrix = Array.from({ length: 16 }, (_, at) => matrices[first + at]);
        const toWorld = mat4d.multiply(matrix, toJoint);
        const [from, to] = [start, end].map((point) => vec3d.transformMat4([...point], toWorld));
        this.addCapsule(from, to, radius * Math.cbrt(Math.abs(mat4d.determinant(toWorld))), rgb);
      }
    }
  }

  /** @internal Empties the list. Returns its vertices, with positions less `origin`. */
  take(origin: ArrayLike<number>): Float32Array<ArrayBuffer> {
    return Float32Array.from(this.ends.splice(0), (value, at) =>
      at % 6 < 3 ? value - origin[at % 6] : value,
    );
  }

  /** A circle around each end of the cylinder, and two outlines along it at right angles. */
  private addCapsule(start: Numbers, end: Numbers, radius: number, color: ArrayLike<number>): void {
    const along = vec3d.distance(start, end) > 0 ? vec3d.normalize(vec3d.subtract(end, start)) : [0, 1, 0];
    const u = vec3d.normalize(vec3d.cross(along, Math.abs(along[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
    const v = vec3d.cross(along, u);
    const halfCircle = (center: Numbers, from: Numbers, through: Numbers, sign: number): Numbers[] =>
      Array.from({ length: CIRCLE_SEGMENTS / 2 + 1 }, (_, step) => {
        const angle = (step / CIRCLE_SEGMENTS) * 2 * Math.PI;
        const point = vec3d.addScaled(center, from, sign * radius * Math.cos(angle));
        return vec3d.addScaled(point, through, sign * radius * Math.sin(angle));
      });
    const addLoop = (first: Numbers, second: Numbers, from: Numbers, through: Numbers): void => {
      const points = [...halfCircle(first, from, through, -1), ...halfCircle(second, from, through, 1)];
      points.forEach((point, at) => {
        this.addEnd(point, 0, color);
        this.addEnd(points[(at + 1) % points.length], 0, color);
      });
    };
    for (const center of [start, end]) addLoop(center, center, u, v);
    for (const across of [u, v]) addLoop(start, end, across, along);
  }

  private addEnd(points: ArrayLike<number>, at: number, color: ArrayLike<number>): void {
    this.ends.push(points[at], points[at + 1], points[at + 2], color[0], color[1], color[2]);
  }
}

/** The numbers in one character's matrices. */
function strideOf(operation: string, skeleton: Skeleton, matrices: ArrayLike<number>): number {
  const stride = skeleton?.jointCount * 16;
  if (matrices?.length % stride === 0) return stride;
  throw invalidArgument(operation, 'matrices', "16 numbers for each of the skeleton's joints", matrices);
}
