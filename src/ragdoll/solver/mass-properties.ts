// In: a ragdoll's model. Out: its masses and inertias, in the solver's units, where its size and its mass are 1.
import { vec3d } from '../../common/math/index.js';
import { centerOf } from '../model-data.js';
import type { RagdollBody, RagdollModel } from '../model.js';

/** Smaller bodies are simulated as if they were this large and this heavy, so that 32-bit floats can solve for them. */
const MIN_GYRATION_RADIUS = 0.02;
const MIN_MASS = 1e-3;

/** See the shaders' `BodyPhysics`. */
export interface BodyPhysics {
  readonly mass: number;
  readonly inertia: number;
  readonly limbInertia: number;
}

export interface MassProperties {
  /** The longest distance within the ragdoll at rest, in model space. */
  readonly size: number;
  /** Kilograms. */
  readonly mass: number;
  readonly bodies: readonly BodyPhysics[];
}

function sizeOf(bodies: readonly RagdollBody[]): number {
  const caps = bodies.flatMap(({ start, end, radius }) =>
    [start, end].map((at) => ({ at: [...at], radius })),
  );
  return Math.max(
    ...caps.map((a) => Math.max(...caps.map((b) => vec3d.distance(a.at, b.at) + a.radius + b.radius))),
  );
}

/**
 * Squared, about an axis across the capsule, which is taken as a cylinder of the same volume. The solver uses it for
 * every axis: a limb then has no gyroscopic torque, and does not spin up about its length.
 */
function squaredGyrationRadius({ start, end, radius }: RagdollBody): number {
  const length = vec3d.distance([...start], [...end]) + (4 / 3) * radius;
  return length ** 2 / 12 + radius ** 2 / 4;
}

export function massPropertiesOf({ bodies }: RagdollModel): MassProperties {
  const size = sizeOf(bodies) || 1;
  const givenMass = bodies.reduce((sum, body) => sum + body.mass, 0);
  const masses = bodies.map((body) => Math.max(body.mass, MIN_MASS * givenMass));
  const mass = masses.reduce((sum, part) => sum + part, 0);
  const result = bodies.map((body, index) => ({
    mass: masses[index] / mass,
    inertia:
      (masses[index] / mass) * Math.max(squaredGyrationRadius(body) / size ** 2, MIN_GYRATION_RADIUS ** 2),
    limbInertia: 0,
  }));
  result.forEach((part, index) => {
    for (let above = index; above >= 0; above = bodies[above].parent) {
      const lever = vec3d.distance(centerOf(bodies[index]), [...bodies[above].pivot]) / size;
      result[above].limbInertia += part.inertia + part.mass * lever ** 2;
    }
  });
  return { size, mass, bodies: result };
}
