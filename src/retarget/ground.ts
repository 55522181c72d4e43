// In: a humanoid's reference pose and samples of its clips. Out: the height of the ground, and of flat feet on it.
import { quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { LEG_BONES, SIDES } from '../humanoid/profile.js';
import { centreOf, legLength, lowest, MAX_ANKLE_HEIGHT, MAX_TOE_HEIGHT } from './body-lines.js';
import { FORWARD, UP } from './directions.js';
import type { MotionSamples } from './motion-samples.js';
import type { Orientation } from './orientation.js';
import type { ModelPose, Rotation, Vector } from './posture.js';
import type { Reference } from './reference-pose.js';
import { pairOf, type Legs, type Rig } from './rig.js';

// Heights over the ground, in leg lengths.
const USUAL_TOE_HEIGHT = 0.02;
const USUAL_ANKLE_HEIGHT = 0.09;
const MAX_HALF_BODY = 0.25;

/** From one joint to another, in body space, when the first has its neutral rotation. */
function neutralOffset(pose: ModelPose, neutral: readonly Rotation[], from: number, to: number): Vector {
  const offset = vec3d.subtract(pose.positions[to], pose.positions[from]);
  return vec3d.transformQuat(offset, quatd.multiply(neutral[from], quatd.conjugate(pose.rotations[from])));
}

/** The toe joint; or, for a foot without one, a joint that marks its tip; or else the ankle. */
function toeOf(rig: Rig, side: string, pose: ModelPose, neutral: readonly Rotation[]): number {
  const foot = rig.bones.get(`${side}Foot`)!;
  const tips = [...rig.skeleton.parents.keys()].filter((joint) => rig.skeleton.parents[joint] === foot);
  const tip = best(tips, (joint) => {
    const [, up, forward] = vec3d.normalize(neutralOffset(pose, neutral, foot, joint));
    return up < 0.1 && forward > 0.5 ? pose.distance(foot, joint) : -Infinity;
  });
  return rig.bones.get(`${side}Toes`) ?? tip ?? foot;
}

export function measureLegs(
  rig: Rig,
  { pose, isPosed }: Reference,
  { frame, poseFrame }: Orientation,
  neutral: readonly Rotation[],
  { frames }: MotionSamples,
): Legs {
  const size = legLength(rig, pose);
  const joints = SIDES.map((side) => [
    ...LEG_BONES.map((bone) => rig.bones.get(side + bone)!),
    toeOf(rig, side, pose, neutral),
  ]);
  const [, , ankle, toe] = joints[0];
  const toeDrop = -neutralOffset(pose, neutral, ankle, toe)[1];
  const [up, poseUp] = [frame, poseFrame].map((rotation) => vec3d.transformQuat(UP, rotation));
  const isUpright = !isPosed && vec3d.dot(up, poseUp) > 0.99;

  // The toes' height as the rig rests, and as it would be with straight legs. Either may stand on the origin's plane.
  const asItRests = lowest(pose, pairOf(rig, 'Foot'), poseUp) - toeDrop;
  const straightened = vec3d.dot(centreOf(rig, pose), poseUp) - size - toeDrop;
  const highest = (toe === ankle ? MAX_ANKLE_HEIGHT : MAX_TOE_HEIGHT) * size;
  const flatten = quatd.multiply(neutral[ankle], quatd.conjugate(pose.rotations[ankle]));
  const restsFlat = vec3d.transformQuat(poseUp, flatten)[1] > 0.9999;
  const standing = (restsFlat ? [asItRests, straightened] : [straightened, asItRests]).find(
    (level) => !isPosed && level > -0.005 * size && level < highest,
  );

  let [ground, toeLevel] = [0, standing!];
  if (standing === undefined) {
    const usual = (toe === ankle ? USUAL_ANKLE_HEIGHT : USUAL_TOE_HEIGHT) * size;
    // The ground is at the origin, or else under the rest pose. Motion capture may have its hips at the origin.
    const underRest = isUpright ? straightened : -size - toeDrop;
    const feet = joints.flatMap((leg) => leg.slice(2));
    const heights = frames.map((sample) => lowest(sample.pose, feet, up)).sort((a, b) => a - b);
    const steps = heights[heights.length >> 2] ?? (isUpright ? straightened : usual);
    // Steps far from both likely grounds are not steps: the performer swims, hangs or flies.
    const likely = Math.abs(steps - usual) < Math.abs(steps - underRest) ? usual : underRest;
    toeLevel = Math.abs(steps - likely) < MAX_TOE_HEIGHT * size ? steps : likely;
    ground = toeLevel - usual;
  }
  const hips = pairOf(rig, 'UpperLeg');
  const ankleLevel = toeLevel + toeDrop;
  const halfBody = Math.min(pose.distance(...hips) / 2, MAX_HALF_BODY * size);
  return {
    up,
    length: size,
    joints,
    levels: { ground, ankle: ankleLevel, toe: toeLevel, lying: Math.max(ankleLevel, ground + halfBody) },
    kneeAxes: hips.map((hip) => vec3d.transformQuat(FORWARD, quatd.conjugate(neutral[hip]))),
  };
}
