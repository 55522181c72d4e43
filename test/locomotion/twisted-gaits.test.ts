// Strafes that are a run with the hips turned, as games ship them, beside a walk and a backward walk that are not.
import { createCharacter } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { DEGREE, disguise, gait } from '../root-motion/walker.js';
import { move, oneWalker, slide, traceFeet } from './walking.js';

const toward = (degrees, speed) => [speed * Math.sin(degrees * DEGREE), speed * Math.cos(degrees * DEGREE)];
const run = { stride: 0.7, duty: 0.35 };
const CLIPS = [
  gait({ name: 'idle', velocity: [0, 0], duty: 1 - 1e-9 }),
  gait({ name: 'walk' }),
  gait({ name: 'run', velocity: [0, 3], ...run }),
  gait({ name: 'back', velocity: [0, -1], phase: 0.3 }),
  gait({ name: 'left', velocity: toward(60, 3), hipsYaw: 60 * DEGREE, ...run }),
  gait({ name: 'right', velocity: toward(-60, 3), hipsYaw: -60 * DEGREE, ...run }),
];

describe.each([
  ['as built', {}],
  ['in centimetres and Z-up', { unit: 100, isZUp: true }],
])('%s', (_, options) => {
  const clips = CLIPS.map((clip) => disguise(clip, options));
  const character = createCharacter({ skeleton: clips[0].skeleton, clips });
  const walkToward = (degrees, speed) => {
    const walking = oneWalker({ character });
    const [x, z] = toward(degrees, speed);
    walking.crowd.setMotion(walking.id, { velocity: [x, 0, z], yaw: 0 });
    walking.run(1.5);
    return walking;
  };

  test.each([30, 45, 60, 90, 135, 160, -45, -90, -135])('the feet are planted toward %i°', (degrees) => {
    for (const speed of [1, 2, 3])
      expect(slide(traceFeet(walkToward(degrees, speed), 2)), `at ${speed}`).toBeLessThan(0.05 * speed);
  });

  test.each([90, -135])('the shoulders stay to the front toward %i°', (degrees) => {
    const { crowd, id } = walkToward(degrees, 1);
    const [left, right] = ['LeftArm', 'RightArm'].map((arm) => crowd.jointMatrix(id, arm));
    expect([left[12] - right[12], left[14] - right[14]]).toEqual(
      [0.36, 0].map((value) => expect.closeTo(value, 2)),
    );
  });
});

test('a set without such a strafe gets no copies', () => {
  const { crowd } = oneWalker({ graph: move() });
  expect(crowd.controller.locomotion.clipIds()).toHaveLength(5);
});
