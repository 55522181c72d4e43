import { createClip, createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { failure } from '../import/support/posed.js';

const skeleton = createSkeleton({
  joints: [{ name: 'root' }, { name: 'arm', parent: 0 }],
  morphs: ['lips', 'eyes'],
  expressions: new Map([
    [
      'smile',
      [
        { morph: 0, weight: 1 },
        { morph: 1, weight: 0.5 },
      ],
    ],
  ]),
});
const spin = { joint: 'arm', path: 'rotation', times: [0.5, 2], values: [0, 0, 0, 3, 0, 2, 0, 0] };
const build = (options) => createClip({ name: 'test', skeleton, tracks: [spin], ...options });

test('keys are copied, rotations normalised, and the last key ends the clip', () => {
  const values = Float32Array.from(spin.values);
  const clip = build({ tracks: [{ ...spin, values }] });
  values.fill(0);
  expect(clip).toMatchObject({
    duration: 2,
    tracks: [{ target: 1, interpolation: 'linear', values: Float32Array.of(0, 0, 0, 1, 0, 1, 0, 0) }],
  });
});

test('a track for an expression drives each of its morphs', () => {
  const { tracks } = build({ tracks: [{ morph: 'smile', times: [0, 1], values: [0, 1] }] });
  expect(tracks.map(({ target, values }) => [target, ...values])).toEqual([
    [0, 0, 1],
    [1, 0, 0.5],
  ]);
});

test('events are sorted, and one may lie on a last key that 32 bits round down', () => {
  const { events, duration } = build({
    tracks: [{ ...spin, times: [0, 0.7] }],
    events: [
      { name: 'end', time: 0.7, payload: 5 },
      { name: 'start', time: 0 },
    ],
  });
  expect(events).toEqual([
    { name: 'start', time: 0 },
    { name: 'end', time: duration, payload: 5 },
  ]);
});

test('a clip with no tracks is a still pose', () => expect(build({ tracks: [] }).duration).toBe(0));

test.each([
  [/two tracks/, { tracks: [spin, { ...spin, joint: 1 }] }],
  [/later than the one before/, { tracks: [{ ...spin, times: [1, 1] }] }],
  [/0 or later/, { tracks: [{ ...spin, times: [-1, 1] }] }],
  [/24 numbers/, { tracks: [{ ...spin, interpolation: 'cubic' }] }],
  [/a quaternion/, { tracks: [{ ...spin, values: Array(8).fill(0) }] }],
  [/path must be one of/, { tracks: [{ ...spin, path: 'position' }] }],
  [/marker "late"/, { markers: [{ name: 'late', time: 3 }] }],
  [/duration/, { duration: Infinity }],
])('refuses with %s', (message, options) => {
  expect(() => build(options)).toThrow(expect.objectContaining(failure('invalid-argument', message)));
});
