import type { Numbers } from './numbers.js';
import { dot } from './vec4.js';

/** The shortest turn from one unit quaternion to another, in radians. */
export function rotationAngle(a: Numbers, b: Numbers): number {
  return 2 * Math.acos(Math.min(Math.abs(dot(a, b)), 1));
}
