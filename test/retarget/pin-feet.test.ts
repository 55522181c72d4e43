import { retarget } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';
import { frameTimes, observer, worstSlide } from './measure.js';
import { leg } from './stride.js';

const [THIGH, SHIN] = [0.43, 0.41];

/** A stride a second at 0.8 m/s; each foot is down for 0.6 s. */
const walk = (speed) => (time) => {
  const step = (side, phase) => {
    const swing = Math.max(phase - 0.6, 0) / 0.4;
    const ahead = 0.24 - 0.8 * phase + 0.8 * swing * swing * (3 - 2 * swing);
    return leg(side, ahead, 0.78 - 0.12 * Math.sin(swing * Math.PI));
  };
  return { travel: [0, -0.06, speed * time], ...step('Left', time % 1), ...step('Right', (time + 0.5) % 1) };
};

const squat = (time) => {
  const depth = 0.2 * (1 - Math.cos(time * Math.PI));
  return {
    travel: [0, -depth - 0.01, 0],
    ...leg('Left', 0, 0.83 - depth),
    ...leg('Right', 0, 0.83 - depth),
    ...bothSides({ UpperArm: [0, 0, -1] }),
  };
};

async function play(motion, scheme, pinFeet) {
  const source = humanoidRig({ motion });
  const target = humanoidRig({
    scheme,
    duration: 0,
    unit: 100,
    randomAxes: true,
    proportions: { leg: 0.6, shin: 1.8, foot: 1.5 },
  });
  const [from, to] = [source, target].map(({ character, bones, toMetres }) =>
    observer(character.skeleton, bones, toMetres),
  );
  const clip = (await retarget(source.character, target.character, { pinFeet })).clips.get('motion');
  return { to, clip, ...worstSlide(from, source.character.clips.get('motion'), to, clip, frameTimes(clip)) };
}

test.each([
  ['a walk', 'unreal', walk(0.8)],
  ['a walk', 'looseFeet', walk(0.8)],
  ['a walk', 'minimal', walk(0.8)],
  ['a squat', 'rigify', squat],
])('%s on %s legs of other proportions slides, unless pinned', async (_, scheme, motion) => {
  const [loose, pinned] = [await play(motion, scheme, false), await play(motion, scheme, true)];
  expect(pinned.contacts).toBeGreaterThan(1);
  expect(loose.slide).toBeGreaterThan(0.03);
  expect(pinned.slide).toBeLessThan(0.003);
});

test('pinned knees bend forwards, bones keep their length, and loops stay closed', async () => {
  const { to, clip } = await play(walk(0.8), 'looseFeet', true);
  for (const time of frameTimes(clip)) {
    const { line } = to.pose(clip, time);
    const [thigh, shin] = [line('LeftUpperLeg', 'LeftLowerLeg'), line('LeftLowerLeg', 'LeftFoot')];
    expect(shin.length()).toBeCloseTo(SHIN * 0.6 * 1.8, 4);
    expect(thigh.cross(shin).x).toBeGreaterThan(-1e-4);
  }
  const [start, end] = [0, 2].map((time) => to.pose(clip, time).line('Hips', 'LeftFoot'));
  expect(start.distanceTo(end)).toBeLessThan(1e-3);
});

test('a walk on the spot is not held still: its feet go back at the scaled speed of the ground', async () => {
  const { to, clip } = await play(walk(0), 'unreal', true);
  const z = (time) => to.pose(clip, time).at('LeftFoot').z;
  for (const time of [1.1, 1.2, 1.3, 1.4])
    expect((z(time + 0.1) - z(time)) / 0.1).toBeCloseTo((-0.8 * to.legLength) / (THIGH + SHIN), 2);
});
