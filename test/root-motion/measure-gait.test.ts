import { createClip, createSkeleton } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { feetOf, measureGait, stanceOf } from '../../src/root-motion/measure-gait.js';
import { jointPosition } from '../import/support/posed.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { PAWS, quadrupedGait } from './quadruped.js';
import { DEGREE, disguise, frameAfter, gait, person, randomDisguise, undisguised } from './walker.js';

const SWAY = { yaw: 8 * DEGREE, side: 0.03, phase: 1 };
const GAITS = {
  walk: { velocity: [0, 1.3] },
  'short steps': { velocity: [0, 0.25] },
  run: { velocity: [0, 4.5], stride: 0.6, duty: 0.3 },
  'backward walk': { velocity: [0, -1], phase: 0.3 },
  strafe: { velocity: [1.2, 0], hipsYaw: 84 * DEGREE, headYaw: 31 * DEGREE },
  sidestep: { velocity: [-0.5, 0], phase: 0.8 },
  'three strides': { velocity: [0.6, 0.6], cycles: 3, phase: 0.1 },
  curve: { velocity: [0, 1.2], yawRate: 0.7 },
  'whole turn on the spot': { velocity: [0, 0], yawRate: Math.PI / 2, cycles: 4 },
  circle: { velocity: [0, 1], yawRate: Math.PI / 2, cycles: 4 },
  'turn on the spot': { velocity: [0, 0], yawRate: -1.2 },
};

/** The difference of two shares of a cycle, from -0.5 to 0.5. */
const wrapped = (share) => share - Math.round(share);

describe.each([undefined, 'Hips', 'Root'])('carried by %s', (carrier) => {
  const random = seededRandom(7);
  test.each(Object.entries(GAITS))('%s is measured in any disguise', (_, options) => {
    const { velocity, yawRate = 0, stride = 1, cycles = 1, duty = 0.6, phase = 0 } = options;
    const clip = gait({ ...options, carrier, sway: SWAY });
    for (const how of [{}, randomDisguise(random, 1.7), randomDisguise(random, 1.7)]) {
      const measured = measureGait(disguise(clip, how));
      expect(maxDifference(undisguised(measured.velocity, how), velocity)).toBeLessThanOrEqual(
        0.02 * Math.hypot(...velocity),
      );
      expect(Math.abs(measured.yawRate - yawRate)).toBeLessThanOrEqual(0.03 * Math.abs(yawRate));
      expect(measured.cycles).toBe(cycles);
      expect(measured.contacts.map(({ length }) => length)).toEqual([cycles, cycles]);
      measured.contacts.forEach((stances, foot) => {
        for (const { start, end } of stances) {
          expect(Math.abs(wrapped(start / stride - phase - foot / 2))).toBeLessThan(0.07);
          expect(Math.abs((end - start) / stride - duty)).toBeLessThan(0.12);
        }
      });
    }
  });

  test.each(Object.entries(GAITS))(
    '%s, moved as measured, keeps its feet planted and its sway',
    (_, options) => {
      const { stride = 1, duty = 0.6, phase = 0 } = options;
      const { clip, velocity, yawRate } = measureGait(gait({ ...options, carrier, sway: SWAY }));
      const at = (joint, seconds) => jointPosition(clip, joint, clip, seconds % clip.duration);
      const toes = [0.1, 0.5, 0.9].map((share) => {
        const seconds = (phase + duty * share) * stride;
        return new Vector3(...at('LeftToeBase', seconds)).applyMatrix4(
          frameAfter(velocity, yawRate, seconds),
        );
      });
      for (const toe of toes) expect(toe.distanceTo(toes[0])).toBeLessThan(0.01);
      const sides = Array.from({ length: 30 }, (_, key) => at('Hips', (key * stride) / 30)[0]);
      expect(maxDifference([Math.min(...sides), Math.max(...sides)], [-0.03, 0.03])).toBeLessThan(0.005);
    },
  );

  test('a gait that lacks its closing frame does not turn', () => {
    for (let i = 0; i < 8; i++) {
      const sway = { ...SWAY, phase: (i * Math.PI) / 4 };
      const measured = measureGait(gait({ ...GAITS.run, carrier, sway, keysPerStride: 16, missing: 1 }));
      expect([measured.yawRate, measured.cycles]).toEqual([0, 1]);
      expect(maxDifference(measured.velocity, [0, 4.5])).toBeLessThan(0.15);
    }
  });

  test('a gait that was made facing another way is straightened', () => {
    const { velocity, clip } = measureGait(gait({ carrier, heading: 2.5, sway: SWAY }));
    expect(maxDifference(velocity, [0, 1])).toBeLessThan(0.02);
    const straight = gait({ sway: SWAY });
    const hands = [clip, straight].map((each) => jointPosition(each, 'LeftHand', each, 0.4));
    expect(maxDifference(...hands)).toBeLessThan(0.01);
  });

  test.each([
    ['starts and ends at rest', (share) => Math.min(Math.max(2 * share - 0.5, 0), 1)],
    ['eases in and out', (share) => share * share * (3 - 2 * share)],
    ['slows at each stride', (share) => share - (0.2 * Math.sin(4 * Math.PI * share)) / Math.PI],
  ])('a turn that %s has its mean rate', (_, pace) => {
    for (const rate of [Math.PI / 4, -Math.PI / 2]) {
      const turn = gait({ velocity: [0, 0], yawRate: rate, cycles: 2, phase: 0.95, carrier, pace });
      const { velocity, yawRate } = measureGait(turn);
      expect(velocity).toEqual([0, 0]);
      expect(yawRate / rate).toBeCloseTo(1, 1);
    }
  });
});

