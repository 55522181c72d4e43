// What root motion and `measureVelocity` make of the ways in which real files differ from tidy ones.
import { createCharacter, createClip, createSkeleton, measureVelocity } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { headlessCrowd, JOINTS } from '../control/rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { DEGREE, disguise, frameAfter, gait, randomDisguise, undisguised } from './walker.js';

/** Where some loops of a clip leave a character: `[x, z]` per second of the way, and its yaw. */
function played(clip, loops, rootMotion = true) {
  const character = createCharacter({ skeleton: clip.skeleton, clips: [clip] });
  const crowd = headlessCrowd({ character, rootMotion });
  const id = crowd.spawn();
  crowd.play(id, clip.name);
  const seconds = loops * clip.duration;
  crowd.advance(seconds);
  const [x, , z] = crowd.position(id);
  return { velocity: [x / seconds, z / seconds], yaw: crowd.yaw(id) };
}

const flat = ([x, , z]) => [x, z];
const hipsOnly = (clip) => ({ ...clip, tracks: clip.tracks.filter(({ target }) => target <= 1) });
const RUN = { velocity: [0, 4], stride: 0.66, duty: 0.3, carrier: 'Hips' };

describe('a loop without its closing frame', () => {
  const random = seededRandom(2);
  const randomRun = () => ({
    ...RUN,
    keysPerStride: 12 + Math.floor(28 * random()),
    sway: { yaw: (4 + 12 * random()) * DEGREE, side: 0.04 * random(), phase: 7 * random() },
  });

  test.each([
    ['with limbs', (clip) => clip],
    ['without limbs', hipsOnly],
  ])('goes straight %s, whatever its sway and its file', (_, trim) => {
    for (let trial = 0; trial < 25; trial++) {
      const how = randomDisguise(random, 1.7);
      const clip = disguise(trim(gait({ ...randomRun(), missing: 1 })), how);
      const { velocity, yaw } = played(clip, 20, trial % 5 === 0 ? { joint: 'Hips' } : true);
      expect(yaw).toBe(0);
      expect(maxDifference(undisguised(velocity, how), [0, 4])).toBeLessThan(0.04);
      expect(maxDifference(flat(measureVelocity(clip)), velocity) / how.scale).toBeLessThan(1e-3);
    }
  });

  test('goes straight when it was cut two frames short', () => {
    for (let trial = 0; trial < 10; trial++)
      expect(played(gait({ ...randomRun(), keysPerStride: 30, missing: 2 }), 20).yaw).toBe(0);
  });

  test('does not creep sideways', () => {
    const clip = gait({ ...RUN, missing: 1, keysPerStride: 16, sway: { yaw: 0.1, side: 0.04, phase: 0 } });
    expect(played(clip, 20).velocity[0]).toBeCloseTo(0, 6);
  });

  test('still turns if it is a real curve', () => {
    const clip = gait({ ...randomRun(), yawRate: 1, missing: 1 });
    expect(Math.abs(played(clip, 1).yaw - clip.duration)).toBeLessThan(0.15);
  });

  test('is not confused with a gentle curve that has its closing frame', () => {
    for (let trial = 0; trial < 10; trial++) {
      const options = { ...randomRun(), yawRate: (3 * DEGREE) / RUN.stride };
      const withoutLimbs = hipsOnly(gait({ ...options, sway: { ...options.sway, side: 0 } }));
      for (const clip of [gait(options), withoutLimbs])
        expect(played(clip, 10).yaw / DEGREE).toBeCloseTo(30, 1);
    }
  });
});

describe('facing', () => {
  test.each([
    [84, 31, [1.2, 0]],
    [-84, -31, [-1.2, 0]],
    [84, 31, [-1.2, 0]],
    [95, 50, [1.2, 0]],
    [80, -10, [0.8, -0.8]],
  ])('a strafe with its hips at %d° and its head at %d° keeps its direction', (hips, head, velocity) => {
    const random = seededRandom(4);
    for (const [carrier, missing] of [
      ['Hips', 0],
      ['Hips', 1],
      ['Root', 0],
    ]) {
      const sway = { yaw: 6 * DEGREE, side: 0, phase: 7 * random() };
      const how = randomDisguise(random, 1.7);
      const options = { velocity, hipsYaw: hips * DEGREE, headYaw: head * DEGREE, carrier, missing, sway };
      const clip = disguise(gait(options), how);
      for (const measured of [played(clip, 5).velocity, flat(measureVelocity(clip))])
        expect(maxDifference(undisguised(measured, how), velocity)).toBeLessThan(0.01);
    }
  });

  test.each([84, -90, 135, 180])('a capture that starts at %d° is straightened', (degrees) => {
    for (const carrier of ['Hips', 'Root']) {
      const clip = gait({ carrier, heading: degrees * DEGREE, headYaw: -15 * DEGREE });
      for (const measured of [played(clip, 3).velocity, flat(measureVelocity(clip))])
        expect(maxDifference(measured, [0, 1])).toBeLessThan(1e-3);
      const asMade = [Math.sin(degrees * DEGREE), 0, Math.cos(degrees * DEGREE)];
      expect(maxDifference(measureVelocity(clip, { facing: 'model' }), asMade)).toBeLessThan(1e-3);
    }
  });

  test('a strafe on a root that is turned is straightened by that root', () => {
    const strafe = { velocity: [-1, 0], hipsYaw: -84 * DEGREE, headYaw: -35 * DEGREE };
    const clip = gait({ ...strafe, carrier: 'Root', heading: 90 * DEGREE });
    expect(maxDifference(played(clip, 2).velocity, [-1, 0])).toBeLessThan(1e-3);
  });
});

