// A file's rest pose may be any frame of an action, or a heap of bones along one axis. This module picks the available
// pose that is most like standing, and finds that pose's up axis and facing.
import type { Clip } from '../assets/clip.js';
import { matrixAt } from '../assets/pose.js';
import { DEGREE } from '../common/angles.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import { best, isWithin } from '../humanoid/joint-tree.js';
import { ARM_BONES, LEG_BONES } from '../humanoid/profile.js';
import { jointTracks, Posture, type Rotation, type Vector } from './posture.js';
import { pairOf, type Rig } from './rig.js';

/** Below this `poseDeviation`, a pose is taken to have been set up for rigging. */
const MAX_RIGGING_DEVIATION = 0.1;
const CLIPS_SEARCHED = 12;
const AXES = [
  [0, 1, 0],
  [0, 0, 1],
  [1, 0, 0],
  [0, -1, 0],
  [0, 0, -1],
  [-1, 0, 0],
];

export function legLength(rig: Rig, pose: Posture): number {
  const [hips, knees, ankles] = LEG_BONES.map((bone) => pairOf(rig, bone));
  const lengths = hips.map(
    (hip, side) => pose.distance(hip, knees[side]) + pose.distance(knees[side], ankles[side]),
  );
  return (lengths[0] + lengths[1]) / 2;
}

/** The unit vector from the right joint of a pair to the left joint. */
export function leftwards(rig: Rig, pose: Posture, bone: string): Vector {
  const [left, right] = pairOf(rig, bone);
  return pose.direction(right, left);
}

/** The unit vector from between a pair of joints to the head. */
export function headwards(rig: Rig, pose: Posture, bone: string): Vector {
  const line = vec3d.subtract(pose.positions[rig.bones.get('Head')!], pose.middle(pairOf(rig, bone)));
  return vec3d.divScalar(line, vec3d.length(line) || 1);
}

export function nearestAxis(direction: Vector): Vector {
  // At a tie, +Y wins.
  const closeness = AXES.map((axis, i) => vec3d.dot(axis, direction) + (i === 0 ? 0.1 : 0));
  return vec3d.copy(AXES[closeness.indexOf(Math.max(...closeness))]);
}

/**
 * How far a pose is from a rigging pose: 0 if symmetrical with straight legs under the torso, and about 1 in mid-jump.
 */
export function poseDeviation(rig: Rig, pose: Posture): number {
  const left = leftwards(rig, pose, 'UpperLeg');
  const centre = pose.middle(pairOf(rig, 'UpperLeg'));
  const size = legLength(rig, pose);
  const lopsided = [...ARM_BONES, ...LEG_BONES].map((bone) => {
    const [a, b] = pairOf(rig, bone).map((joint) => vec3d.subtract(pose.positions[joint], centre));
    return vec3d.distance(vec3d.addScaled(a, left, -2 * vec3d.dot(a, left)), b) / size;
  });
  const legs = vec3d.subtract(centre, pose.middle(pairOf(rig, 'Foot')));
  const slack = 1 - vec3d.dot(legs, headwards(rig, pose, 'UpperLeg')) / size;
  return Math.max(...lopsided) + Math.max(slack - 0.08, 0);
}

