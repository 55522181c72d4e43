// A delay on travel, select, and the fire of a one-shot or a trigger.
import { clip, oneShot, randomChoice, stateMachine, transition } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { expectUniform } from '../support/expect-uniform.js';
import { biped, headlessCrowd, runFor, solo } from './rig.js';

const character = biped();
const combat = oneShot('swing', clip('pose'), clip('run'), { fadeIn: 0.1 });
const graphOf = (states, parameters = { stop: 'trigger', go: 'trigger' }) => {
  const transitions = [{ from: 'idle', to: 'march', trigger: 'go' }];
  const machine = stateMachine({ parameters, states, transitions, fade: 0.2 });
  return oneShot('hit', machine, clip('attack'), { fadeOut: 0.1 });
};
const STATES = { idle: clip('idle'), march: clip('walk'), combat };
const graph = graphOf(STATES);

function army(count, options = {}) {
  const crowd = headlessCrowd({ character, graph, ...options });
  const ids = crowd.spawnMany(count);
  crowd.advance(0);
  return { crowd, ids };
}

/** When each event of one type and name happens, in the order of the ids. */
function timesOf(events, type, name) {
  const found = events.filter((event) => event.type === type && event.name === name);
  return found.sort((a, b) => a.id - b.id || a.time - b.time).map(({ time }) => time);
}

const near = (...times) => times.map((time) => expect.closeTo(time, 6));

test.each([
  ['travel', (crowd, id, options) => crowd.travel(id, 'march', options)],
  ['fire', (crowd, id, options) => crowd.oneShot('hit').fire(id, options)],
  ['a trigger', (crowd, id, options) => crowd.parameter('go').fire(id, options)],
  ['fire with a clip', (crowd, id, options) => crowd.oneShot('hit').fire(id, 'curve', options)],
  [
    'travel, and then fire in the new state',
    (crowd, id, options) => {
      crowd.travel(id, 'combat', options);
      crowd.oneShot('swing').fire(id, options);
    },
  ],
])('%s with a delay does what the call would do at that time', (_, command) => {
  const [early, late] = [0, 1].map(() => solo({ character, graph, rootMotion: true }));
  command(early.crowd, early.id, { delay: 0.37 });
  const earlyEvents = early.run(0.5, 0.25);
  const lateEvents = late.run(0.37);
  command(late.crowd, late.id);
  lateEvents.push(...late.run(0.13));
  expect([earlyEvents.filter((event) => event !== 'started pose').sort(), early.weights()]).toEqual([
    lateEvents.filter((event) => event !== 'started pose').sort(),
    late.weights(),
  ]);
  expect(early.crowd.activeClips(early.id).map(({ time }) => time)).toEqual(
    near(...late.crowd.activeClips(late.id).map(({ time }) => time)),
  );
  expect(early.crowd.position(early.id)[2]).toBeCloseTo(late.crowd.position(late.id)[2], 3);
});

test('each character can have a delay of its own, and sleeps until then', () => {
  const { crowd, ids } = army(3, { graph: transition('pose', { a: clip('pose'), b: clip('pose') }) });
  crowd.transition('pose').select(ids, 'b', { delay: Float64Array.of(2, 0, 0.7) });
  const events = runFor(crowd, 0.1);
  events.push(...runFor(crowd, 0.5));
  expect(crowd.controller.counts.ticked).toBe(0);
  events.push(...runFor(crowd, 2));
  expect(timesOf(events, 'entered', 'pose/b')).toEqual(near(2, 0, 0.7));
});

test('random delays fill their range evenly, and say nothing about each other', () => {
  const { crowd, ids } = army(1000);
  const options = { delay: 0.2, randomDelay: 0.5 };
  const draw = (state) => {
    const start = crowd.time;
    crowd.travel(ids, state, options);
    crowd.oneShot('hit').fire(ids, options);
    const events = runFor(crowd, 1);
    return [timesOf(events, 'entered', state), timesOf(events, 'started', 'attack')].map((times) =>
      times.map((time) => time - start),
    );
  };
  const [first, ...others] = [...draw('march'), ...draw('idle')];
  expectUniform(first, 0.2, 0.7);
  for (const other of others)
    expectUniform(
      other.filter((_, i) => first[i] < 0.45),
      0.2,
      0.7,
    );
});

test('what is drawn depends neither on the step, nor on the order of the calls or the ids', () => {
  const varied = graphOf({ idle: clip('idle'), march: randomChoice(['walk', 'run'], { randomStart: true }) });
  const play = (step, isReversed) => {
    const { crowd, ids } = army(30, { graph: varied });
    const calls = [...ids].flatMap((id) => [
      () => crowd.travel(id, 'march', { randomDelay: 1 }),
      () => crowd.oneShot('hit').fire(id, 'curve', { randomDelay: 1, speedSpread: 0.2 }),
    ]);
    for (const call of isReversed ? calls.reverse() : calls) call();
    runFor(crowd, 1.1, step);
    return [...ids].flatMap((id) => crowd.activeClips(id).map(({ time }) => time));
  };
  expect(play(1.1, true)).toEqual(play(1.1, false));
  expect(play(1 / 144, true)).toEqual(near(...play(1.1, false)));
});

test('the latest travel wins, but the same delayed travel in every frame is not put off', () => {
  const { crowd, ids } = army(4);
  const machine = crowd.stateMachine();
  crowd.travel(ids, 'march', { delay: 0.35 });
  crowd.travel(ids[1], 'combat', { delay: 0.6 });
  crowd.travel(ids[2], 'idle');
  machine.start(ids[3]);
  expect([...ids].map((id) => machine.isTravelling(id))).toEqual([true, true, false, false]);
  const events = Array.from({ length: 10 }, () => {
    crowd.travel(ids[0], 'march', { delay: 0.35 });
    return runFor(crowd, 0.1);
  }).flat();
  expect([timesOf(events, 'entered', 'march'), timesOf(events, 'entered', 'combat')]).toEqual([
    near(0.35),
    near(0.6),
  ]);
});

