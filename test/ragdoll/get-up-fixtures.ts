// A generated humanoid that has get-up clips, and helpers that knock it over and follow it as it gets up.
import { Euler, Quaternion, Vector3 } from 'three';
import { bothSides } from '../support/humanoid-rig.js';
import { jointPositions, runUntilAsleep, STEP } from './falling.js';
import { fleshedHumanoid } from './fixtures.js';

const HIPS_HEIGHT = 0.97;

/** A key is [seconds, the hips' height, their travel along Z, and the pitch of the hips, spine, thighs, knees and arms]. */
function motionOf(keys, { yaw = 0, x = 0 } = {}) {
  return (time) => {
    const next = Math.max(keys.findIndex(([at]) => at >= Math.min(time, 2)), 1); // prettier-ignore
    const [from, to] = [keys[next - 1], keys[next]];
    const share = (time - from[0]) / (to[0] - from[0]);
    const [, y, z, hips, spine, thigh, knee, arm] = from.map((value, i) => value + (to[i] - value) * share);
    const turn = new Quaternion().setFromEuler(new Euler(0, yaw, 0));
    const travel = new Vector3(x, y - HIPS_HEIGHT, z).applyQuaternion(turn).toArray();
    turn.multiply(new Quaternion().setFromEuler(new Euler(hips, 0, 0)));
    return {
      travel,
      Hips: new Euler().setFromQuaternion(turn).toArray().slice(0, 3),
      Spine: [spine, 0, 0],
      ...bothSides({
        UpperLeg: [thigh, 0, 0],
        LowerLeg: [knee, 0, 0],
        UpperArm: [arm, 0, -1.3],
        LowerArm: [0, -0.2, 0],
        IndexProximal: [0, 0, -1],
      }),
    };
  };
}

const FROM_BACK = [
  [0, 0.13, -0.6, -1.57, 0, 0, 0.05, 0],
  [0.6, 0.14, -0.6, -0.5, 0.5, -1.7, 1.4, 0.3],
  [1.2, 0.55, -0.3, 0.4, 0.4, -1.8, 1.8, -1],
  [1.8, HIPS_HEIGHT, 0, 0, 0, 0, 0, 0],
  [2, HIPS_HEIGHT, 0, 0, 0, 0, 0, 0],
];
const FROM_FRONT = [
  [0, 0.15, 0, 1.57, 0, 0, 0.2, 0],
  [0.6, 0.52, -0.4, 1.3, 0, -1.3, 1.7, -1.2],
  [1.2, 0.68, -0.7, 0.9, 0.2, -1.9, 1.6, -1],
  [1.8, HIPS_HEIGHT, -0.7, 0, 0, 0, 0, 0],
  [2, HIPS_HEIGHT, -0.7, 0, 0, 0, 0, 0],
];

/** 'fromBack' ends at the origin. 'fromFront' ends far from it, and turned, as a captured clip may. */
export const risingHumanoid = (options = {}) =>
  fleshedHumanoid({
    ...options,
    moreMotions: { fromBack: motionOf(FROM_BACK), fromFront: motionOf(FROM_FRONT, { yaw: 2, x: 0.3 }) },
  });

export const GET_UP = { faceUp: 'fromBack', faceDown: 'fromFront' };

/** Lays characters on their backs (-1) or their fronts (1), a little above a place, and lets them fall asleep. */
export async function layDown(crowd, sides, { position = [0, 0, 0], yaw = 1, scale = 1, before } = {}) {
  const ids = sides.map((side, i) => {
    const rotation = new Quaternion().setFromEuler(new Euler(side * 1.4, yaw + i, 0, 'YXZ'));
    return crowd.spawn({ position: [position[0], position[1] + 0.5, position[2]], rotation, scale });
  });
  before?.(ids);
  crowd.engine.update(0.25);
  crowd.ragdoll().start(ids);
  await runUntilAsleep(crowd, ids);
  return ids;
}

/** Some joints' positions now, and after each of some frames. */
export async function track(crowd, id, joints, seconds, dt = 3 * STEP) {
  const frames = [jointPositions(crowd, id, joints)];
  for (let frame = 0; frame < Math.round(seconds / dt); frame++) {
    crowd.engine.update(dt);
    frames.push(jointPositions(crowd, id, joints));
  }
  return Promise.all(frames);
}

export const flat = (vector) => vector.clone().setY(0);

/** The positions of the first body's joint and all below it. A root joint above it moves with the character. */
export function bodyPositions(crowd, id) {
  const { names, parents } = crowd.character.skeleton;
  const [first] = crowd.ragdoll().bodies;
  const isInBody = (joint) => joint === first.joint || (joint >= 0 && isInBody(parents[joint]));
  return jointPositions(
    crowd,
    id,
    names.filter((_, joint) => isInBody(joint)),
  );
}
