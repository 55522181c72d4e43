import { checkNumber, invalidArgument } from '../common/check.js';
import { readVector, type ColorInput, type Vector3Input } from '../common/vectors.js';
import type { Skeleton } from '../index.js';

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

  /**
   * A line from each joint to its parent.
   *
   * @param matrices From `crowd.readJoints`, for one character or several.
   */
  skeleton(skeleton: Skeleton, matrices: ArrayLike<number>, color: ColorInput = YELLOW): void {
    const stride = skeleton?.jointCount * 16;
    if (matrices?.length % stride !== 0)
      throw invalidArgument(
        'debug.skeleton',
        'matrices',
        "16 numbers for each of the skeleton's joints",
        matrices,
      );
    const rgb = readVector('debug.skeleton', 'color', color, 'rgb');
    for (let first = 0; first < matrices.length; first += stride) {
      skeleton.parents.forEach((parent, joint) => {
        if (parent < 0) return;
        this.addEnd(matrices, first + parent * 16 + 12, rgb);
        this.addEnd(matrices, first + joint * 16 + 12, rgb);
      });
    }
  }

  /** @internal Empties the list. Returns its vertices, with positions less `origin`. */
  take(origin: ArrayLike<number>): Float32Array<ArrayBuffer> {
    return Float32Array.from(this.ends.splice(0), (value, at) =>
      at % 6 < 3 ? value - origin[at % 6] : value,
    );
  }

  private addEnd(points: ArrayLike<number>, at: number, color: ArrayLike<number>): void {
    this.ends.push(points[at], points[at + 1], points[at + 2], color[0], color[1], color[2]);
  }
}
