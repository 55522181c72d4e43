import { vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';
import { centerOf } from '../model-data.js';
import type { RagdollSetup } from '../setup.js';
import { centersOf, type BodyPose } from './body-poses.js';

/** @param vectors By body. */
export function meanByMass({ model: { bodies } }: RagdollSetup, vectors: readonly Numbers[]): Float64Array {
  const total = bodies.reduce((sum, { mass }) => sum + mass, 0);
  return bodies.reduce(
    (mean, { mass }, body) => vec3d.addScaled(mean, vectors[body], mass / total, mean),
    vec3d.create(),
  );
}

/** Below the centre of mass, at the height of the lowest capsule, as in shaders/ragdoll/footprint.wgsl. */
export function footprintOf(setup: RagdollSetup, poses: readonly BodyPose[], scale: number): Float64Array {
  const centers = centersOf(setup, poses, scale);
  const bottoms = setup.model.bodies.map((body, index) => {
    const halfAxis = vec3d.transformQuat(
      vec3d.subtract([...body.end], centerOf(body)),
      poses[index].rotation,
    );
    return centers[index][1] - (Math.abs(halfAxis[1]) + body.radius) * scale;
  });
  const footprint = meanByMass(setup, centers);
  footprint[1] = Math.min(...bottoms);
  return footprint;
}