describe.each(['Hips', 'Root'])('a gait that travels at an angle, carried by %s', (carrier) => {
  const random = seededRandom(8);
  const measured = (options) => {
    const how = randomDisguise(random, 1.7);
    const clip = disguise(gait({ carrier, sway: SWAY, ...options }), how);
    return undisguised(measureGait(clip).velocity, how);
  };

  test.each([12, -30, 45, 70, -110])('is straightened if it is a capture that faces %d° too', (degrees) => {
    for (const speed of [1.2, -0.8]) {
      const capture = { velocity: [0, speed], heading: degrees * DEGREE, headYaw: -0.15, missing: 1 };
      expect(maxDifference(measured(capture), [0, speed])).toBeLessThan(0.02);
    }
  });

  test.each([
    [
      'its head looks ahead',
      { velocity: [0.8, 0.8], hipsYaw: 45 * DEGREE, headYaw: 17 * DEGREE, missing: 1 },
    ],
    ['its hips face ahead', { velocity: [0.8, 0.8], headYaw: 45 * DEGREE, missing: 1 }],
    ['it is an exact loop', { velocity: [0, 0.8 * Math.SQRT2], heading: 45 * DEGREE }],
  ])('stays a diagonal if %s', (_, options) => {
    expect(maxDifference(measured(options), [0.8, 0.8])).toBeLessThan(0.03);
  });
});

test('a clip in place is its own result, and one that travels keeps its events', () => {
  const inPlace = gait();
  expect(measureGait(inPlace).clip).toBe(inPlace);
  const events = [{ name: 'step', time: 0.5 }];
  expect(measureGait({ ...gait({ carrier: 'Hips' }), events }).clip).toMatchObject({ events, duration: 1 });
});

test('a root that drifts under a run in place does not hide the run', () => {
  const run = gait(GAITS.run);
  const [times, values] = [Float32Array.of(0, 0.6), Float32Array.of(0, 0, 0, 0, 0, 0.05)];
  const drift = { target: 0, path: 'translation', interpolation: 'linear', times, values };
  expect(measureGait({ ...run, tracks: [...run.tracks, drift] }).velocity[1]).toBeCloseTo(4.5, 1);
});

test('feet that push to opposite sides go straight ahead', () => {
  const [left, right] = [0.7, -0.7].map((x) => gait({ velocity: [x, 0.6] }));
  const tracks = left.tracks.map((track, i) =>
    person.names[track.target].startsWith('Right') ? right.tracks[i] : track,
  );
  const { velocity, yawRate } = measureGait({ ...left, tracks });
  expect(maxDifference([...velocity, yawRate], [0, 0.6, 0])).toBeLessThan(0.02);
});

