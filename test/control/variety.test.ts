// Random starts, speed spreads and random choices.
import { blend2, blendSpace1D, clip, oneShot, parseGraph, randomChoice, stateMachine } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { expectUniform } from '../support/expect-uniform.js';
import { biped, headlessCrowd, runFor, solo } from './rig.js';

const character = biped();
const COUNT = 1000;

function army(graph, count = COUNT) {
  const crowd = headlessCrowd({ character, graph });
  const ids = [...crowd.spawnMany(count)];
  const each = (field, name) =>
    ids.map((id) => crowd.activeClips(id).find((active) => !name || active.clip === name)[field]);
  return { crowd, ids, each };
}

const shareOf = (list, value) => list.filter((item) => item === value).length / list.length;
const gaits = (options) =>
  blendSpace1D(
    'speed',
    [
      [-1, clip('walk')],
      [1, clip('run')],
    ],
    options,
  );

describe('a random start and a speed spread', () => {
  const VARIED = { randomStart: true, speedSpread: 0.2 };

  test.each([
    ['a clip', clip('idle', { ...VARIED, speed: 2 }), (crowd, ids) => crowd.travel(ids, 'b')],
    ['play', undefined, (crowd, ids) => crowd.play(ids, 'idle', { ...VARIED, speed: 2 })],
    ['queue', undefined, (crowd, ids) => crowd.queue(ids, 'idle', { ...VARIED, speed: 2 })],
  ])('%s spreads evenly, and the start says nothing about the speed', (_, node, command) => {
    const { crowd, ids, each } = army(node && stateMachine({ states: { a: clip('pose'), b: node } }));
    command(crowd, ids);
    const [times, speeds] = [each('time'), each('speed')];
    expectUniform(times, 0, 2);
    expectUniform(speeds, 1.6, 2.4);
    expectUniform(
      times.filter((_, i) => speeds[i] > 2),
      0,
      2,
    );
    crowd.advance(0.3);
    each('time').forEach((time, i) => expect(time).toBeCloseTo((times[i] + 0.3 * speeds[i]) % 2, 9));
  });

  test('a queued clip has its own start and speed when its turn comes', () => {
    const { crowd, ids, each } = army();
    crowd.play(ids, 'attack', { loop: 'none' });
    crowd.queue(ids, 'idle', VARIED);
    crowd.advance(0.75);
    expectUniform(each('time', 'idle'), 0, 2);
    expectUniform(each('speed', 'idle'), 0.8, 1.2);
  });

  test('play in every frame neither restarts the clip nor changes its pace', () => {
    const { crowd, id } = solo();
    crowd.play(id, 'idle', VARIED);
    const [{ time, speed }] = crowd.activeClips(id);
    for (let frame = 0; frame < 10; frame++) {
      crowd.advance(0.01);
      crowd.play(id, 'idle', VARIED);
    }
    expect(crowd.activeClips(id)[0]).toMatchObject({ speed, time: expect.closeTo((time + 0.1 * speed) % 2) });
  });

  test('a start lies within the section, in either direction', () => {
    const options = { section: ['from', 'to'] as const, loop: 'none' as const, speed: -1, randomStart: true };
    expectUniform(army(clip('attack', options)).each('time'), 0.25, 0.5);
    const { crowd, ids, each } = army();
    crowd.play(ids, 'attack', options);
    expectUniform(each('time'), 0.25, 0.5);
  });

  test.each(['phase', 'markers'])('the clips of a blend stay in step, with sync by %s', (sync) => {
    const { crowd, each } = army(gaits({ ...VARIED, sync }));
    crowd.advance(0.4);
    const [walk, run] = [each('time', 'walk'), each('time', 'run')];
    expect(new Set(walk).size).toBe(COUNT);
    if (sync === 'phase') walk.forEach((time, i) => expect(run[i]).toBeCloseTo(time / 2, 9));
    // Both are between the left foot's marker and the right foot's, or neither is.
    else expect(walk.map((time) => time < 0.5)).toEqual(run.map((time) => time < 0.1 || time > 0.3));
  });

  test('the seed alone decides, also when it is set after the spawn', () => {
    const { crowd, ids, each } = army(randomChoice(['idle', 'walk', 'run'], VARIED));
    ids.forEach((id, i) => crowd.setSeed(id, i % 500));
    const speeds = each('speed');
    expectUniform(speeds.slice(0, 500), 0.8, 1.2);
    expect(ids.slice(500).map((id) => crowd.activeClips(id))).toEqual(
      ids.slice(0, 500).map((id) => crowd.activeClips(id)),
    );
  });

  test('a new seed forgets what was drawn before', () => {
    const states = { a: clip('pose'), b: randomChoice(['idle', 'walk', 'run'], VARIED) };
    const { crowd, ids } = army(stateMachine({ states }), 2);
    for (const state of ['b', 'a']) {
      crowd.travel(ids[0], state);
      crowd.advance(0.1);
    }
    for (const id of ids) crowd.setSeed(id, 7);
    crowd.travel(ids, 'b');
    expect(crowd.activeClips(ids[0])).toEqual(crowd.activeClips(ids[1]));
  });

  test('a graph and its JSON draw the same numbers', () => {
    const graph = stateMachine({ states: { a: randomChoice(['idle', 'walk'], VARIED) }, final: ['a'] });
    const [built, stored] = [graph, JSON.stringify(parseGraph(graph))].map((source) => army(source, 20));
    expect(stored.each('time')).toEqual(built.each('time'));
  });

  test('a seek and a synced transition win over the random start', () => {
    const { crowd, id, timeOf } = solo({
      graph: stateMachine({
        states: { a: clip('walk', VARIED), b: clip('idle', VARIED) },
        transitions: [{ from: 'a', to: 'b', switch: 'sync' }],
      }),
    });
    crowd.seek(id, 0.3);
    crowd.travel(id, 'b');
    expect(timeOf('idle')).toBeCloseTo(0.3, 9);
  });

  test('adding or removing the options in a patch moves nobody, and resets nothing', () => {
    const [plain, varied] = [{}, VARIED].map((options) => solo({ graph: clip('idle', options) }));
    plain.run(0.3);
    expect(varied.crowd.restore(plain.crowd.snapshot(), { adapt: true })).toEqual([]);
    expect(varied.crowd.activeClips(plain.id)[0].time).toBeCloseTo(0.3, 9);
    expect(plain.crowd.restore(varied.crowd.snapshot(), { adapt: true })).toEqual([]);
  });
});

