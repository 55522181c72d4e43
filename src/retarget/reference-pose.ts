// A file's rest pose may be any frame of an action, or a heap of bones along one axis. This module picks the available
// pose that is most like the one in which the character was modelled.
import { DEGREE } from '../common/angles.js';
import { quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { ARM_BONES, LEG_BONES } from '../humanoid/profile.js';
import { bindPose } from './bind-pose.js';
import { asymmetry, legLine, slack } from './body-lines.js';
import { isFinger, postureAt, type MotionSamples } from './motion-samples.js';
import { Posture, type ModelPose } from './posture.js';
import type { Rig } from './rig.js';

/** Below this deviation, a pose is taken to have been set up for rigging. */
export const MAX_RIGGING_DEVIATION = 0.1;
/** A frame of motion is seldom quite neutral, so it must be closer. */
const MAX_FRAME_DEVIATION = 0.03;
/** A symmetrical body with more `slack` than this sits or is folded. With less, it may stoop by design. */
const MAX_STOOP = 0.6;
/** From ankles to hips, in leg lengths. It allows for legs that are spread. */
const STRAIGHT_LEGS = 0.92;
const SAME_ROTATION = 3 * DEGREE;

export interface Reference {
  readonly pose: Posture;
  /** Whether even this pose is in mid-action, so that the neutral pose must be estimated bone by bone. */
  readonly isPosed: boolean;
  /** Whether a skin was bound in it. */
  readonly isBound?: boolean;
}

/** 0 if symmetrical with straight legs under the torso, and about 1 in mid-jump. */
function poseDeviation(rig: Rig, pose: ModelPose): number {
  return asymmetry(rig, pose, [...ARM_BONES, ...LEG_BONES]) + slack(rig, pose);
}

/** The same without the arms, whose pose does not matter: they are straightened anyway. */
function bodyDeviation(rig: Rig, pose: ModelPose): number {
  return asymmetry(rig, pose, ['UpperArm', ...LEG_BONES]) + slack(rig, pose);
}

/** The rest pose; or, where that is far from standing, the bind pose. */
export function referencePose(rig: Rig): Posture {
  const rest = new Posture(rig.skeleton);
  const atRest = poseDeviation(rig, rest);
  const bind = atRest > MAX_RIGGING_DEVIATION ? bindPose(rig) : undefined;
  return bind && poseDeviation(rig, bind) < atRest / 2 ? bind : rest;
}

function areAlike({ bones }: Rig, a: ModelPose, b: ModelPose): boolean {
  return [...bones].every(
    ([bone, joint]) =>
      isFinger(bone) ||
      Math.abs(quatd.dot(a.rotations[joint], b.rotations[joint])) > Math.cos(SAME_ROTATION / 2),
  );
}

/** Whether a pose may be the one that was modelled. A straight one may be a little uneven, as a performer's limbs are. */
function isEven(rig: Rig, pose: ModelPose): boolean {
  const isStraight = slack(rig, pose) === 0 && vec3d.length(legLine(rig, pose)) > STRAIGHT_LEGS;
  const limit = isStraight ? MAX_RIGGING_DEVIATION : MAX_FRAME_DEVIATION;
  return !(asymmetry(rig, pose, ['UpperArm', ...LEG_BONES]) > limit || slack(rig, pose) > MAX_STOOP);
}

/** The first of these that stands evenly: the bind pose, the rest pose, a clip's first frame. */
export function findReference(rig: Rig, { starts, frames }: MotionSamples): Reference {
  const [rest, bind] = [new Posture(rig.skeleton), bindPose(rig)];
  const atRest = bodyDeviation(rig, rest);
  if (bind && (isEven(rig, bind) || bodyDeviation(rig, bind) < MAX_RIGGING_DEVIATION)) {
    if (areAlike(rig, rest, bind)) return { pose: rest, isPosed: false, isBound: true };
    if (bodyDeviation(rig, bind) < Math.max(atRest, MAX_RIGGING_DEVIATION))
      return { pose: bind, isPosed: false, isBound: true };
  }

  const first = best(starts, ({ pose }) => -poseDeviation(rig, pose));
  const restDeviation = poseDeviation(rig, rest);
  const isFirstBetter =
    first && poseDeviation(rig, first.pose) < Math.min(restDeviation / 5, MAX_FRAME_DEVIATION);
  if (isFirstBetter && restDeviation > MAX_RIGGING_DEVIATION)
    return { pose: postureAt(first), isPosed: false };

  // A stoop is the character's own, unless its clips stand up from it.
  const standsUp = frames.some(({ pose }) => slack(rig, pose) < slack(rig, rest) - MAX_RIGGING_DEVIATION);
  if (isEven(rig, rest) && !standsUp) return { pose: rest, isPosed: false };
  const calmest = best([...starts, ...frames], ({ pose }) => -bodyDeviation(rig, pose));
  return { pose: calmest ? postureAt(calmest) : rest, isPosed: true };
}