test('every delayed fire takes place, unless fadeOut or abort cancels it', () => {
  const { crowd, ids } = army(3);
  const hit = crowd.oneShot('hit');
  for (const delay of [0.9, 0.3, 0]) hit.fire(ids, { delay });
  hit.fadeOut(ids[1]);
  hit.abort(ids[2]);
  expect(timesOf(runFor(crowd, 2), 'started', 'attack')).toEqual(near(0, 0.3, 0.9));
});

test("a delay passes in the character's own time", () => {
  const { crowd, ids } = army(4);
  crowd.travel(ids, 'march', { delay: 1 });
  crowd.setSpeed(ids, [2, -0.5, 0, 1]);
  crowd.setActive(ids[3], false);
  const events = runFor(crowd, 3);
  crowd.setSpeed(ids, 1);
  crowd.setActive(ids, true);
  events.push(...runFor(crowd, 3));
  expect(timesOf(events, 'entered', 'march')).toEqual(near(0.5, 2, 4, 4));
});

test('delays survive a patch, and a travel whose goal is gone is reported', () => {
  const { crowd, ids } = army(2);
  crowd.travel(ids[0], 'march', { delay: 1 });
  crowd.travel(ids[1], 'combat', { delay: 1 });
  crowd.oneShot('hit').fire(ids[1], 'curve', { delay: 2 });
  crowd.advance(0.4);
  const patched = army(0, {
    graph: graphOf({ march: STATES.march, sit: clip('pose'), idle: STATES.idle }),
  }).crowd;
  expect(patched.restore(crowd.snapshot(), { adapt: true })).toEqual([
    { kind: 'travel', name: 'combat', ids: [ids[1]] },
  ]);
  const events = runFor(patched, 2);
  expect([
    timesOf(events, 'entered', 'march'),
    timesOf(events, 'started', 'curve'),
    patched.state(ids),
  ]).toEqual([near(1), near(2), ['march', 'idle']]);
});

test('a delayed trigger is drawn evenly, and a snapshot finds it by name', () => {
  const { crowd, ids } = army(300);
  crowd.parameter('go').fire(ids, { delay: 0.5, randomDelay: 1 });
  crowd.parameter('stop').fire(ids, { delay: 0.45 });
  crowd.advance(0.4);
  const patched = army(0, { graph: graphOf(STATES, { go: 'trigger' }) }).crowd;
  expect(patched.restore(crowd.snapshot(), { adapt: true })).toMatchObject([
    { kind: 'parameter', name: 'stop' },
  ]);
  const times = timesOf(runFor(crowd, 2, 1 / 30), 'entered', 'march');
  expectUniform(times, 0.5, 1.5);
  expect(timesOf(runFor(patched, 2), 'entered', 'march')).toEqual(near(...times));
});

test('a delayed trigger that finds no use lapses', () => {
  const { crowd, id, run } = solo({ character, graph });
  crowd.travel(id, 'combat');
  crowd.parameter('go').fire(id, { delay: 0.3 });
  crowd.travel(id, 'idle', { delay: 0.5 });
  run(1);
  expect([crowd.state(id), crowd.parameter('go').get(id)]).toEqual(['idle', 0]);
});

test('setSeed takes a list, so crowds that spawn in different orders can agree', () => {
  const [first, second] = [army(20), army(20)];
  first.crowd.setSeed(first.ids, first.ids);
  second.crowd.setSeed(second.ids.toReversed(), first.ids);
  expect(() => first.crowd.setSeed(first.ids.slice(0, 2), [7, 0.5])).toThrow(/setSeed: seed must be/);
  const [forward, backward] = [first, second].map(({ crowd, ids }) => {
    crowd.travel(ids, 'march', { randomDelay: 1 });
    return timesOf(runFor(crowd, 1), 'entered', 'march');
  });
  expect([backward.toReversed(), new Set(forward).size]).toEqual([forward, 20]);
});

test.each([
  [{ delay: -1 }, /delay must be a finite number from 0/],
  [{ delay: [0, NaN, 1] }, /delay must be a finite number from 0 .* not NaN/],
  [{ delay: [0, 0.5] }, /one for each of the 3 ids, not a list of 2. For a random range/],
  [{ delay: { min: 0, max: 1 } }, /delay must be a finite number/],
  [{ randomDelay: Infinity }, /randomDelay must be a finite number/],
  [{ dealy: 1 }, /unknown option "dealy". Did you mean "delay"/],
])('%o is refused, and changes nothing', (options, message) => {
  const { crowd, ids } = army(3);
  const before = crowd.snapshot();
  expect(() => crowd.travel(ids, 'march', options)).toThrow(message);
  expect(() => crowd.oneShot('hit').fire(ids, options)).toThrow(message);
  expect(() => crowd.parameter('go').fire(ids, options)).toThrow(message);
  expect(crowd.snapshot()).toEqual(before);
});

test('a 65th delayed fire is refused for all the ids', () => {
  const { crowd, ids } = army(2);
  const hit = crowd.oneShot('hit');
  for (let i = 0; i < 64; i++) hit.fire(ids[1], { delay: 1 });
  for (const other of [hit, crowd.oneShot('swing'), crowd.parameter('go')])
    expect(() => other.fire(ids, { delay: 0.1 })).toThrow(/would have over 64 delayed commands/);
  expect(() => hit.fire(Array(65).fill(ids[0]), { delay: 0.1 })).toThrow(/would have over 64/);
  expect(timesOf(runFor(crowd, 0.5), 'started', 'attack')).toEqual([]);
});
