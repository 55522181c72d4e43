// In: a rig with a skin. Out: the pose in which that skin was bound.
import type { Skin } from '../assets/mesh.js';
import { matrixAt, modelMatrices } from '../assets/pose.js';
import { DEGREE } from '../common/angles.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import { best, isWithin } from '../humanoid/joint-tree.js';
import { ARM_BONES, LEG_BONES } from '../humanoid/profile.js';
import { headwards, isOnFeet, lowest } from './body-lines.js';
import { nearestAxis } from './directions.js';
import { Posture, withAncestors, type Rotation, type Vector } from './posture.js';
import { pairOf, type Rig } from './rig.js';

function inverseBindOf(skin: Skin, joint: number): Float64Array | undefined {
  const at = skin.joints.indexOf(joint);
  return at < 0 ? undefined : Float64Array.from(matrixAt(skin.inverseBinds, at));
}

/** `scale` gives the signs of the matrix's scale. */
function rotationOf(matrix: Float64Array, scale: Vector): Rotation {
  const undo = mat4d.getScaling(matrix).map((length, axis) => Math.sign(scale[axis]) / length);
  return quatd.normalize(quatd.fromMat(mat4d.scale(matrix, undo)));
}

/**
 * Moves the hips to where they were bound. A mesh's space is the model's, or that of a node above the skin's joints, and
 * files do not say which. If the body stands in none of those, the hips stay as they rest.
 */
function placeHips(rig: Rig, skin: Skin, pose: Posture): void {
  const { skeleton } = rig;
  const hips = rig.bones.get('Hips')!;
  const inverseBind = inverseBindOf(skin, hips);
  if (!inverseBind) return;
  const matrices = modelMatrices(skeleton.parents, skeleton.rest);
  const spaces = withAncestors(skeleton, [hips])
    .filter((joint) => !skin.joints.includes(joint))
    .map((joint) => Float64Array.from(matrixAt(matrices, joint)));
  const rest: { rotation: Rotation; position: Vector } = {
    rotation: pose.rotations[hips].slice(),
    position: pose.positions[hips].slice(),
  };
  const atRest = new Posture(skeleton);
  const restUp = nearestAxis(headwards(rig, atRest, 'Foot'));
  const restsOverFloor = restUp[1] === 1 && lowest(atRest, pairOf(rig, 'Foot'), restUp) > 0;
  const place = ({ rotation, position }: typeof rest): void => {
    pose.setModelRotation(hips, rotation);
    pose.setModelPosition(hips, position);
    pose.updateAll();
  };

  const placements = [mat4d.identity(), ...spaces]
    .map((space) => mat4d.multiply(space, mat4d.inverse(inverseBind)))
    .filter((model) => Math.abs(mat4d.getScaling(model)[0] / Math.abs(pose.scales[hips][0]) - 1) < 0.01)
    .map((model) => ({
      rotation: rotationOf(model, pose.scales[hips]),
      position: mat4d.getTranslation(model),
    }));
  const chosen = best(placements, (placement) => {
    place(placement);
    const standing = headwards(rig, pose, 'Foot');
    const up = nearestAxis(standing);
    const [isAsAtRest, isOnGround] = [vec3d.dot(up, restUp) > 0.5, isOnFeet(rig, pose, up)];
    if (!isOnGround && !(vec3d.dot(standing, restUp) > 0.95)) return -Infinity;
    if (!isAsAtRest && restsOverFloor) return -Infinity;
    const isUnturned = Math.abs(quatd.dot(placement.rotation, rest.rotation)) > Math.cos(DEGREE);
    return 8 * Number(isOnGround) + 4 * Number(isUnturned) + 2 * Number(isAsAtRest) + Math.max(up[1], 0);
  });
  place(chosen ?? rest);
}

/** Sets a joint's local rotation. A spacer above it that the skin leaves out is swung to put the joint in its place. */
function rotateAsBound(skin: Skin, { skeleton, local }: Posture, joint: number): void {
  const above = withAncestors(skeleton, [skeleton.parents[joint]]);
  const owner = above.findLastIndex((ancestor) => skin.joints.includes(ancestor));
  if (owner < 0) return;
  const relative = mat4d.multiply(
    inverseBindOf(skin, above[owner])!,
    mat4d.inverse(inverseBindOf(skin, joint)!),
  );
  const spacers = above.slice(owner + 1);
  if (spacers.length === 1) {
    const [translation, rotation] = [local.translations[spacers[0]], local.rotations[spacers[0]]];
    const from = vec3d.normalize(vec3d.transformQuat(local.translations[joint], rotation));
    const to = vec3d.normalize(vec3d.subtract(mat4d.getTranslation(relative), translation));
    const isSwung = vec3d.length(vec3d.cross(from, to)) > Math.sin(DEGREE);
    if (isSwung) quatd.multiply(quatd.rotationTo(from, to), rotation, rotation);
  }
  const rotation = local.rotations[joint];
  rotation.set(rotationOf(relative, local.scales[joint]));
  for (const spacer of spacers) quatd.multiply(quatd.conjugate(local.rotations[spacer]), rotation, rotation);
}

/** The rest pose, with each bone rotated as the skin was bound. Undefined unless one skin holds the limbs. */
export function bindPose(rig: Rig): Posture | undefined {
  const limbs = [...ARM_BONES.slice(0, 2), ...LEG_BONES].flatMap((bone) => pairOf(rig, bone));
  const skin = rig.meshes.find(({ skin }) => limbs.every((joint) => skin.joints.includes(joint)))?.skin;
  const [knees, feet] = [pairOf(rig, 'LowerLeg'), pairOf(rig, 'Foot')];
  // Feet that are not descendants of the knees would be left behind when the legs rotate.
  if (!skin || !isWithin(rig.skeleton.parents, feet[0], knees[0])) return undefined;
  const pose = new Posture(rig.skeleton);
  const hips = rig.bones.get('Hips')!;
  for (const joint of [...skin.joints].sort((a, b) => a - b))
    if (joint > hips) rotateAsBound(skin, pose, joint);
  pose.updateAll();
  placeHips(rig, skin, pose);
  return pose;
}
