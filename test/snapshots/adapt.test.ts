// Restoring into a graph that has been edited since the snapshot.
import { blend2, blendSpace1D, clip, oneShot, parseGraph, stateMachine, timeScale } from 'phalanx-gpu';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { randomCase } from '../control/random-graph.js';
import { biped, gpuSamples, makeClip, round, solo } from '../control/rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';

const ADAPT = { adapt: true };
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

const gaits = (options) =>
  blendSpace1D(
    'speed',
    [
      [0, clip('walk')],
      [1, clip('run')],
    ],
    options,
  );
const fighter = (changes = {}, states = {}) =>
  stateMachine({
    fade: 0.2,
    parameters: { health: 100, armed: false },
    ...changes,
    states: JSON.parse(
      JSON.stringify({
        idle: clip('idle'),
        move: gaits({ id: 'gaits' }),
        strike: clip('attack', { loop: 'none' }),
        ...states,
      }),
    ),
  });

/** `walker` has walked for 1.3 s. `striker` is half-way through its fade from there into 'strike'. */
function savedGame(graph = fighter()) {
  const { crowd, id: walker } = solo({ graph, rootMotion: true });
  const striker = crowd.spawn();
  crowd.parameter('health').set([walker, striker], [70, 30]);
  crowd.stateMachine().start([walker, striker], 'move');
  crowd.advance(1.2);
  crowd.travel(striker, 'strike');
  crowd.advance(0.1);
  return { crowd, walker, striker, bytes: crowd.snapshot() };
}

function load(bytes, graph, options) {
  const { crowd } = solo({ graph, rootMotion: true, ...options });
  const resets = crowd.restore(bytes, ADAPT);
  const shown = (id) =>
    Object.fromEntries(
      crowd.activeClips(id).map(({ clip, time, weight }) => [clip, [round(time), round(weight)]]),
    );
  return { crowd, resets, shown };
}

describe('edits that lose nothing', () => {
  const { crowd: original, walker, striker, bytes } = savedGame();

  test.each([
    ['a longer fade', fighter({ fade: 0.25 })],
    ['a new state, first in the list', { ...fighter(), states: { sit: clip('pose'), ...fighter().states } }],
    ['a new parameter, and other first values', fighter({ parameters: { ammo: 3, armed: true, health: 1 } })],
    ['a one-shot over it all', oneShot('wave', fighter(), clip('walk'))],
    ['a name for the machine', fighter({ name: 'body' })],
    [
      'a layer over a state',
      fighter({}, { strike: blend2(0, clip('attack', { loop: 'none' }), clip('idle')) }),
    ],
    ['a faster state', fighter({}, { move: timeScale(3, gaits()) })],
  ])('%s', (_, graph) => {
    const { crowd, resets, shown } = load(bytes, graph);
    expect(resets).toEqual([]);
    expect([crowd.time, crowd.state([walker, striker])]).toEqual([original.time, ['move', 'strike']]);
    expect([shown(walker), shown(striker)]).toEqual([
      { walk: [0.3, 1] },
      { walk: [0.3, 0.5], attack: [0.1, 0.5] },
    ]);
    expect([crowd.parameter('health').get(striker), crowd.parameter('armed').get(striker)]).toEqual([30, 0]);
    expect(crowd.position([walker, striker])).toEqual(original.position([walker, striker]));
    crowd.advance(0.1);
    expect([Object.keys(shown(striker)), [...crowd.events].filter(({ type }) => type === 'entered')]).toEqual(
      [['attack'], []],
    );
  });

  test('without adapt each is refused, with the remedy, and nothing changes', () => {
    const { crowd } = solo({ graph: fighter({ fade: 0.25 }), rootMotion: true });
    const before = crowd.snapshot();
    expect(() => crowd.restore(bytes)).toThrow(/another graph.*adapt: true/);
    expect(() => crowd.restore(bytes, { adopt: true })).toThrow(/Did you mean "adapt"/);
    expect(crowd.snapshot()).toEqual(before);
  });

  test('a state whose clip was replaced keeps its phase', () => {
    const { shown, resets } = load(bytes, fighter({}, { move: clip('idle') }));
    expect([shown(walker), resets]).toEqual([
      { idle: [0.6, 1] },
      [{ kind: 'parameter', name: 'speed', ids: [walker, striker] }],
    ]);
  });

  test('a renamed state is found by its id', () => {
    const { crowd, shown, resets } = load(
      bytes,
      fighter({}, { move: undefined, march: gaits({ id: 'gaits' }) }),
    );
    expect([crowd.state(walker), shown(striker).walk, resets]).toEqual(['march', [0.3, 0.5], []]);
  });

  test('a machine that was nested in another is found by its id', () => {
    const game = savedGame(fighter({ id: 'body' }));
    const { crowd } = load(
      game.bytes,
      stateMachine({ states: { alive: fighter({ id: 'body' }), dead: clip('pose') } }),
    );
    expect(crowd.state([game.walker, game.striker])).toEqual(['alive/move', 'alive/strike']);
  });

  test("one character's snapshot takes the options third", () => {
    const { crowd, id } = solo({ graph: fighter({ fade: 0.25 }) });
    expect(() => crowd.restore(original.snapshot(striker), id)).toThrow(/another graph/);
    expect([crowd.restore(original.snapshot(striker), id, ADAPT), crowd.state(id)]).toEqual([[], 'strike']);
  });
});

