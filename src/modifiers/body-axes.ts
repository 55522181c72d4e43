// The body's forward, left and up axes, from a modifier's options or else from the skeleton.
import { vec3d } from '../common/math/index.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export interface BodyAxesOptions {
  /** Which way the body faces at rest, in model space. Default: as a humanoid does, or else +Z. */
  forward?: ArrayLike<number>;
  /** Default: along a humanoid's spine, or else +Y. */
  up?: ArrayLike<number>;
}

/** Model space, of unit length and at right angles. */
export function bodyAxes(
  rig: ModifierRig,
  options: BodyAxesOptions,
): Record<'forward' | 'left' | 'up', number[]> {
  const forward = rig.direction('forward', options.forward ?? rig.forward);
  const across = vec3d.cross(rig.direction('up', options.up ?? rig.up), forward);
  if (vec3d.length(across) < 1e-4) throw rig.error('forward and up are in line. Give two that are not.');
  const left = vec3d.normalize(across);
  return { forward, left: [...left], up: [...vec3d.cross(forward, left)] };
}
