// A blend of rotations that pass through 180° apart must keep to one way round.
import { blend2, clip, createCharacter, createClip, oneShot, stateMachine } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { skeleton } from './rig.js';
import { about, sampledTrack } from './steady-clips.js';

const gpu = useEngine();
const PHASES = 12;
const FRAME = 1 / 60;

/** The hips' angle about an axis over one second. */
function turning(name, axis, degreesAt) {
  const tracks = [sampledTrack('hips', 'rotation', 1, 24, (t) => about(axis, degreesAt(t)))];
  return createClip({ name, skeleton, tracks });
}

const swaying = (name, centre, sway) => turning(name, 1, (t) => centre + sway * Math.sin(2 * Math.PI * t));
const character = createCharacter({
  skeleton,
  clips: [
    swaying('left', 88, 6),
    swaying('right', -88, -6),
    swaying('hardLeft', 90, 15),
    swaying('hardRight', -90, 15),
    swaying('front', 0, 0),
    swaying('back', 180, 10),
    swaying('backLeft', 160, 5),
    swaying('backRight', -160, 5),
    turning('roll', 0, (t) => 360 * t),
  ],
});

const rotationOf = (matrices, i) =>
  new THREE.Quaternion().setFromRotationMatrix(new THREE.Matrix4().fromArray(matrices, i * 16));
const degrees = (radians) => (radians * 180) / Math.PI;

/**
 * Starts a character at each phase, and runs `commands[frame]` for 30 frames. Returns the largest turn of the hips in one
 * frame, and the furthest that they face from the front.
 */
async function watch(options, first, commands) {
  const crowd = await gpu.crowd({ character, ...options });
  const ids = [...crowd.spawnMany(PHASES)];
  if (first) crowd.play(ids, first);
  for (const [i, id] of ids.entries()) crowd.seek(id, i / PHASES);
  const worst = { step: 0, fromFront: 0 };
  let last;
  for (let frame = 0; frame < 30; frame++) {
    gpu.engine.update(FRAME);
    const hips = await crowd.readJoints(ids, { joints: ['hips'] });
    expect(
      maxDifference(
        hips,
        ids.flatMap((id) => crowd.jointMatrix(id, 'hips')),
      ),
    ).toBeLessThan(5e-3);
    const rotations = ids.map((_, i) => rotationOf(hips, i));
    for (const [i, rotation] of rotations.entries()) {
      worst.step = Math.max(worst.step, degrees(rotation.angleTo(last?.[i] ?? rotation)));
      worst.fromFront = Math.max(worst.fromFront, degrees(rotation.angleTo(new THREE.Quaternion())));
    }
    last = rotations;
    commands[frame]?.(crowd, ids);
  }
  return worst;
}

const play = (name, options) => (crowd, ids) => crowd.play(ids, name, { fade: 0.3, ...options });

// A flip in mid-fade turns the hips by 90° to 180° in a frame.
test.each([
  ['left', 'right', 'linear', 13],
  ['hardLeft', 'hardRight', 'smooth', 20],
  ['left', 'right', 'inertial', 18],
])('%s fades to %s through the front (%s)', async (from, to, curve, maxStep) => {
  const { step, fromFront } = await watch({}, from, { 1: play(to, { curve }) });
  expect(step).toBeLessThan(maxStep);
  expect(fromFront).toBeLessThan(106);
});

test.each([
  ['back', 'front', 13],
  ['roll', 'front', 40],
  ['front', 'roll', 25],
])('%s fades to %s without a flip', async (from, to, maxStep) => {
  const fadeIn = play(to, to === 'roll' ? { time: 0.4 } : {});
  expect((await watch({}, from, { 1: fadeIn })).step).toBeLessThan(maxStep);
});

test('rotations that are near each other still blend the shorter way, behind the rest pose too', async () => {
  expect((await watch({}, 'backLeft', { 1: play('backRight') })).step).toBeLessThan(4);
});

test('a fade keeps its side when it is paused, restored or interrupted', async () => {
  const { step } = await watch({}, 'back', {
    1: play('front'),
    8: (crowd, ids) => crowd.pause(ids),
    10: (crowd) => crowd.restore(crowd.snapshot()),
    11: (crowd, ids) => crowd.resume(ids),
    13: play('right'),
  });
  expect(step).toBeLessThan(20);
});

test('so do a machine, a masked one-shot and a steady blend', async () => {
  const strafes = (side) =>
    blend2(0.5, clip(side), clip(side === 'left' ? 'hardLeft' : 'hardRight'), { sync: 'phase' });
  const machine = stateMachine({ states: { left: strafes('left'), right: strafes('right') }, fade: 0.3 });
  const shot = oneShot('shot', clip('back'), clip('front'), { fadeIn: 0.3, mask: { joints: ['hips'] } });
  for (const [graph, command] of [
    [machine, (crowd, ids) => crowd.travel(ids, 'right')],
    [shot, (crowd, ids) => crowd.oneShot('shot').fire(ids)],
    [blend2(0.5, clip('left'), clip('right'))],
    [blend2(0.4, clip('back'), clip('front'))],
  ])
    expect((await watch({ graph }, undefined, { 1: command })).step).toBeLessThan(14);
});
