// What the inertial curve does to weights, clip times, root motion and events. inertial.gpu.test.ts checks the pose.
import { blendSpace1D, clip, parseGraph, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { BLEND_ENTRY, BLEND_LIST } from '../../src/blend-list/layout.js';
import { seededRandom } from '../support/random.js';
import { biped, gpuSamples, makeClip, solo } from './rig.js';

const inertial = (fade) => ({ fade, curve: 'inertial' });

test('the weight follows a smoothstep at every moment, and the old clip slows to a stop', () => {
  const { crowd, id, timeOf } = solo();
  crowd.play(id, 'idle');
  crowd.play(id, 'walk', inertial(1));
  for (let step = 1; step < 100; step++) {
    crowd.advance(0.01);
    const u = step / 100;
    const incoming = gpuSamples(crowd, id).find(({ clip }) => clip === 'walk');
    expect(incoming.weightOn(0)).toBeCloseTo(u * u * (3 - 2 * u), 5);
    // A rate of 1 - u, taken in steps.
    expect(timeOf('idle') - (u - (u * u) / 2)).toBeLessThan(u / 16);
    expect(timeOf('idle')).toBeGreaterThan(u - (u * u) / 2);
  }
});

test('through any stream of interruptions, the weights keep their slopes, stay positive and sum to 1', () => {
  const names = Array.from({ length: 8 }, (_, i) => `clip${i}`);
  const character = biped(...names.map((name) => makeClip(name, 1)));
  const step = 2 ** -14;
  for (let seed = 0; seed < 60; seed++) {
    const random = seededRandom(seed);
    const { crowd, id } = solo({ character });
    const weightsAfter = (seconds) => {
      crowd.advance(seconds);
      const samples = gpuSamples(crowd, id);
      const weights = names.map((name) => samples.find(({ clip }) => clip === name)?.weightOn(0) ?? 0);
      expect(Math.min(...weights)).toBeGreaterThan(-1e-5);
      expect(weights.reduce((a, b) => a + b)).toBeCloseTo(1, 5);
      return weights;
    };
    crowd.play(id, names[0]);
    for (const name of names.slice(1)) {
      for (let i = 0; i < 4; i++) weightsAfter(random() ** 2 * 0.08);
      const [before, at] = [weightsAfter(step), weightsAfter(step)];
      crowd.play(id, name, inertial(0.2 + random() ** 2 * 3));
      const after = weightsAfter(step);
      const kinks = at.map((weight, i) => Math.abs(after[i] - 2 * weight + before[i]) / step);
      // Slopes reach 7.5 a second.
      expect(Math.max(...kinks), `seed ${seed}`).toBeLessThan(0.25);
    }
  }
});

test('a new fade in every frame keeps the list short, and ends on the last clip', () => {
  const { crowd, id, weights } = solo({ rootMotion: true });
  for (let frame = 0; frame < 300; frame++) {
    crowd.play(id, ['walk', 'run', 'idle'][frame % 3], inertial(0.3));
    crowd.advance(1 / 60);
    expect(gpuSamples(crowd, id).length).toBeLessThan(10);
  }
  crowd.advance(0.3);
  expect(weights()).toEqual({ idle: 1 });
  expect(crowd.position(id)[2]).toBeLessThan(4 * 5.3);
});

test('the root keeps its momentum: its speed goes from the old to the new along the weights', () => {
  const { crowd, id } = solo({ rootMotion: true });
  const [slow, fast] = [1, 3].map((speed) => ({ velocity: [0, 0, speed] }));
  crowd.play(id, 'idle', slow);
  crowd.play(id, 'attack', { ...fast, ...inertial(0.5) });
  for (let step = 1; step <= 20; step++) {
    crowd.advance(0.025);
    const u = step / 20;
    expect(crowd.position(id)[2]).toBeCloseTo(0.5 * (u + 2 * (u ** 3 - u ** 4 / 2)), 2);
  }
});

test('a clip that is left at its end is not slowed, so it fires its last events', () => {
  const graph = stateMachine({
    states: { attack: clip('attack', { loop: 'none' }), idle: clip('idle') },
    transitions: [{ from: 'attack', to: 'idle', switch: 'atEnd', auto: true, ...inertial(0.5) }],
  });
  expect(solo({ graph }).run(1, 1 / 60)).toEqual(expect.arrayContaining(['hit', 'done', 'finished attack']));
});

test("with clipEvents 'all', a slowed clip fires an event when its pose gets there", () => {
  const { crowd, id, run, timeOf } = solo({ clipEvents: 'all' });
  crowd.play(id, 'attack');
  crowd.play(id, 'idle', inertial(1));
  while (timeOf('attack') < 0.39) expect(run(0.01)).not.toContain('hit');
  expect(run(0.03)).toContain('hit');
});

test("a queued clip takes setFade's curve, across a snapshot too, and an explicit curve wins", () => {
  for (const [curve, weight] of [
    [undefined, 0.1563],
    ['linear', 0.25],
  ]) {
    const { crowd, id, weights } = solo();
    crowd.setFade('*', '*', 1, { curve: 'inertial' });
    crowd.play(id, 'attack', { loop: 'none' });
    crowd.queue(id, 'idle', { curve });
    crowd.restore(crowd.snapshot());
    crowd.advance(1);
    expect(weights().idle).toBeCloseTo(weight, 3);
  }
});

test('only an inertial fade lengthens a row, and never beyond maxBlendEntries', () => {
  const strideAfter = (curve, maxBlendEntries) => {
    const { crowd, id } = solo({ maxBlendEntries });
    crowd.play(id, 'idle');
    crowd.play(id, 'walk', { fade: 1, curve });
    crowd.advance(0.3);
    expect(gpuSamples(crowd, id)[1].weightOn(0)).toBeCloseTo(0.216, 2);
    return crowd.controller.source.blendLists.stride;
  };
  const twoEntries = BLEND_LIST.words + 2 * BLEND_ENTRY.words;
  expect(strideAfter('smooth', 16)).toBe(twoEntries);
  expect(strideAfter('inertial', 2)).toBe(twoEntries);
  // Still short enough for the plain pose kernel.
  expect(strideAfter('inertial', 16)).toBeLessThan(twoEntries + BLEND_ENTRY.words);
});

test("a machine's curve is the default of its transitions, in a graph's JSON too", () => {
  const graph = stateMachine({
    states: { idle: clip('idle'), walk: clip('walk'), run: clip('run') },
    transitions: [
      { from: 'idle', to: 'walk' },
      { from: 'idle', to: 'run', curve: 'linear' },
    ],
    ...inertial(1),
  });
  for (const [state, weight] of [
    ['walk', 0.1563],
    ['run', 0.25],
  ]) {
    const { crowd, id, weights } = solo({ graph: JSON.stringify(parseGraph(graph)) });
    crowd.travel(id, state);
    crowd.advance(0.25);
    expect(weights()[state]).toBeCloseTo(weight, 3);
  }
});

test('a curve that no fade would use is refused, and a bad one is blamed on its node', () => {
  const space = blendSpace1D(
    'x',
    [
      [0, clip('idle')],
      [1, clip('walk')],
    ],
    { curve: 'inertial' },
  );
  expect(() => solo({ graph: space })).toThrow(/graph\.curve: it has no effect without mode 'discrete'/);
  const states = { idle: clip('idle'), walk: clip('walk') };
  const machine = stateMachine({ states, transitions: [{ from: 'idle', to: 'walk' }], curve: [0, 0.5] });
  expect(() => solo({ graph: machine })).toThrow(/graph\.curve: a curve must start at 0 and end at 1/);
});

test('an unknown curve is refused, and changes nothing', () => {
  const { crowd, id, weights } = solo();
  crowd.play(id, 'idle');
  const curve = 'inertia';
  expect(() => crowd.setFade('*', '*', 1, { curve })).toThrow(/setFade: curve .*inertial/);
  expect(() => crowd.setClips(id, null, { curve })).toThrow(/setClips: curve .*inertial/);
  expect(() => solo({ swapCurve: curve })).toThrow(/createCrowd: swapCurve .*inertial/);
  crowd.play(id, 'walk');
  expect(weights()).toEqual({ walk: 1 });
});