describe('a random choice', () => {
  const CHOICES = ['walk', 'run', 'attack', 'idle'];
  const started = (events) => events.filter(({ type }) => type === 'started');

  test('follows its weights', () => {
    const clips = army(randomChoice(CHOICES, { weights: [6, 0, 3, 1] }), 4000).each('clip');
    expect(CHOICES.map((name) => shareOf(clips, name))).toEqual([
      expect.closeTo(0.6, 1.3),
      0,
      expect.closeTo(0.3, 1.3),
      expect.closeTo(0.1, 1.3),
    ]);
  });

  test('follows its weights over time too', () => {
    const { crowd } = solo({ graph: randomChoice(['walk', 'run'], { weights: [9, 1], autoAdvance: true }) });
    const names = started(runFor(crowd, 1000, 10)).map(({ name }) => name);
    expect(shareOf(names, 'walk')).toBeCloseTo(0.9, 1);
  });

  test.each([
    [{}, 0],
    [{ allowRepeats: true }, 0.25],
    [{ weights: [6, 0, 3, 1], allowRepeats: false }, 0],
    [{ weights: [0, 2, 0, 0], allowRepeats: false }, 1],
  ])('with %o, a state that was left repeats its choice in a share of %d', (options, share) => {
    const { crowd, ids, each } = army(
      stateMachine({ states: { a: randomChoice(CHOICES, options), b: gaits({ halfLife: 1 }) } }),
    );
    const first = each('clip');
    crowd.travel(ids, 'b');
    crowd.advance(0.1);
    crowd.restore(crowd.snapshot());
    crowd.travel(ids, 'a');
    const repeats = each('clip').map((name, i) => name === first[i]);
    expect(shareOf(repeats, true)).toBeCloseTo(share, share === 0.25 ? 1 : 9);
  });

  test('a shot chooses each time that it is fired, and plays once', () => {
    const { crowd, id, run } = solo({ graph: oneShot('hit', clip('pose'), randomChoice(['run', 'attack'])) });
    const ends = [0, 1, 2].flatMap(() => {
      crowd.oneShot('hit').fire(id);
      return run(2).filter((event) => event.startsWith('finished'));
    });
    expect([ends.length, ends[0] === ends[1], ends[0] === ends[2]]).toEqual([3, false, true]);
  });

  test('with autoAdvance, each choice starts as the last ends, at any step size', () => {
    const choices = ['walk', 'run', clip('attack', { loop: 'none' })];
    const graph = randomChoice(choices, { autoAdvance: true, fade: 0.2 });
    const [whole, stepped] = [20, 1 / 7].map((step) => runFor(solo({ graph }).crowd, 20, step));
    expect(stepped.map(({ name }) => name)).toEqual(whole.map(({ name }) => name));
    const starts = started(whole);
    expect(starts.length).toBeGreaterThan(20);
    starts.slice(1).forEach(({ name, time }, i) => {
      expect(name).not.toBe(starts[i].name);
      expect(time - starts[i].time).toBeCloseTo(character.clips.get(starts[i].name).duration, 6);
    });
    // The step that opens the walk's next cycle is not heard.
    const count = (list, name) => list.filter((event) => event.clip === name).length;
    const steps = whole.filter(({ name, time }) => name === 'step' && time < starts.at(-1).time - 1e-3);
    expect(count(steps, 'walk')).toBe(2 * count(starts.slice(0, -1), 'walk'));
  });

  test.each([0, 0.1, 0.4])('a transition with a fade of %d leaves at the end of a choice', (fade) => {
    const { crowd, id } = solo({
      graph: stateMachine({
        states: { a: randomChoice(['walk', 'curve'], { autoAdvance: true, fade: 0.2 }), b: clip('idle') },
        transitions: [{ from: 'a', to: 'b', switch: 'atEnd', auto: true, fade }],
      }),
    });
    const starts = started(runFor(crowd, 3));
    expect([starts.length, starts[1].time, crowd.state(id)]).toEqual([2, expect.closeTo(1 - fade), 'b']);
  });

  test('still poses do not keep a character awake', () => {
    const { crowd, weights } = solo({ graph: randomChoice(['pose', 'pose'], { autoAdvance: true }) });
    runFor(crowd, 1, 0.5);
    expect([crowd.controller.counts.evaluated, weights()]).toEqual([0, { pose: 1 }]);
  });

  test('in a synced blend, the chosen clip keeps in step', () => {
    const graph = blend2(0.5, randomChoice(['walk', 'idle']), clip('run'), { sync: 'phase' });
    const { crowd, ids } = army(graph, 20);
    crowd.advance(0.3);
    const seen = ids.map((id) => {
      const [first, second] = crowd.activeClips(id);
      const { duration } = character.clips.get(first.clip);
      const phase = 0.3 / ((duration + 0.5) / 2);
      expect([first.time / duration, second.time / 0.5]).toEqual([
        expect.closeTo(phase),
        expect.closeTo(phase),
      ]);
      return first.clip;
    });
    expect(new Set(seen).size).toBe(2);
  });

  test('after a patch, a character keeps its clip if the list still has it', () => {
    const before = army(randomChoice(['walk', 'run', 'idle']), 50);
    before.crowd.advance(0.2);
    const { crowd } = army(randomChoice(['idle', 'attack', 'walk']), 0);
    expect(crowd.restore(before.crowd.snapshot(), { adapt: true })).toEqual([]);
    for (const id of before.ids) {
      const [old] = before.crowd.activeClips(id);
      expect(crowd.activeClips(id)[0]).toMatchObject(old.clip === 'run' ? { time: 0 } : old);
    }
  });
});