describe.each([false, true])('a quadruped whose hips travel: %s', (travels) => {
  const random = seededRandom(9);
  test.each([
    ['walks', { velocity: [0, 0.8], landings: [0.25, 0.75, 0, 0.5], duty: 0.7 }],
    ['trots', { velocity: [0, 1.6], landings: [0, 0.5, 0.5, 0], duty: 0.45 }],
    ['gallops', { velocity: [0, 3], landings: [0.5, 0.6, 0, 0.1], duty: 0.25 }],
    ['backs up', { velocity: [0, -0.5], landings: [0, 0.5, 0.5, 0], duty: 0.6 }],
    ['turns on the spot', { velocity: [0, 0], yawRate: 0.6, landings: [0.25, 0.75, 0, 0.5], duty: 0.7 }],
  ])('%s', (_, options) => {
    const { velocity, yawRate = 0, landings, duty } = options;
    const how = randomDisguise(random, 1.5);
    const clip = disguise(quadrupedGait({ ...options, travels }), how);
    expect(feetOf(clip.skeleton).map((foot) => clip.skeleton.names[foot])).toEqual(PAWS);
    const measured = measureGait(clip);
    const found = [...undisguised(measured.velocity, how), measured.yawRate];
    expect(maxDifference(found, [...velocity, yawRate])).toBeLessThan(0.02);
    expect(measured.contacts.map(({ length }) => length)).toEqual([1, 1, 1, 1]);
    measured.contacts.forEach(([{ start, end }], foot) => {
      expect(Math.abs(wrapped(start - landings[foot]))).toBeLessThan(0.07);
      expect(Math.abs(end - start - duty)).toBeLessThan(0.12);
    });
  });
});

test('marching on the spot has steps but no motion, and a still pose has neither', () => {
  const march = measureGait(gait({ velocity: [0, 0], sway: SWAY, cycles: 2 }));
  expect(march).toMatchObject({ velocity: [0, 0], yawRate: 0, cycles: 2 });
  for (const duration of [0, 1])
    expect(measureGait(createClip({ name: 'pose', skeleton: person, duration, tracks: [] }))).toMatchObject({
      velocity: [0, 0],
      yawRate: 0,
      cycles: 1,
      contacts: [[{ start: 0, end: duration }], [{ start: 0, end: duration }]],
    });
});

test('legs without knees walk the way that the body faces', () => {
  const joints = [
    { name: 'root' },
    { name: 'torso', parent: 'root', translation: [0, 0.5, 0] },
    { name: 'head', parent: 'torso', translation: [0, 0.5, 0] },
    { name: 'leg-left', parent: 'root', translation: [0.1, 0.5, 0] },
    { name: 'leg-right', parent: 'root', translation: [-0.1, 0.5, 0] },
  ];
  const times = Array.from({ length: 41 }, (_, key) => key / 40);
  const swing = (joint, angle) => ({
    ...{ joint, path: 'rotation', times },
    values: times.flatMap((time) =>
      new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), angle * Math.sin(2 * Math.PI * time)).toArray(),
    ),
  });
  const tracks = [swing('leg-left', 0.5), swing('leg-right', -0.5)];
  const walk = createClip({ name: 'walk', skeleton: createSkeleton({ joints }), tracks });
  const random = seededRandom(3);
  for (let trial = 0; trial < 6; trial++) {
    const how = randomDisguise(random, 1);
    const { velocity, yawRate, cycles } = measureGait(disguise(walk, how));
    // Straight down, the end of a leg of 0.5 moves at 0.5 × 0.5 rad × 2π per second.
    expect(maxDifference(undisguised(velocity, how), [0, Math.PI / 2])).toBeLessThan(0.08);
    expect([yawRate, cycles]).toEqual([0, 1]);
  }
});

test('the feet, the facing and the height of the hips survive a disguise', () => {
  const random = seededRandom(5);
  for (let trial = 0; trial < 8; trial++) {
    const how = randomDisguise(random, 1.7);
    const { skeleton } = disguise(gait(), how);
    const { forward, hipHeight } = stanceOf(skeleton);
    expect(feetOf(skeleton).map((foot) => skeleton.names[foot])).toEqual(['LeftFoot', 'RightFoot']);
    expect(
      maxDifference([...undisguised(forward, { yaw: how.yaw }), hipHeight / how.scale], [0, 1, 1]),
    ).toBeLessThan(1e-4);
  }
});
