import * as P from 'phalanx-gpu';
import { beforeAll, expect, test, vi } from 'vitest';
import { biped, solo } from '../control/rig.js';
import { rawErrors, whole } from './wrong-values.js';

// A velocity without root motion is a warning.
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

const character = biped();
const [idle, walk, run] = ['idle', 'walk', 'run'].map((name) => whole(P.clip(name)));
const mask = { subtrees: ['chest'], joints: [['hips', 0.5]], morphs: [] };
const blend = { sync: 'markers', markers: ['left', 'right'], smoothing: 0.1 };
const add = { mask, reference: { clip: 'idle', time: 0 }, smoothing: 0 };
const rule = {
  from: ['a'],
  to: 'b',
  when: 'x > 1',
  trigger: 'go',
  fade: 0.1,
  curve: 'smooth',
  switch: 'sync',
};
const machine = {
  ...{
    name: 'main',
    start: 'a',
    fade: 0.1,
    parameters: { x: 0, go: 'trigger' },
    states: { a: idle, b: walk },
  },
  transitions: [{ ...rule, cost: 1, priority: 1, reset: true }],
};
const shot = {
  fadeIn: 0,
  fadeOut: 0,
  curve: 'linear',
  mask,
  mode: 'blend',
  pauseBase: false,
  autoRestart: { delay: 1, randomDelay: 1 },
};

test.each([
  [
    'clip',
    'walk',
    { loop: 'none', rootMotion: true, section: [0, 'right'], speed: 1, startAt: 0, velocity: [0, 0, 1] },
  ],
  ['blend2', 'x', walk, run, { ...blend, mask }],
  ['blend3', 'x', idle, walk, run, { sync: 'time' }],
  ['add2', 'x', walk, run, add],
  ['add3', 'x', idle, walk, run, { reference: 'rest' }],
  ['sub2', 1, walk, run, { reference: 'rest' }],
  [
    'blendSpace1D',
    'x',
    [
      [0, walk],
      [1, run],
    ],
    { mode: 'discrete', fade: 0.1 },
  ],
  [
    'blendSpace2D',
    ['x', 'y'],
    [
      [[0, 0], idle],
      [[1, 0], walk],
      [[0, 1], run],
    ],
    { triangles: [[0, 1, 2]] },
  ],
  ['oneShot', 'hit', idle, walk, shot],
  ['timeScale', 'x', walk],
  ['timeSeek', 'seek', walk],
  [
    'transition',
    'pick',
    { a: idle, b: walk },
    { start: 'a', fade: 0, curve: [0, 0, 1, 1], autoAdvance: ['a'], resume: ['b'] },
  ],
  ['stateMachine', machine],
  [
    'parseGraph',
    {
      version: 1,
      parameters: { x: 0 },
      root: { type: 'timeScale', scale: 'x', input: { type: 'clip', clip: 'walk' } },
    },
  ],
])('%s, and a crowd that plays it, throw only PhalanxErrors', async (builder, ...args) => {
  const play = (...given) => {
    const { crowd } = solo({
      character: { ...character, clips: character.clips.clone() },
      graph: P[builder](...given),
    });
    crowd.advance(0.1);
  };
  expect(await rawErrors(play, args)).toEqual([]);
});
