import type { Skeleton } from '../assets/skeleton.js';
import { checkNumber, checkNumbers, invalidArgument } from '../common/check.js';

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

  line(from: ArrayLike<number>, to: ArrayLike<number>, color: ArrayLike<number> = YELLOW): void {
    checkNumbers('debug.line', 'from', from, 3);
    checkNumbers('debug.line', 'to', to, 3);
    checkNumbers('debug.line', 'color', color, 3);
    this.addEnd(from, 0, color);
    this.addEnd(to, 0, color);
  }

  /** Three circles. */
  sphere(center: ArrayLike<number>, radius: number, color: ArrayLike<number> = YELLOW): void {
    checkNumbers('debug.sphere', 'center', center, 3);
    checkNumber('debug.sphere', 'radius', radius, 0);
    checkNumbers('debug.sphere', 'color', color, 3);
    for (let axis = 0; axis < 3; axis++) {
      for (let end = 1; end <= CIRCLE_SEGMENTS * 2; end++) {
        const angle = ((end >> 1) / CIRCLE_SEGMENTS) * 2 * Math.PI;
        const point = Array.from(center);
        point[axis] += Math.cos(angle) * radius;
        point[(axis + 1) % 3] += Math.sin(angle) * radius;
        this.addEnd(point, 0, color);
      }
    }
  }

  /**
   * A line from each joint to its parent.
   *
   * @param matrices From `crowd.readJoints`, for one character or several.
   */
  skeleton(skeleton: Skeleton, matrices: ArrayLike<number>, color: ArrayLike<number> = YELLOW): void {
    const stride = skeleton?.jointCount * 16;
    if (matrices?.length % stride !== 0)
      throw invalidArgument(
        'debug.skeleton',
        'matrices',
        "16 numbers for each of the skeleton's joints",
        matrices,
      );
    checkNumbers('debug.skeleton', 'color', color, 3);
    for (let first = 0; first < matrices.length; first += stride) {
      skeleton.parents.forEach((parent, joint) => {
        if (parent < 0) return;
        this.addEnd(matrices, first + parent * 16 + 12, color);
        this.addEnd(matrices, first + joint * 16 + 12, color);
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