describe('nodes that are no part of the body', () => {
  const hipsWalk = (joints) => {
    const [times, values] = [
      [0, 1],
      [0, 1, 0, 0, 1, 0.8],
    ];
    const tracks = [{ joint: 'hips', path: 'translation', times, values }];
    return createClip({ name: 'walk', skeleton: createSkeleton({ joints }), tracks });
  };
  const scenery = Array.from({ length: 40 }, (_, i) => ({
    name: `rock${i}`,
    translation: [9 + i, -3, 2 * i],
  }));

  test.each([
    ['a camera beside the rig', [{ name: 'camera', translation: [7, 5, 7] }]],
    ['a camera on the root', [{ name: 'camera', parent: 'root', translation: [0, 3, -8] }]],
    ['a camera on the hips', [{ name: 'camera', parent: 'hips', translation: [0, 2, -8] }]],
    ['a light below the floor', [{ name: 'light', parent: 'root', translation: [0, -20, 0] }]],
    ['more scenery than joints', scenery],
  ])('%s does not stop a body that is no humanoid', (_, strays) => {
    const clip = hipsWalk([...JOINTS, ...strays]);
    for (const measured of [played(clip, 2).velocity, flat(measureVelocity(clip))])
      expect(maxDifference(measured, [0, 0.8])).toBeLessThan(1e-6);
  });

  test.each(['Hips', 'Root', undefined])('cameras change nothing in a humanoid carried by %s', (carrier) => {
    const [plain, beside] = [0, 2].map((strays) =>
      disguise(gait({ velocity: [0, 0.6], carrier }), { strays }),
    );
    expect(measureVelocity(beside)).toEqual(measureVelocity(plain));
    expect(measureVelocity(beside)[2]).toBeCloseTo(0.6, 2);
    if (carrier) expect(played(beside, 2)).toEqual(played(plain, 2));
  });
});

describe('measureVelocity', () => {
  test.each(['Hips', 'Root'])('gives the same for a gait in place and for one carried by %s', (carrier) => {
    for (const velocity of [
      [0, 1.3],
      [0, -0.9],
      [0.2, 0],
    ])
      for (const clip of [gait({ velocity }), gait({ velocity, carrier })])
        expect(maxDifference(flat(measureVelocity(clip)), velocity)).toBeLessThan(0.005);
  });

  test('gives the chord of a curve, and nothing for a turn on the spot', () => {
    const end = frameAfter([0, 1], 0.8, 1).elements.slice(12, 15);
    expect(maxDifference(measureVelocity(gait({ carrier: 'Root', yawRate: 0.8 })), end)).toBeLessThan(1e-6);
    const sway = { yaw: 0, side: 0.06, phase: 1.5 };
    for (const carrier of ['Hips', 'Root'])
      expect(measureVelocity(gait({ velocity: [0, 0], yawRate: 1.5, carrier, sway }))).toEqual([0, 0, 0]);
  });

  test('is not misled by a root that drifts under a run in place', () => {
    const run = gait({ ...RUN, carrier: undefined });
    const [times, values] = [Float32Array.of(0, 0.66), Float32Array.of(0, 0, 0, 0, 0, 0.03)];
    const drift = { target: 0, path: 'translation', interpolation: 'linear', times, values };
    expect(measureVelocity({ ...run, tracks: [...run.tracks, drift] })[2]).toBeCloseTo(3.95, 1);
  });

  test('refuses an unknown facing', () => {
    expect(() => measureVelocity(gait(), { facing: 'north' })).toThrow(/measureVelocity: .*facing.*north/);
  });
});
