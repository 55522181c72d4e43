import * as phalanx from 'phalanx-gpu';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { ALIVE, BLEND_ENTRY, BLEND_LIST } from '../../src/blend-list/layout.js';
import { HEAD, RAMP } from '../../src/graph/runtime/character-state.js';
import { seededRandom } from '../support/random.js';
import { pickFrom, randomCommand, randomGraph } from './random-graph.js';
import { biped, gpuPosition, headlessCrowd } from './rig.js';

const { add2, blend2, blendSpace1D, blendSpace2D, clip, oneShot, stateMachine, timeScale } = phalanx;
const COUNT = 20;
const SEEDS = 60;
const character = biped();
const slower = character.clips.clone().replace(
  '',
  [...character.clips].map((each) => phalanx.retimeClip(each, each.duration + 0.3)),
);
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);
const gaits = (options) =>
  blendSpace1D(
    'x',
    [
      [0, clip('idle')],
      [0.5, clip('walk')],
      [1, clip('run')],
    ],
    options,
  );
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

/** Blends of clips under the nodes that can pass a call on. `randomGraph` makes few of these. */
function graphOfBlends(random) {
  const pick = pickFrom(random);
  const maybe = (options, chance = 0.4) =>
    Object.fromEntries(Object.entries(options).filter(() => random() < chance));
  const named = { oneShot: [], transition: [], stateMachine: [], timeSeek: [] };
  const name = (kind) => named[kind][named[kind].push(`${kind}${named[kind].length}`) - 1];
  const leaf = (names = ['idle', 'walk', 'run', 'curve', 'attack', 'pose']) =>
    clip(
      pick(names),
      maybe({ speed: pick([-0.62, 1.37, 0]), startAt: 0.2, loop: pick(['none', 'pingPong']) }, 0.15),
    );
  const options = (sync = pick(['phase', 'phase', 'phase', 'none', 'time'])) => ({
    sync,
    ...maybe({ smoothing: pick([0.03, 0.11]), speedSpread: 0.2, randomStart: true }),
  });
  const blend = pick.bind(null, [
    () => gaits(options('phase')),
    () => blend2('x', leaf(), leaf(), options()),
    () =>
      blendSpace1D(
        'x',
        [0.9, 0, 0.4].map((x) => [x, leaf()]),
        options(),
      ),
    () =>
      blendSpace2D(
        ['x', 'y'],
        [
          [0, 0],
          [1, 0],
          [0, 1],
          [1, 1.2],
        ].map((at) => [at, leaf()]),
        options(),
      ),
    () => blend2('y', clip('walk', maybe({ speed: -1 })), clip('run'), options('markers')),
  ]);
  const edge = () => ({
    from: pick(['a', 'b', '*']),
    to: pick(['a', 'b', 'c', 'a', 'b', 'end']),
    ...maybe({ fade: 0.1, reset: false }),
    ...pick([{}, { trigger: 'go' }, { when: 'x > 1.05' }, { when: 'y < 0', switch: 'atEnd' }]),
  });
  const node = (depth) =>
    depth === 0
      ? blend()()
      : pick([
          () => timeScale(pick(['rate', 0.7]), node(depth - 1)),
          () => add2('layer', node(depth - 1), clip('attack'), maybe({ smoothing: 0.1 })),
          () =>
            blend2('layer', node(depth - 1), clip('attack'), {
              mask: { subtrees: ['chest'] },
              ...maybe({ sync: 'time' }),
            }),
          () =>
            oneShot(
              name('oneShot'),
              node(depth - 1),
              clip('attack', { speed: 3 }),
              maybe({ fadeIn: 0.1, autoRestart: { delay: 0.2 } }),
            ),
          ...Array(2).fill(() =>
            stateMachine({
              name: name('stateMachine'),
              states: { a: node(depth - 1), b: node(0), c: leaf(), d: leaf() },
              transitions: Array.from({ length: 3 }, edge),
              fade: 0.1,
            }),
          ),
        ])();
  const parameters = { x: 0, y: 0, layer: 0, rate: 1, go: 'trigger' };
  return { graph: { version: 1, parameters, root: node(Math.floor(random() * 4)) }, named };
}

/** Crowd options, and a function of a crowd and its ids for each frame. */
function randomRun(seed) {
  const random = seededRandom(seed);
  const pick = pickFrom(random);
  const { graph, named } = (seed % 6 === 0 ? randomGraph : graphOfBlends)(random);
  const clipEvents = pick(['dominant', 'dominant', 'dominant', 'all', 'none']);
  const rootMotion = pick([true, true, false, { apply: false }]);
  const rareCommand = () => {
    const value = pick([0, 0.5]);
    return pick([
      ...Array(3).fill(randomCommand(random, named)),
      (crowd, id) => 'layer' in graph.parameters && crowd.parameter('layer').set(id, value),
      (crowd, id) => crowd.setClips(id, slower, { fade: value / 4 }),
      (crowd, id) => named.oneShot[0] && crowd.oneShot(named.oneShot[0]).fire(id, { delay: 0.1 }),
    ]);
  };
  const frames = seeds(30).map(() => {
    const [x, y] = [0, 1].map(() =>
      seeds(COUNT).map(() => pick([0, random(), random(), random() * 1.2 - 0.1])),
    );
    const [steers, dt] = [random() < 0.7, pick([1 / 60, 1 / 60, 1 / 60, 0.11, 0])];
    const commands = seeds(2).map(() => [rareCommand(), Math.floor(random() * COUNT)]);
    return (crowd, ids) => {
      if (steers) crowd.parameter('x').set(ids, x);
      if (steers) crowd.parameter('y').set(ids, y);
      for (const [command, index] of commands) command(crowd, ids[index]);
      crowd.advance(dt);
    };
  });
  return { options: { character, graph, clipEvents, rootMotion }, frames };
}