describe('what is gone is reset and reported', () => {
  const { walker, striker, bytes } = savedGame();

  test('a state: its characters enter the start state, and a fade out of it is cut', () => {
    const { crowd, resets, shown } = load(
      bytes,
      fighter({ parameters: { health: 0, armed: false, speed: 0 } }, { move: undefined }),
    );
    expect(resets).toEqual([
      { kind: 'state', name: 'move', ids: [walker] },
      { kind: 'fade', name: 'move', ids: [striker] },
    ]);
    expect([shown(walker), shown(striker)]).toEqual([{ idle: [0, 1] }, { attack: [0.1, 1] }]);
    crowd.advance(0);
    expect([...crowd.events].map(({ type, name }) => `${type} ${name}`)).toEqual([
      'entered idle',
      'started idle',
    ]);
  });

  test('a start state that stands in for a lost one starts afresh, not where it was last left', () => {
    const ground = stateMachine({ states: { stand: clip('idle'), sprint: clip('run') } });
    const { crowd, id } = solo({ graph: stateMachine({ states: { ground, swim: clip('walk') } }) });
    for (const state of ['ground/sprint', 'swim']) {
      crowd.travel(id, state);
      crowd.advance(0.3);
    }
    const loaded = load(crowd.snapshot(), stateMachine({ states: { ground } }));
    expect([loaded.resets, loaded.crowd.state(id), loaded.shown(id)]).toEqual([
      [{ kind: 'state', name: 'swim', ids: [id] }],
      'ground/stand',
      { idle: [0, 1] },
    ]);
  });

  test('a parameter that is gone, or that cannot take its value', () => {
    const { crowd, resets } = load(bytes, fighter({ parameters: { health: true } }));
    expect(resets.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      'parameter health',
      'parameter armed',
    ]);
    expect(crowd.parameter('health').get(walker)).toBe(1);
  });

  test('the goal of a journey, and a one-shot', () => {
    const transitions = [{ from: 'idle', to: 'strike', switch: 'atEnd' }];
    const { crowd, id } = solo({ graph: oneShot('wave', fighter({ transitions }), clip('walk')) });
    crowd.travel(id, 'strike');
    crowd.oneShot('wave').fire(id);
    crowd.advance(0.1);
    const { resets, shown } = load(crowd.snapshot(), fighter({}, { strike: undefined }));
    expect([resets, shown(id)]).toEqual([
      [
        { kind: 'travel', name: 'strike', ids: [id] },
        { kind: 'node', name: 'wave', ids: [id] },
      ],
      { idle: [0.1, 1] },
    ]);
  });

  test('a clip, a library and untaken root motion, without a graph', () => {
    const { crowd, id } = solo({ character: biped(makeClip('dance', 3)), rootMotion: { apply: false } });
    const other = crowd.spawn();
    crowd.play(id, 'dance');
    crowd.play(other, 'walk');
    crowd.setClips(other, biped(makeClip('extra', 1)).clips);
    crowd.advance(0.25);
    const bytes = crowd.snapshot();
    expect(() => solo({ rootMotion: { apply: false } }).crowd.restore(bytes)).toThrow(/no clip "dance"/);
    const { resets, shown } = load(bytes, undefined);
    expect([resets, shown(id), shown(other)]).toEqual([
      [
        { kind: 'clip', name: 'dance', ids: [id] },
        { kind: 'clips', name: '', ids: [other] },
        { kind: 'rootMotion', name: '', ids: [other] },
      ],
      {},
      { walk: [0.25, 1] },
    ]);
  });
});

