import { checkOptions, invalidArgument } from '../common/check.js';
import { checkClip, type Clip } from '../assets/clip.js';
import { measureGait } from './measure-gait.js';

export interface MeasureVelocityOptions {
  /** The joints that touch the ground. Default: a humanoid's feet, or else the ends of the limbs that reach the ground. */
  feet?: readonly string[];
}

/**
 * A gait's velocity over the ground: metres per second in model space, with y = 0. For a clip that travels, it is the
 * mean velocity of that travel. For a clip in place, it is the velocity at which the planted feet stand still. It is
 * zero for an idle. Use it to place a gait in a blend space; `clip(name, { velocity: 'auto' })` gives it to root motion.
 *
 * @example
 * const [, , speed] = measureVelocity(knight.clips.get('Walking_A'));
 */
export function measureVelocity(clip: Clip, options: MeasureVelocityOptions = {}): [number, number, number] {
  checkClip('measureVelocity', clip);
  checkOptions('measureVelocity', options, ['feet']);
  const { feet } = options;
  if (feet !== undefined && (!Array.isArray(feet) || feet.length === 0))
    throw invalidArgument('measureVelocity', 'feet', 'a list of at least one joint name', feet);
  const joints = feet?.map((name) => clip.skeleton.joint(name, 'measureVelocity'));
  const [x, z] = measureGait(clip, joints).velocity;
  return [x, 0, z];
}