/** The rest pose, with each bone rotated as the skin was bound. Undefined unless one skin holds the limbs. */
function bindPose(rig: Rig): Posture | undefined {
  const limbs = [...ARM_BONES, ...LEG_BONES].flatMap((bone) => pairOf(rig, bone));
  const skin = rig.meshes.find(({ skin }) => limbs.every((joint) => skin.joints.includes(joint)))?.skin;
  const [knees, feet] = [pairOf(rig, 'LowerLeg'), pairOf(rig, 'Foot')];
  // Feet that are not descendants of the knees would be left behind when the legs rotate.
  if (!skin || !isWithin(rig.skeleton.parents, feet[0], knees[0])) return undefined;
  const pose = new Posture(rig.skeleton);
  const hips = rig.bones.get('Hips')!;
  const restUp = nearestAxis(headwards(rig, pose, 'Foot'));
  const inverseBind = (joint: number): Float64Array | undefined => {
    const at = skin.joints.indexOf(joint);
    return at < 0 ? undefined : Float64Array.from(matrixAt(skin.inverseBinds, at));
  };
  const rotationOf = (matrix: Float64Array, scale: Vector): Rotation => {
    const undo = mat4d.getScaling(matrix).map((length, axis) => Math.sign(scale[axis]) / length);
    return quatd.normalize(quatd.fromMat(mat4d.scale(matrix, undo)));
  };
  for (const joint of skin.joints) {
    const parent = inverseBind(rig.skeleton.parents[joint]);
    if (!parent || joint <= hips) continue;
    const local = mat4d.multiply(parent, mat4d.inverse(inverseBind(joint)!));
    pose.local.rotations[joint].set(rotationOf(local, pose.local.scales[joint]));
  }
  pose.updateAll();

  // The mesh's space is usually the model's; where it is not, the hips stay as they rest.
  const hipsBind = inverseBind(hips);
  if (!hipsBind) return pose;
  const model = mat4d.inverse(hipsBind);
  const rotation = rotationOf(model, pose.scales[hips]);
  const change = quatd.multiply(rotation, quatd.conjugate(pose.rotations[hips]));
  const staysUp = vec3d.dot(vec3d.transformQuat(headwards(rig, pose, 'Foot'), change), restUp) > 0.95;
  if (staysUp && Math.abs(mat4d.getScaling(model)[0] / Math.abs(pose.scales[hips][0]) - 1) < 0.01) {
    pose.setModelRotation(hips, rotation);
    pose.setModelPosition(hips, mat4d.getTranslation(model));
    pose.updateAll();
  }
  return pose;
}

export function firstFrame(clip: Clip): Posture {
  const pose = new Posture(clip.skeleton);
  pose.sample(jointTracks(clip.tracks), 0);
  pose.updateAll();
  return pose;
}

/** The rest pose; or, where that is far from standing, the bind pose or a clip's first frame. */
export function referencePose(rig: Rig): Posture {
  const rest = new Posture(rig.skeleton);
  const atRest = poseDeviation(rig, rest);
  if (!(atRest > MAX_RIGGING_DEVIATION)) return rest;
  const bind = bindPose(rig);
  if (bind && poseDeviation(rig, bind) < atRest / 2) return bind;
  // A frame of motion is seldom quite neutral, so it must be far better, or the rest must be folded double.
  const first = best(rig.clips.slice(0, CLIPS_SEARCHED).map(firstFrame), (pose) => -poseDeviation(rig, pose));
  const [[foot], [hip]] = [pairOf(rig, 'Foot'), pairOf(rig, 'UpperLeg')];
  const isFolded = vec3d.dot(headwards(rig, rest, 'UpperLeg'), rest.direction(foot, hip)) < -0.2;
  return first && (isFolded || poseDeviation(rig, first) < atRest / 5) ? first : rest;
}

/** The rotation from body space to model space. */
export function bodyFrame(rig: Rig, pose: Posture): Rotation {
  const snap = (direction: Vector, within: number): Vector => {
    const axis = nearestAxis(direction);
    return vec3d.angle(axis, direction) < within ? axis : direction;
  };
  const across = (direction: Vector, axis: Vector): Vector =>
    vec3d.normalize(vec3d.addScaled(direction, axis, -vec3d.dot(direction, axis)));

  let left = leftwards(rig, pose, 'UpperLeg');
  if (vec3d.lengthSq(left) === 0) left = leftwards(rig, pose, 'UpperArm');
  const isRiggingPose = poseDeviation(rig, pose) <= MAX_RIGGING_DEVIATION;
  const standing = headwards(rig, pose, 'Foot');
  let up = isRiggingPose ? snap(across(standing, left), 8 * DEGREE) : nearestAxis(standing);
  const isLevel = Math.abs(vec3d.dot(left, up)) < Math.sin((isRiggingPose ? 3 : 0.3) * DEGREE);
  if (isRiggingPose && !isLevel) up = across(standing, left);
  // Hips that are tilted by a pose are yawed by it too, so they only hint at the facing.
  left = across(snap(across(left, up), isLevel || isRiggingPose ? 1.5 * DEGREE : Math.PI), up);
  const forward = vec3d.cross(left, up);
  return quatd.normalize(quatd.fromMat([...left, 0, ...up, 0, ...forward, 0, 0, 0, 0, 1]));
}
