import { checkClip, type Clip } from '../assets/clip.js';
import { checkChoice, checkOptions, invalidArgument } from '../common/check.js';
import { FACINGS } from './clip-options.js';
import { slideVelocity } from './slide-velocity.js';
import { travelVelocity } from './travel-velocity.js';

export interface MeasureVelocityOptions {
  /** The joints that touch the ground. Default: a humanoid's feet and toes, or else the lowest moving joints. */
  feet?: readonly string[];
  /** For a clip that travels and starts turned: the `facing` with which root motion will play it. Default 'auto'. */
  facing?: 'auto' | 'joint' | 'model';
}

/** If the feet slide this many times faster than the body travels, the clip is in place, and its body only drifts. */
const MIN_TREADMILL_RATIO = 4;

/**
 * A gait's velocity over the ground: metres per second in model space, with y = 0. For a clip that travels, it is the
 * distance from start to end over the duration. For a clip in place, it is the velocity at which the planted feet stand
 * still, which `clip(name, { velocity: 'auto' })` gives to root motion. It is zero for an idle. Use it to place a gait
 * in a blend space.
 *
 * @example
 * const [, , speed] = measureVelocity(knight.clips.get('Walking_A'));
 */
export function measureVelocity(clip: Clip, options: MeasureVelocityOptions = {}): [number, number, number] {
  checkClip('measureVelocity', clip);
  checkOptions('measureVelocity', options, ['feet', 'facing']);
  const { feet, facing = 'auto' } = options;
  checkChoice('measureVelocity', 'facing', facing, FACINGS);
  if (feet !== undefined && (!Array.isArray(feet) || feet.length === 0))
    throw invalidArgument('measureVelocity', 'feet', 'a list of at least one joint name', feet);
  const joints = feet?.map((name) => clip.skeleton.joint(name, 'measureVelocity'));
  if (clip.duration === 0) return [0, 0, 0];

  const slide = slideVelocity(clip, joints);
  const travel = travelVelocity(clip, facing);
  return travel && MIN_TREADMILL_RATIO * Math.hypot(...travel) > Math.hypot(...slide) ? travel : slide;
}
