// A generated humanoid that has get-up clips, and helpers that knock it over and follow it as it gets up.
import { ragdoll } from 'phalanx-gpu';
import { Euler, Quaternion, Vector3 } from 'three';
import { expect } from 'vitest';
import { bothSides } from '../support/humanoid-rig.js';
import { farthestApart, jointPositions, runUntilAsleep, STEP } from './falling.js';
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

export const [BACK, FRONT] = [-1, 1];
export const DEGREE = Math.PI / 180;
const bones = (...names) => names.map((name) => `humanoid:${name}`);
export const TRUNK = bones('Hips', 'Head');
export const LEG = bones('LeftUpperLeg', 'LeftLowerLeg', 'LeftFoot', 'RightUpperLeg');
export const ENDS = bones('Hips', 'Head', 'LeftFoot', 'RightFoot', 'LeftLowerLeg');

let sharedCharacter;

export async function risingCrowd(gpu, more = {}, options = {}) {
  const character = more.character ?? (sharedCharacter ??= risingHumanoid());
  const crowd = await gpu.crowd({ character, modifiers: [ragdoll({ getUp: GET_UP, ...options })], ...more });
  const ups = [];
  crowd.ragdoll().on('up', ({ id }) => ups.push(id));
  return { crowd, ragdolls: crowd.ragdoll(), ups };
}

export const playing = (crowd, id) => crowd.activeClips(id).map(({ clip }) => clip);
export const headingOf = ([hips, head]) => flat(head.clone().sub(hips));
export const largestStep = (frames) =>
  Math.max(...frames.slice(1).map((frame, i) => farthestApart(frame, frames[i])));

/** Calls `getUp`, and checks that nothing moves at the call, and that the fade neither slides nor spins the body. */
export async function expectSmoothStart(crowd, id, options = {}) {
  const lying = await bodyPositions(crowd, id);
  crowd.ragdoll().getUp(id, { fade: 0.4, ...options });
  crowd.engine.update(0);
  expect(farthestApart(lying, await bodyPositions(crowd, id))).toBeLessThan(1e-3);
  const frames = await track(crowd, id, TRUNK, 0.5);
  for (const frame of frames) {
    expect(flat(frame[0]).distanceTo(flat(frames[0][0]))).toBeLessThan(0.02);
    expect(headingOf(frame).angleTo(headingOf(frames[0]))).toBeLessThan(10 * DEGREE);
  }
}

/** Gets one character up from its back and one from its front, from the fall to the graph. */
export async function expectToRiseInPlace(gpu, rig, more) {
  // The labels are swapped: the poses decide.
  const getUp = { faceUp: 'fromFront', faceDown: 'fromBack' };
  const { crowd, ragdolls, ups } = await risingCrowd(
    gpu,
    { character: risingHumanoid(rig), ...more },
    { getUp },
  );
  const scale = 1.2 / (rig.unit ?? 1);
  const ids = await layDown(crowd, [BACK, FRONT], {
    position: [30, 0, -7],
    scale,
    before: (ids) => crowd.play(ids, 'idle'),
  });
  for (const [i, id] of ids.entries()) {
    await expectSmoothStart(crowd, id);
    expect(playing(crowd, id)).toEqual([['fromBack', 'fromFront'][i]]);
    expect([ragdolls.isDown(id), ragdolls.isGettingUp(id), ragdolls.isAsleep(id)]).toEqual([
      true,
      true,
      false,
    ]);
    // The clip stands still from 1.8 s on, so whatever moves then is the fade to the graph.
    gpu.engine.update(1.8);
    const ending = await track(crowd, id, [...TRUNK, ...LEG], 0.3);
    expect(Math.max(...ending.map((frame) => farthestApart(frame, ending[0])))).toBeLessThan(0.04);
    expect(flat(ending[6][0]).distanceTo(new Vector3(...crowd.position(id)))).toBeLessThan(0.01);
    expect(playing(crowd, id)).toEqual(['idle']);
    expect(ragdolls.isDown(id)).toBe(false);
  }
  expect(ups).toEqual(ids);
  expect(ragdolls.counts).toEqual({ awake: 0, asleep: 0, evicted: 0 });
}
