// The promise of `finished`, in a crowd with a graph.
import { blend2, clip, oneShot, stateMachine, timeScale, transition } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { seededRandom } from '../support/random.js';
import { randomCommand, randomGraph } from './random-graph.js';
import { biped, runFor, solo } from './rig.js';

const character = biped();
const once = (name) => clip(name, { loop: 'none' });
const machine = stateMachine({
  parameters: { strike: 'trigger' },
  states: {
    idle: clip('idle'),
    dead: once('attack'),
    strike: once('walk'),
    blink: once('pose'),
    lap: clip('run'),
    combat: stateMachine({ name: 'combat', states: { guard: clip('idle'), lunge: once('walk') } }),
    combo: stateMachine({ name: 'combo', states: { only: once('walk') } }),
    late: once('run'),
  },
  transitions: [
    { from: 'idle', to: 'strike', trigger: 'strike' },
    { from: ['strike', 'combo'], to: 'idle', switch: 'atEnd', auto: true, fade: 0.2 },
    { from: ['lap', 'blink'], to: 'idle', switch: 'atEnd', auto: true },
    { from: 'idle', to: 'late', switch: 'atEnd' },
  ],
});
const graph = oneShot('hit', timeScale('rate', machine), clip('attack'), { fadeOut: 0.1 });

/** Steps by 0.05 s until the promise resolves. Gives its result and the crowd's time, or 'pending' after 4 s. */
async function outcome(crowd, promise, later = () => {}) {
  let result;
  void promise.then((end) => (result = `${end} ${crowd.time.toFixed(2)}`));
  for (let step = 0; step < 80; step++) {
    if (step === 6) later();
    await null;
    if (result) return result;
    crowd.advance(0.05);
  }
  return 'pending';
}

const travel = (path, options?) => (crowd, id) => crowd.travel(id, path, options);
const fire =
  (...given) =>
  (crowd, id) =>
    crowd.oneShot('hit').fire(id, ...given);
const both =
  (...commands) =>
  (crowd, id) =>
    commands.forEach((command) => command(crowd, id));

test.each([
  ['a state that plays once', travel('dead'), 'finished 0.75'],
  ['a state that loops', travel('idle'), 'pending'],
  ['a state that a trigger starts', (crowd, id) => crowd.parameter('strike').fire(id), 'finished 0.80'],
  ['a loop that is left at its end', travel('lap'), 'finished 0.50'],
  ['a state of length 0', travel('blink', { delay: 0.1 }), 'finished 0.10'],
  ['a nested state', travel('combat/lunge'), 'finished 1.00'],
  ['a nested machine that its parent waits for', travel('combo', { delay: 0.5 }), 'finished 1.30'],
  ['a travel that waits for a transition', travel('late'), 'finished 2.50'],
  ['a delayed travel', travel('combat/lunge', { delay: 0.4 }), 'finished 1.40'],
  ['a stopped machine', (crowd, id) => crowd.stateMachine().stop(id), 'finished 0.00'],
  ['a shot', fire(), 'finished 0.75'],
  ['a fired clip', fire('run'), 'finished 0.50'],
  ['a delayed shot after another', both(fire(), fire('run', { delay: 0.4 })), 'finished 0.90'],
  ['a shot after a travel', both(travel('dead'), fire('run')), 'finished 0.50'],
  ['a travel after a shot', both(fire('run'), travel('dead')), 'finished 0.75'],
])('it waits for %s', async (_, command, expected) => {
  const { crowd, id } = solo({ character, graph });
  command(crowd, id);
  expect(await outcome(crowd, crowd.finished(id))).toBe(expected);
});

