// The mannequin's clips for getting up, made from a few poses as seen from the side.
import { createClip, type Character, type Clip, type Skeleton, type TrackOptions } from 'phalanx-gpu';
import { mat4, quat, type Mat4 } from 'wgpu-matrix';
import { loadMannequin } from '../mannequin.js';
import { restMatrix } from './rest-pose.js';
import { between } from './shapes.js';

/** The bones that a pose has a pitch for, in its order. */
const BONES = [/^hips/, /^chest/, /^head/, /UpperLeg/, /LowerLeg/, /Foot/, /UpperArm/, /LowerArm/, /Hand/];

/**
 * Each bone's pitch in model space, in degrees from standing with the arms down. A positive pitch leans the torso forward,
 * and swings a limb back. Then comes the z of the ankles, in metres.
 */
type Pose = readonly number[];

const RISING: Pose[] = [
  [25, 35, 15, -45, 25, 0, -10, -35, -35, 0],
  [0, 0, 0, -5, 5, 0, 5, -10, -10, 0],
];
const POSES: Record<string, Pose[]> = {
  upFromFront: [
    [90, 90, 80, 90, 92, 150, 110, -55, -90, 0],
    [72, 62, 55, 65, 95, 130, 15, -15, -90, 0],
    [85, 92, 65, -15, 98, 85, -10, -15, -90, 0],
    [55, 80, 50, -90, 50, 20, -10, -20, -60, 0],
    ...RISING,
  ],
  upFromBack: [
    [-90, -90, -80, -90, -88, -55, -85, -90, -90, 0.45],
    [-55, -25, -5, -120, -60, -20, -65, -85, -85, 0.3],
    [-20, 20, 15, -145, -15, 0, -75, -90, -90, 0],
    [25, 55, 30, -105, 35, 0, -55, -80, -80, 0],
    ...RISING,
  ],
};
const SECONDS_PER_POSE = 0.4;
const KEYS_PER_POSE = 6;
/** Metres from a joint to the skin, for those that can touch the ground. */
const THICKNESS = {
  hips: 0.11,
  chest: 0.12,
  leftLowerLeg: 0.06,
  leftFoot: 0.07,
  leftToes: 0.02,
  leftHand: 0.03,
};

/** The mannequin with the clips `upFromFront` and `upFromBack`. */
export async function loadStuntman(): Promise<Character> {
  const character = await loadMannequin();
  for (const name of Object.keys(POSES)) character.clips.set(name, getUpClip(name, character.skeleton));
  return character;
}

function getUpClip(name: string, skeleton: Skeleton): Clip {
  const poses = POSES[name];
  const places = Array.from(
    { length: (poses.length - 1) * KEYS_PER_POSE + 1 },
    (_, key) => key / KEYS_PER_POSE,
  );
  const keys = places.map((place) => {
    const shares = between(place, poses.length - 1);
    return localMatrices(
      skeleton,
      poses[0].map((_, at) => shares.reduce((sum, [pose, share]) => sum + poses[pose][at] * share, 0)),
    );
  });
  const times = places.map((place) => place * SECONDS_PER_POSE);
  const hips = skeleton.joint('hips');
  const rotations = skeleton.names.map((_, joint): TrackOptions => ({
    joint,
    path: 'rotation',
    times,
    values: keys.flatMap((key) => [...quat.fromMat(key[joint])]),
  }));
  const values = keys.flatMap((key) => [...mat4.getTranslation(key[hips])]);
  return createClip({
    name,
    skeleton,
    tracks: [...rotations, { joint: hips, path: 'translation', times, values }],
  });
}

/** The hips are placed so that the body touches the ground, and the ankles are where the pose has them. */
function localMatrices(skeleton: Skeleton, pose: Pose): Mat4[] {
  const model: Mat4[] = [];
  const toLocal = (matrix: Mat4, parent = mat4.identity()): Mat4 =>
    mat4.multiply(mat4.inverse(parent), matrix);
  skeleton.names.forEach((name, joint) => {
    const parent = skeleton.parents[joint];
    const rest = restMatrix(skeleton, joint);
    const carried = mat4.multiply(
      model[parent] ?? mat4.identity(),
      toLocal(rest, restMatrix(skeleton, parent)),
    );
    const bone = BONES.findIndex((pattern) => pattern.test(name));
    const lowering = /Arm|Hand/.test(name) ? (name.startsWith('left') ? -1.35 : 1.35) : 0;
    const turn = mat4.rotateZ(mat4.rotationX((pose[bone] * Math.PI) / 180), lowering);
    model.push(
      bone < 0 ? carried : mat4.setTranslation(mat4.multiply(turn, rest), mat4.getTranslation(carried)),
    );
  });
  const at = (name: string): Mat4 => model[skeleton.joint(name)];
  const lowest = Math.min(...Object.entries(THICKNESS).map(([name, thickness]) => at(name)[13] - thickness));
  const shift = mat4.translation([0, -lowest, pose[BONES.length] - at('leftFoot')[14]]);
  return model.map((matrix, joint) =>
    toLocal(matrix === at('hips') ? mat4.multiply(shift, matrix) : matrix, model[skeleton.parents[joint]]),
  );
}
