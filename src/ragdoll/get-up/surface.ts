// In: a ragdoll at rest, in world space. Out: the surface that it lies on.
import { clamp } from '../../common/clamp.js';
import type { RagdollSetup } from '../setup.js';
import { LEVEL_GROUND } from '../solver/solver-shaders.js';
import { centerIn, type BodyFrames, type Cap } from './body-pose.js';
import { about, length, minus, plus, vector, ZERO, type Quaternion, type Vector } from './frames.js';

type HeightAt = (x: number, z: number) => number;

export interface Surface {
  readonly heightAt: HeightAt;
  /** Takes +Y to the surface's normal, averaged under the body. */
  readonly tilt: Quaternion;
}

/** One cap of a capsule. */
interface Sphere {
  readonly center: Vector;
  readonly radius: number;
  readonly mass: number;
}

/** A body lies on the ground if it is this near, as a share of its size. */
const MAX_GAP = 0.05;
/** A tangent. A body that seems to lie on something steeper leans against it. */
const MAX_SLOPE = 0.8;
const PLANE_STEPS = 64;
const PLANE_STEP_DECAY = 0.92;

export function findSurface(
  { physics }: RagdollSetup,
  caps: readonly Cap[],
  pose: BodyFrames,
  scale: number,
): Surface {
  const spheres = caps.map((cap) => ({
    center: centerIn(pose, cap, scale),
    radius: cap.radius * scale,
    mass: cap.mass,
  }));
  const middle = centerOfMass(spheres);
  const reach = Math.max(...spheres.map(({ center, radius }) => length(minus(center, middle)) + radius));

  const { heightfield } = physics.ground;
  const levelGround = physics.ground === LEVEL_GROUND ? () => 0 : undefined;
  const ground: HeightAt | undefined = heightfield ? (x, z) => heightfield.heightAt(x, z) : levelGround;
  const touches = (heightAt: HeightAt): boolean =>
    spheres.some(({ center: { x, y, z }, radius }) => y - radius - heightAt(x, z) < MAX_GAP * 2 * reach);
  const heightAt = ground && touches(ground) ? ground : supportingPlane(spheres, middle, reach);
  return { heightAt, tilt: tiltOf(heightAt, middle, reach / 2) };
}

function centerOfMass(spheres: readonly Sphere[]): Vector {
  const total = spheres.reduce((sum, { mass }) => sum + mass, 0);
  return spheres.reduce((sum, { center, mass }) => plus(sum, center, mass / total), ZERO);
}

function tiltOf(heightAt: HeightAt, { x, z }: Vector, step: number): Quaternion {
  const slope = (dx: number, dz: number): number =>
    clamp((heightAt(x + dx, z + dz) - heightAt(x - dx, z - dz)) / (2 * step), -MAX_SLOPE, MAX_SLOPE);
  const [alongX, alongZ] = [slope(step, 0), slope(0, step)];
  return about(vector(-alongZ, 0, alongX), Math.atan(Math.hypot(alongX, alongZ)));
}

/**
 * For what the CPU cannot measure, such as a collider or a ground in WGSL. Of all planes below the body, it rests on the
 * one that is highest under its centre of mass. Subgradient ascent finds that: it lowers the plane toward the deepest cap.
 */
function supportingPlane(
  spheres: readonly Sphere[],
  { x: middleX, z: middleZ }: Vector,
  reach: number,
): HeightAt {
  let best = { height: -Infinity, slopeX: 0, slopeZ: 0 };
  let [slopeX, slopeZ] = [0, 0];
  for (let step = 0; step < PLANE_STEPS; step++) {
    const secant = Math.hypot(1, slopeX, slopeZ);
    let [height, deepestX, deepestZ] = [Infinity, 0, 0];
    for (const { center, radius } of spheres) {
      const x = center.x - middleX;
      const z = center.z - middleZ;
      const below = center.y - radius * secant - slopeX * x - slopeZ * z;
      if (below < height) [height, deepestX, deepestZ] = [below, x, z];
    }
    if (height > best.height) best = { height, slopeX, slopeZ };
    const gain = (0.25 * PLANE_STEP_DECAY ** step) / (Math.hypot(deepestX, deepestZ) || reach);
    slopeX = clamp(slopeX - gain * deepestX, -MAX_SLOPE, MAX_SLOPE);
    slopeZ = clamp(slopeZ - gain * deepestZ, -MAX_SLOPE, MAX_SLOPE);
  }
  return (x, z) => best.height + best.slopeX * (x - middleX) + best.slopeZ * (z - middleZ);
}
