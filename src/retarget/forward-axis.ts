// In: a humanoid's up axis, the facing of its reference pose, and samples of its clips. Out: which way is forward in its
// file. Models are built along an axis, so a pose that faces between two axes has most likely been turned.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { leftwards } from './body-lines.js';
import { FORWARD, meanOf, UP, type Direction } from './directions.js';
import type { MotionSample, MotionSamples } from './motion-samples.js';
import type { ModelPose, Vector } from './posture.js';
import type { Rig } from './rig.js';
import type { Guess } from './up-axis.js';

export const ON_AXIS = 1.5 * DEGREE;
/** Facings this close agree. */
const AGREEMENT = 20 * DEGREE;
/** A fighter or a strafing runner may turn this far from the front. */
const MAX_STANCE_TURN = 60 * DEGREE;
/** Clips whose facings have a shorter mean than this face no one way. */
const MIN_COHERENCE = 0.4;

/** Where the hips and the shoulders face. It is shorter than 1 if they differ, or if the body lies on its side. */
function facingOf(rig: Rig, pose: ModelPose, up: Direction): Vector {
  return vec3d.cross(meanOf([leftwards(rig, pose, 'UpperLeg'), leftwards(rig, pose, 'UpperArm')]), up);
}

/** Clips mostly start facing the front, so their first frames count as much as all the others. */
function facingOfClips(rig: Rig, { starts, frames }: MotionSamples, up: Direction): Vector | undefined {
  const mean = (samples: readonly MotionSample[]): Vector =>
    meanOf(samples.map(({ pose }) => facingOf(rig, pose, up)));
  const facing = meanOf([mean(starts), mean(frames)]);
  return vec3d.length(facing) > MIN_COHERENCE ? vec3d.normalize(facing) : undefined;
}

/** @param modelled The facing of the reference pose, if that pose stands evenly along `up`. */
export function findForward(
  rig: Rig,
  up: Vector,
  reference: ModelPose,
  modelled: Vector | undefined,
  samples: MotionSamples,
): Guess {
  // glTF's front is +Z. With +Z up, that is -Y, as in Blender.
  const usual = vec3d.transformQuat(FORWARD, quatd.rotationTo(UP, up));
  const side = vec3d.cross(up, usual);
  const axes = [usual, side, vec3d.negate(usual), vec3d.negate(side)];
  const nearest = (facing: Vector): Vector => best(axes, (axis) => vec3d.dot(axis, facing))!;
  const moving = facingOfClips(rig, samples, up);

  if (modelled) {
    const axis = nearest(modelled);
    const offAxis = vec3d.angle(modelled, axis);
    const direction = offAxis < ON_AXIS ? axis : modelled;
    if (direction === usual) return { direction };
    if (!moving) return { direction, isDoubtful: offAxis > 3 * ON_AXIS };
    const [fromModelled, fromAxis] = [modelled, nearest(moving)].map((other) => vec3d.angle(moving, other));
    if (direction === axis) {
      const facesUsual = vec3d.angle(moving, usual) < MAX_STANCE_TURN / 2;
      return { direction: facesUsual ? usual : axis, isDoubtful: fromModelled > MAX_STANCE_TURN };
    }
    if (fromModelled < Math.min(AGREEMENT, fromAxis)) return { direction };
  }

  const facing = moving ?? facingOf(rig, reference, up);
  if (vec3d.length(facing) < MIN_COHERENCE) return { direction: usual, isDoubtful: true };
  const turn = vec3d.angle(facing, usual);
  return { direction: turn < MAX_STANCE_TURN ? usual : nearest(facing), isDoubtful: turn > 45 * DEGREE };
}