function start(options) {
  const crowd = headlessCrowd(options);
  return { crowd, ids: crowd.spawnMany(COUNT), reweigher: crowd.controller.scheduler.reweigher };
}

const rowOf = (heap, slot) => [...heap.numbers.subarray(heap.start(slot), heap.end(slot))];

/** What the GPU and the game can see, as text that tells any two doubles apart. */
function outputs({ crowd, ids }, readsEvents) {
  const { u32, stride } = crowd.controller.source.blendLists;
  const characters = Array.from(ids, (id) => {
    const row = crowd.slotOf(id, 'test') * stride;
    const entries = row + BLEND_LIST.words;
    const end = entries + (u32[row + BLEND_LIST.count] ^ ALIVE) * BLEND_ENTRY.words;
    return [
      u32[row + BLEND_LIST.stamp],
      ...u32.subarray(entries, end),
      ...gpuPosition(crowd, id),
      ...crowd.position(id),
      ...crowd.rotation(id),
    ].join();
  });
  const events = readsEvents
    ? Array.from(crowd.events, ({ id, type, name, time, weight }) =>
        [ids.indexOf(id), type, name, time, weight].join(),
      )
    : [];
  return [...characters, ...events];
}

function internals({ crowd: { controller } }) {
  const { evaluator, dispatcher, scheduler, counts } = controller;
  const rows = seeds(COUNT).map((slot) => {
    const state = rowOf(evaluator.states, slot);
    const numbers = state.splice(state[HEAD.length]);
    // The order of the ramps does not matter.
    const ramps = seeds(numbers.length / RAMP.size).map(() => numbers.splice(0, RAMP.size).join());
    return [state, ramps.sort(), rowOf(dispatcher.cursors, slot), scheduler.evaluationDeadlines[slot]].join();
  });
  return [...rows, JSON.stringify(counts)];
}

describe('random graphs and commands', () => {
  test('reweighing leaves the same bits as a full evaluation', () => {
    let [reweighed, evaluated] = [0, 0];
    for (const seed of seeds(SEEDS)) {
      const { options, frames } = randomRun(seed);
      const [fast, full] = [start(options), start(options)];
      full.crowd.controller.scheduler.reweigher = undefined;
      frames.forEach((frame, index) => {
        const [a, b] = [fast, full].map((run) => {
          frame(run.crowd, run.ids);
          return [...outputs(run, index >= (seed % 3) * 12), ...internals(run)];
        });
        expect(a, `seed ${seed}, frame ${index}`).toEqual(b);
        evaluated += fast.crowd.controller.counts.evaluated;
      });
      reweighed += fast.reweigher?.count ?? 0;
    }
    expect(reweighed / evaluated).toBeGreaterThan(0.2);
  });

  test('a rollback repeats the frames that followed its snapshot', () => {
    for (const seed of seeds(SEEDS)) {
      const { options, frames } = randomRun(seed + 1000);
      const run = start(options);
      const play = (list) => list.map((frame) => (frame(run.crowd, run.ids), outputs(run, true)));
      // A restore does not bring back a fade between two libraries.
      run.crowd.setClips = () => {};
      play(frames.slice(0, 20));
      const snapshot = run.crowd.snapshot();
      const first = play(frames.slice(20));
      run.crowd.restore(snapshot);
      expect(play(frames.slice(20)), `seed ${seed}`).toEqual(first);
    }
  });
});

describe('a new parameter for everyone', () => {
  /** The share of the evaluations that were reweighed, once the graph has settled. */
  function reweighedShare(graph, { steers = true, prepare = () => {} } = {}) {
    const { crowd, ids, reweigher } = start({ character, graph, rootMotion: true });
    let [before, evaluated] = [0, 0];
    for (let frame = 0; frame < 20; frame++) {
      if (frame === 10) prepare(crowd, ids);
      if (frame === 10) [before, evaluated] = [reweigher?.count, 0];
      if (steers || frame < 10) crowd.parameter('x').set(ids, 0.3 + frame / 500);
      crowd.advance(1 / 60);
      evaluated += crowd.controller.counts.evaluated;
    }
    return reweigher ? (reweigher.count - before) / evaluated : 0;
  }
  const machine = (move) =>
    stateMachine({
      states: { move, cheer: clip('attack') },
      transitions: [{ from: 'move', to: 'cheer', when: 'x > 2' }],
    });

  test.each(
    Object.entries({
      'a blend space': gaits(),
      'a smoothed blend space': gaits({ halfLife: 0.1 }),
      'a blend that is synced by markers': blend2('x', clip('walk'), clip('run'), { sync: 'markers' }),
      'a blend that is not synced': blend2('x', clip('walk'), clip('run')),
      'a blend with a speed spread': timeScale(1.2, gaits({ speedSpread: 0.1, randomStart: true })),
      'a state under an idle one-shot': oneShot('wave', machine(gaits()), clip('attack')),
      'a blend under a layer at 0': add2('layer', gaits(), clip('attack')),
    }),
  )('is reweighed in %s', (_, graph) => expect(reweighedShare(graph)).toBeGreaterThan(0.85));

  test('is reweighed while smoothing catches up', () => {
    expect(reweighedShare(gaits({ halfLife: 0.3 }), { steers: false })).toBe(1);
  });

  test('is evaluated in full under a layer that shows, and while `finished` watches', () => {
    expect(reweighedShare(add2(0.5, gaits(), clip('attack')))).toBe(0);
    expect(
      reweighedShare(machine(gaits()), { prepare: (crowd, ids) => ids.forEach((id) => crowd.finished(id)) }),
    ).toBe(0);
  });
});