describe("a graph's identity", () => {
  const { crowd: original, striker, bytes } = savedGame();

  test.each([
    ['ids', fighter({ id: 'gaits' }, { move: gaits(), idle: clip('idle', { id: 'other' }) })],
    ['a layout', { ...parseGraph(fighter({ layout: { x: 1 } })), layout: { zoom: [2] } }],
    ['the order of options', Object.fromEntries(Object.entries(fighter()).reverse())],
  ])('does not include %s', (_, graph) => {
    const { crowd } = solo({ graph: JSON.stringify(graph), rootMotion: true });
    crowd.restore(bytes);
    expect(crowd.activeClips(striker)).toEqual(original.activeClips(striker));
  });

  test('includes states and parameters that are called id or layout', () => {
    const withLayout = (name) =>
      solo({ graph: fighter({ parameters: { id: name.length } }, { layout: clip(name) }) }).crowd;
    for (const name of ['idle', 'run'])
      expect(() => withLayout(name).restore(withLayout('walk').snapshot())).toThrow(/another graph/);
  });

  test('ids and a layout are stored, and an id that is used twice is refused', () => {
    const graph = {
      version: 1,
      layout: { zoom: 2 },
      root: timeScale(1, clip('idle', { layout: [1, 2] }), { id: 'a' }),
    };
    expect(parseGraph(JSON.stringify(graph))).toEqual(graph);
    expect(() => parseGraph(blend2(0, clip('idle', { id: 'a' }), clip('run', { id: 'a' })))).toThrow(
      'graph.b.id: the node at graph.a has the id "a" too.',
    );
    const layout = {};
    layout.self = layout;
    expect(() => parseGraph(clip('idle', { layout }))).toThrow('graph.layout: expected JSON');
  });
});

describe('random graphs', () => {
  function played(seed) {
    const { graph, script } = randomCase(seededRandom(seed), seed);
    const { crowd, id } = solo({ graph, rootMotion: true, maxBlendEntries: 64 });
    for (const commands of script(15)) {
      for (const command of commands) command(crowd, id);
      crowd.advance(0.07);
    }
    return { graph, crowd, id, script };
  }

  test('with a parameter added, every character shows what it showed', () => {
    for (let seed = 7001; seed < 7100; seed += seed % 5 === 4 ? 2 : 1) {
      const { graph, crowd, id } = played(seed);
      const edited = { ...graph, parameters: { first: 5, ...graph.parameters } };
      const loaded = load(crowd.snapshot(), edited, { maxBlendEntries: 64 });
      // Setting a parameter has the original evaluated now, as the restored one is.
      const go = crowd.parameter('y');
      [go.get(id) + 1, go.get(id)].forEach((value) => go.set(id, value));
      const numbers = (each) => each.activeClips(id).flatMap(({ time, weight }) => [time, weight]);
      expect(loaded.resets, `seed ${seed}`).toEqual([]);
      expect(maxDifference(numbers(loaded.crowd), numbers(crowd)), `seed ${seed}`).toBeLessThan(1e-9);
    }
  });

  test('any snapshot adapts to any other graph, which then plays soundly', () => {
    for (let seed = 8000; seed < 8100; seed++) {
      const [from, to] = [played(seed), played(seed + 101)];
      to.crowd.restore(from.crowd.snapshot(), ADAPT);
      expect(to.crowd.position(from.id)).toEqual(from.crowd.position(from.id));
      for (const commands of to.script(4)) {
        const base = gpuSamples(to.crowd, from.id).filter(({ layer }) => layer === 0);
        expect(
          base.reduce((sum, { weightOn }) => sum + weightOn(0), 0),
          `seed ${seed}`,
        ).toBeCloseTo(1, 3);
        for (const command of commands) command(to.crowd, from.id);
        to.crowd.advance(0.2);
      }
    }
  });
});
