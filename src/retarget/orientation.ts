// In: a humanoid's reference pose and samples of its clips. Out: its file's axes, which the reference pose need not share.
import { vec3d } from '../common/math/index.js';
import { leftwards } from './body-lines.js';
import { across, frameOf, snapToAxis } from './directions.js';
import { findForward, ON_AXIS } from './forward-axis.js';
import type { MotionSamples } from './motion-samples.js';
import type { Rotation } from './posture.js';
import type { Reference } from './reference-pose.js';
import type { Rig } from './rig.js';
import { bodyUp, findUp, MIN_TILT } from './up-axis.js';

export interface Orientation {
  /** From body space to model space: the file's up and forward. */
  readonly frame: Rotation;
  /** The same for the body in the reference pose, which may lie down or be turned. `frame`, if that pose is posed. */
  readonly poseFrame: Rotation;
  /** Whether `frame` was guessed on weak evidence. */
  readonly isDoubtful: boolean;
}

export function findOrientation(rig: Rig, reference: Reference, samples: MotionSamples): Orientation {
  const { pose, isPosed } = reference;
  const motion = samples.frames.map((sample) => sample.pose);
  const body = isPosed ? undefined : bodyUp(rig, pose, motion);

  let left = leftwards(rig, pose, 'UpperLeg');
  if (vec3d.lengthSq(left) === 0) left = leftwards(rig, pose, 'UpperArm');
  const facing = body && snapToAxis(vec3d.cross(across(left, body.up), body.up), ON_AXIS);
  const poseFrame = body && frameOf(body.up, facing!);
  const known = rig.axes ? frameOf(rig.axes.up, rig.axes.forward) : body?.isFileTilted && poseFrame;
  if (known) return { frame: known, poseFrame: poseFrame ?? known, isDoubtful: false };

  const up = findUp(rig, reference, motion);
  const isUpright = body && vec3d.angle(body.up, up.direction) < MIN_TILT;
  const forward = findForward(
    rig,
    up.direction,
    pose,
    isUpright ? across(facing!, up.direction) : undefined,
    samples,
  );
  const frame = frameOf(up.direction, forward.direction);
  return {
    frame,
    poseFrame: poseFrame ?? frame,
    isDoubtful: Boolean(up.isDoubtful || forward.isDoubtful),
  };
}
