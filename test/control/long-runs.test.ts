import { clip, createCharacter, stateMachine } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { MAX_BLEND_LIST_AGE } from '../../src/blend-list/layout.js';
import { biped, gpuSamples, makeClip, skeleton, solo } from './rig.js';

const WEEK = 7 * 24 * 3600;

test('a week loses no precision: phase, travel and footsteps are exact, and blend lists stay fresh', () => {
  const { crowd, id } = solo({ rootMotion: true });
  crowd.play(id, 'walk');
  let steps = 0;
  crowd.on('event', () => steps++);
  for (let i = 0; i < WEEK / 2.1; i++) crowd.advance(2.1);
  crowd.advance(0.25);
  const [sample] = gpuSamples(crowd, id);
  expect([steps, sample.elapsed < MAX_BLEND_LIST_AGE]).toEqual([2 * WEEK + 1, true]);
  expect(sample.time).toBeCloseTo(0.25, 4);
  expect(crowd.playing(id).time).toBeCloseTo(0.25, 6);
  expect(crowd.position(id)[2]).toBeCloseTo(WEEK * Math.fround(1.2) + 0.12, 4);
});

test('in a growing crowd, everyone has each footstep once, in the order of spawning', () => {
  const { crowd, id } = solo();
  const ids = [id];
  const steps = new Map();
  for (let frame = 0; frame < 400; frame++) {
    if (frame < 300) crowd.play(ids.at(-1), 'walk', { speed: frame % 2 ? 1 : -1 });
    crowd.advance(1 / 10);
    const stepped = [...crowd.events].filter(({ name, time }) => name === 'step' && time > frame / 10 + 1e-5);
    const order = stepped.map((event) => ids.indexOf(event.id));
    expect(order).toEqual(order.toSorted((a, b) => a - b));
    for (const event of stepped) steps.set(event.id, (steps.get(event.id) ?? 0) + 1);
    if (frame < 299) ids.push(crowd.spawn());
  }
  expect(ids.map((each) => steps.get(each))).toEqual(ids.map((_, born) => Math.floor((400 - born) / 5)));
});

test.each([3600, Number.MAX_VALUE])('a step of %d s does bounded work, and the crowd goes on', (dt) => {
  const graph = stateMachine({
    states: { a: clip('walk'), b: clip('curve') },
    transitions: [
      { from: 'a', to: 'b', switch: 'atEnd', auto: true, fade: 0.1 },
      { from: 'b', to: 'a', switch: 'atEnd', auto: true },
    ],
  });
  const { crowd, id } = solo({ graph, rootMotion: true });
  crowd.spawnMany(2000);
  crowd.advance(dt);
  expect([crowd.controller.counts.evaluated < 2 ** 17, crowd.events.dropped > 0]).toEqual([true, true]);
  crowd.advance(2);
  expect([crowd.events.dropped, crowd.events.count > 0, crowd.position(id).every(Number.isFinite)]).toEqual([
    0,
    true,
    true,
  ]);
});

test('an absurd speed is bounded too, and the phase and travel of a skipped loop are kept', () => {
  const { crowd, id } = solo({ rootMotion: true });
  crowd.spawnMany(1000);
  crowd.play(id, 'run', { speed: 1e6 });
  crowd.advance(1);
  expect([crowd.events.count + crowd.events.dropped, crowd.position(id)[2]]).toEqual([
    6e6 + 1,
    expect.closeTo(4e6, 3),
  ]);
});

test('sleeping characters cost no evaluation and no upload', () => {
  const { crowd } = solo();
  crowd.play(crowd.spawnMany(100), 'idle');
  crowd.advance(0.1);
  const { blendLists, transforms } = crowd.controller.source;
  for (const table of [blendLists, transforms]) table.markClean();
  crowd.advance(1);
  expect([crowd.controller.counts, blendLists.changedCount, transforms.changedCount]).toEqual([
    { ticked: 0, evaluated: 0, dropped: 0 },
    0,
    0,
  ]);
});

test('a million spawns, a thousand swaps and thousands of sections leave memory flat', () => {
  const { crowd, id } = solo();
  const { evaluator, ids: idTable, bank } = crowd.controller;
  const sizes = () =>
    [evaluator.states.numbers, idTable.idBySlot, idTable.slotByKey, bank.sets].map(({ length }) => length);
  const churn = () => {
    for (let i = 0; i < 500; i++) {
      const ids = crowd.spawnMany(1000);
      crowd.play(ids.subarray(0, 10), 'walk', { fade: 1 });
      crowd.clips.set('walk', makeClip('walk', 1 + i / 500));
      crowd.setClips(id, createCharacter({ skeleton, clips: [makeClip('idle', 1)] }).clips);
      for (let k = 0; k < 4; k++) crowd.play(id, 'idle', { section: [Math.random() / 2, 1] });
      crowd.despawn(ids.subarray(10));
      crowd.advance(0.1);
      crowd.despawn(ids.subarray(0, 10));
    }
  };
  churn();
  const before = sizes();
  churn();
  expect(sizes()).toEqual(before);
  expect([bank.instances.length < 1000, crowd.controller.source.clips.clips.length < 30]).toEqual([
    true,
    true,
  ]);
});

describe('a long step in a large crowd', () => {
  const count = (crowd, type, name) =>
    [...crowd.events].filter((event) => event.type === type && event.name === name).length;

  test.each([true, false])('a few busy characters lose nothing (events read before: %s)', (wereRead) => {
    const { crowd } = solo();
    const busy = crowd.spawnMany(30_000).slice(-10);
    if (wereRead) void crowd.events;
    crowd.play(busy, 'walk', { loop: 'none', fade: 0.2, curve: 'smooth' });
    for (let i = 0; i < 10; i++) crowd.queue(busy, 'attack', { loop: 'none', fade: 0.1 });
    crowd.queue(busy, 'run');
    crowd.advance(108.6);
    const counts = [count(crowd, 'finished', 'attack'), count(crowd, 'looped', 'run')];
    expect([counts, crowd.events.dropped]).toEqual([[100, 2000], 0]);
  });

  test('a curved fade for everyone takes many evaluations, but costs no event', () => {
    const { crowd } = solo();
    const ids = crowd.spawnMany(20_000);
    crowd.play(ids, 'attack', { loop: 'none', fade: 0.4, curve: 'smooth' });
    void crowd.events;
    crowd.advance(5);
    expect([count(crowd, 'event', 'done'), crowd.events.dropped]).toEqual([20_000, 0]);
  });

  test.each([1, -1])(
    'when there are too many events, each clip that has ended still says so, once (speed %d)',
    (speed) => {
      const drumroll = makeClip('drumroll', 1, {
        events: { tap: Array.from({ length: 500 }, (_, i) => i / 500) },
      });
      const { crowd } = solo({ character: biped(drumroll) });
      crowd.play(crowd.spawnMany(20_000), 'drumroll', { loop: 'none', speed });
      const finished = new Set();
      let calls = 0;
      crowd.on('finished', ({ id }) => (finished.add(id), calls++));
      crowd.advance(5);
      const { count: fired, dropped } = crowd.events;
      crowd.advance(5);
      expect([finished.size, calls, dropped > 0]).toEqual([20_000, 20_000, true]);
      // Each has 'started', 500 taps and 'finished'. Whoever ends the reserve may also have a skipped evaluation counted.
      expect([0, 1]).toContain(fired + dropped - 20_000 * 502);
    },
  );
});
