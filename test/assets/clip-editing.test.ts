import {
  addEvents,
  addMarkers,
  createCharacter,
  createClip,
  createSkeleton,
  measureVelocity,
  retimeClip,
  splitClip,
  trimClip,
} from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { biped, JOINTS, makeClip, skeleton } from '../control/rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';

describe.each(['step', 'linear', 'cubic'])('%s keys', (interpolation) => {
  const random = seededRandom(1);
  const track = (path, width, times) => ({
    ...{ joint: 'arm', path, times, interpolation },
    values: Array.from(
      { length: times.length * width * (interpolation === 'cubic' ? 3 : 1) },
      () => 0.2 + random(),
    ),
  });
  const tracks = [
    track('rotation', 4, [0, 0.5, 1.25, 2]),
    track('translation', 3, [0.75, 1]),
    track('scale', 3, [1.5]),
  ];
  const source = createClip({ name: 'take', skeleton, tracks });
  const poseAt = (clip, time) => Object.values(sampleClip(clip, time)).flatMap((values) => [...values]);

  test.each([
    [0.3, 1.7],
    [0, 0.5],
    [0.8, 0.9],
    [1.25, 2],
  ])('a trim from %d to %d keeps the motion between keys', (start, end) => {
    const trimmed = trimClip(source, start, end);
    expect(trimmed.duration).toBe(end - start);
    for (let time = 0; time < end - start; time += 0.0137)
      expect(maxDifference(poseAt(trimmed, time), poseAt(source, start + time))).toBeLessThan(1e-5);
  });

  test('a retimed clip passes through the same poses', () => {
    const slow = retimeClip(source, 5);
    for (let time = 0; time < 2; time += 0.0371)
      expect(maxDifference(poseAt(slow, time * 2.5), poseAt(source, time))).toBeLessThan(1e-5);
  });
});

test('events and markers are sorted, and follow a split and a retime', () => {
  const events = [
    { name: 'b', time: 1 },
    { name: 'a', time: 0.5, payload: 7 },
  ];
  const take = addMarkers(addEvents(makeClip('take', 2), events), [{ name: 'cut', time: 1 }]);
  const [first, second] = splitClip(take, { first: [null, 'cut'], second: ['cut', null] });
  expect([first.name, first.events, second.events]).toEqual(['first', [events[1]], [{ name: 'b', time: 0 }]]);
  expect(retimeClip(take, 1).events.map(({ time }) => time)).toEqual([0.25, 0.5]);
  expect(() => addEvents(take, [{ name: 'late', time: 3 }])).toThrow(/time of event "late"/);
  expect(() => trimClip(take, 1, 9)).toThrow(/within the 2 s/);
});

test('a gait is measured from the planted foot, whatever the other does', () => {
  const foot = (joint, x, zs, ys) => ({
    joint,
    path: 'translation',
    times: [0, 0.25, 0.5, 0.75, 1],
    values: zs.flatMap((z, i) => [x, ys[i] - 1, z]),
  });
  const tracks = [
    foot('left', 0.1, [0.4, 0, -0.4, 0, 0.4], [0, 0, 0, 0.2, 0]),
    foot('right', -0.1, [-0.4, 0, 0.4, 0, -0.4], [0, 0.2, 0, 0, 0]),
  ];
  const gait = makeClip('gait', 1, { tracks });
  for (const options of [undefined, { feet: ['left'] }])
    expect(maxDifference(measureVelocity(gait, options), [0, 0, 1.6])).toBeLessThan(1e-5);
  expect(measureVelocity(makeClip('still', 1))).toEqual([0, 0, 0]);
});

describe('libraries', () => {
  const animate = (joints) => {
    const other = createSkeleton({ name: 'motion.glb', joints });
    const tracks = other.names.map((joint, i) => ({
      joint,
      path: 'translation',
      times: [0],
      values: [i, 0, 0],
    }));
    return createCharacter({
      skeleton: other,
      clips: [createClip({ name: 'swing', skeleton: other, tracks })],
    }).clips;
  };

  test('clips of another skeleton bind by joint name, in any order, and share one copy', () => {
    const motion = animate([{ name: 'tail' }, { name: 'rig:Arm' }, { name: 'hips' }]);
    const [one, two] = [biped(), biped()].map(({ clips }) => clips.add('combat', motion).get('combat/swing'));
    expect(one.tracks.map(({ target, values }) => [JOINTS[target].name, values[0]])).toEqual([
      ['arm', 1],
      ['hips', 2],
    ]);
    expect(two).toBe(one);
  });

  test('a different rig and a taken key are refused, and change nothing', () => {
    const { clips } = biped();
    const { names } = clips;
    expect(() => clips.add('x', animate([{ name: 'Bip01' }, { name: 'Bip01_Spine' }]))).toThrow(/retarget/);
    expect(() => clips.add('', [makeClip('new', 1), makeClip('walk', 1)])).toThrow(/already a clip "walk"/);
    expect(clips.names).toEqual(names);
  });

  test('a prefix is replaced or removed as one, and a clone changes apart', () => {
    const { clips } = createCharacter({ skeleton });
    const clone = clips.add('weapon', [makeClip('cut', 1), makeClip('stab', 1)]).clone();
    expect(clips.replace('weapon', [makeClip('shoot', 1)]).names).toEqual(['weapon/shoot']);
    expect([clips.remove('weapon').size, clone.names]).toEqual([0, ['weapon/cut', 'weapon/stab']]);
    expect(() => clips.remove('weapon')).toThrow(/no clip or prefix/);
  });
});