test.each([
  [clip('idle', { speedSpread: 1.5 }), /graph.speedSpread: expected <=1/],
  [clip('idle', { speedSpread: NaN }), /graph.speedSpread: expected number/],
  [clip('idle', { randomStart: true, startAt: 1 }), /graph.startAt: it has no effect/],
  [
    blend2(0, clip('walk'), clip('run', { randomStart: true }), { sync: 'phase' }),
    /graph.b.randomStart: a synced/,
  ],
  [randomChoice([]), /graph.choices: expected a length >=1/],
  [randomChoice('idle' as never), /graph.choices: expected Array/],
  [randomChoice(['idle', 'wlak']), /graph.choices\[1\]: no clip "wlak"/],
  [randomChoice(['idle', 'walk'], { weights: [1] }), /graph.weights: expected 2 numbers/],
  [randomChoice(['idle', 'walk'], { weights: [0, 0] }), /graph.weights: they are all 0/],
  [randomChoice(['idle', 'walk'], { weights: [1, -1] }), /graph.weights\[1\]: expected >=0/],
  [randomChoice(['idle', 'walk'], { fade: 1 }), /graph.fade: it has no effect without `autoAdvance/],
])('a bad graph is refused: %#', (graph, message) => {
  expect(() => solo({ graph })).toThrow(message);
});

test.each([{ speedSpread: -0.1 }, { speedSpread: NaN }, { randomStart: 1 }, { randomStart: true, time: 1 }])(
  'play refuses %o, and changes nothing',
  (options) => {
    const { crowd, id } = solo();
    const before = crowd.snapshot();
    expect(() => crowd.play(id, 'idle', options)).toThrow(/^play: \w+ must be/);
    expect(crowd.snapshot()).toEqual(before);
  },
);