test.each([
  ['a travel', travel('dead'), travel('idle'), 'interrupted 0.35'],
  ['a restart', travel('dead'), (crowd, id) => crowd.stateMachine().start(id, 'dead'), 'interrupted 0.30'],
  ['a travel out of the parent', travel('combat/lunge'), travel('idle'), 'interrupted 0.35'],
  ['a new goal', travel('dead', { delay: 1 }), travel('lap', { delay: 1 }), 'interrupted 0.35'],
  ['a cancelled travel', travel('late'), travel('idle'), 'interrupted 0.35'],
  ['a shot over the state', travel('dead'), fire(), 'finished 0.75'],
  ['a time scale', travel('dead'), (crowd, id) => crowd.parameter('rate').set(id, 0.5), 'finished 1.20'],
  ['a pause', travel('dead'), (crowd, id) => crowd.setActive(id, false), 'pending'],
  ['a seek', travel('dead'), (crowd, id) => crowd.seek(id, 0), 'finished 1.05'],
  ['a despawn', travel('dead'), (crowd, id) => crowd.despawn(id), 'despawned 0.30'],
  ['a restore', travel('dead'), (crowd) => crowd.restore(crowd.snapshot()), 'interrupted 0.30'],
  ['the end of the crowd', fire(), (crowd) => crowd.controller.destroy(), 'despawned 0.30'],
  ['another shot', fire(), fire(), 'interrupted 0.30'],
  ['a fade-out', fire(), (crowd, id) => crowd.oneShot('hit').fadeOut(id), 'interrupted 0.40'],
  [
    'an abort before the delay',
    fire({ delay: 1 }),
    (crowd, id) => crowd.oneShot('hit').abort(id),
    'interrupted 0.35',
  ],
])('it follows %s', async (_, command, later, expected) => {
  const { crowd, id } = solo({ character, graph });
  const { clock } = crowd.controller;
  command(crowd, id);
  const view = {
    advance: crowd.advance,
    get time() {
      return clock.now;
    },
  };
  expect(await outcome(view, crowd.finished(id), () => later(crowd, id))).toBe(expected);
});

test('a clip that ended earlier in one long step was not interrupted', async () => {
  const { crowd, id } = solo({ character, graph });
  crowd.travel(id, 'dead');
  const end = crowd.finished(id);
  crowd.travel(id, 'idle', { delay: 2 });
  crowd.advance(3);
  expect([await end, crowd.state(id)]).toEqual(['finished', 'idle']);
});

test('a state that has ended answers at once, and asking twice gives one promise', async () => {
  const { crowd, id } = solo({ character, graph });
  crowd.travel(id, 'dead');
  expect(crowd.finished(id)).toBe(crowd.finished(id));
  crowd.advance(1);
  expect(await crowd.finished(id)).toBe('finished');
});

test('each handle waits for its own node', async () => {
  const { crowd, id } = solo({ character, graph });
  crowd.travel(id, 'combo');
  crowd.oneShot('hit').fire(id, 'run');
  const ends = [];
  const handles = {
    combo: crowd.stateMachine('combo'),
    hit: crowd.oneShot('hit'),
    combat: crowd.stateMachine('combat'),
  };
  for (const [name, handle] of Object.entries(handles))
    void handle.finished(id).then((end) => ends.push(`${name} ${end}`));
  expect(await outcome(crowd, crowd.stateMachine().finished(id))).toBe('finished 0.80');
  expect(ends).toEqual(['combat finished', 'hit finished', 'combo finished']);
});

test.each([
  ['the dominant clip of a graph without a machine', blend2(0.8, clip('idle'), once('run')), 'finished 0.50'],
  ['the input of a transition node', transition('t', { a: once('walk'), b: clip('idle') }), 'finished 1.00'],
  [
    'a machine that is paused at weight 0',
    blend2(0, clip('idle'), stateMachine({ states: { a: once('run') } })),
    'pending',
  ],
])('it waits for %s', async (_, root, expected) => {
  const { crowd, id } = solo({ character, graph: root });
  expect(await outcome(crowd, crowd.finished(id))).toBe(expected);
});

test('in random graphs, waiting changes no bit of what happens, and every promise resolves', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  for (let seed = 0; seed < 60; seed++) {
    const random = seededRandom(seed + 5000);
    const { graph: root, named } = randomGraph(random);
    const commands = Array.from({ length: 30 }, () => randomCommand(random, named));
    const promises = [];
    const { crowd, id } = solo({ character, graph: root, rootMotion: true });
    runFor(crowd, 0);
    const start = crowd.snapshot();
    const [alone, watched] = [false, true].map((waits) => {
      crowd.restore(start);
      const handles = ['oneShot', 'stateMachine', 'transition'].flatMap((kind) =>
        named[kind].map((name) => crowd[kind](name)),
      );
      const events = commands.map((command) => {
        command(crowd, id);
        crowd.activeClips(id);
        if (waits) promises.push(...[crowd, ...handles].map((handle) => handle.finished(id)));
        return runFor(crowd, 0.23);
      });
      const result = [events, crowd.snapshot()];
      crowd.despawn(id);
      return result;
    });
    expect(watched, `seed ${seed}`).toEqual(alone);
    await Promise.all(promises);
  }
});
