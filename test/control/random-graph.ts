// Seeded graphs of every kind of node, and seeded commands for them.
import * as phalanx from 'phalanx-gpu';

export const pickFrom = (random) => (list) => list[Math.floor(random() * list.length)];

/** Returns the graph, and the names that commands can use. */
export function randomGraph(random) {
  const pick = pickFrom(random);
  const maybe = (options) => Object.fromEntries(Object.entries(options).filter(() => random() < 0.45));
  const named = { oneShot: [], transition: [], stateMachine: [], timeSeek: [] };
  const name = (kind) => named[kind][named[kind].push(`${kind}${named[kind].length}`) - 1];
  const mask = () => ({ subtrees: [[pick(['hips', 'chest']), pick([1, 0.6])]] });
  const seconds = () => 0.013 + random() * 0.5;
  const curve = () => pick(['linear', 'smooth', 'inertial', 'inertial', [0, 0.7, 1]]);
  const amount = () => pick(['x', 'y', 0.3]);
  const blend = () => maybe({ sync: pick(['phase', 'time', 'none']), smoothing: 0.11 });
  const someInertial = (options) =>
    (options.fade * 1000) % 2 > 1 ? { ...options, curve: 'inertial' } : options;
  const add = () => maybe({ mask: mask(), reference: pick(['firstFrame', { clip: 'curve', time: 0.3 }]) });
  const variety = () => (random() < 0.4 ? maybe({ randomStart: true, speedSpread: 0.3 }) : {});
  const leaf = () => {
    const name = pick(['idle', 'walk', 'run', 'curve', 'attack', 'pose']);
    const section = name === 'attack' ? maybe({ section: [0.13, 0.61] }) : {};
    return phalanx.clip(name, {
      ...section,
      ...maybe({ loop: pick(['none', 'pingPong']), speed: pick([-0.62, 1.37]) }),
    });
  };
  const node = (depth) => {
    const next = () => node(depth - 1);
    if (depth === 0 || random() < 0.15) return leaf();
    const edge = () => ({
      from: pick(['a', 'b', 'c', '*']),
      to: pick(['a', 'b', 'c', 'a', 'b', 'c', 'end']),
      ...maybe({ fade: seconds(), curve: curve(), reset: false, priority: 0 }),
      ...pick([
        {},
        { switch: 'sync' },
        { switch: 'atEnd', auto: true },
        { trigger: 'go', switch: 'syncPhase' },
        { from: 'a', to: 'b', when: 'x > 0.5' },
        { to: 'd', when: 'y > 1.2' },
      ]),
    });
    // Below a machine no synced blend keeps the time, so any clip or blend there may vary.
    const state = () => {
      const input = next();
      return /^(clip|blend|randomChoice)/.test(input.type) ? { ...input, ...variety() } : input;
    };
    return pick([
      () => phalanx.blend2(amount(), next(), next(), { ...blend(), ...maybe({ mask: mask() }) }),
      () => phalanx.blend3(amount(), next(), next(), next(), blend()),
      () => pick([phalanx.add2, phalanx.sub2])(amount(), next(), next(), add()),
      () => phalanx.add3(amount(), leaf(), next(), leaf(), add()),
      () => phalanx.timeScale('rate', next()),
      () =>
        phalanx.randomChoice([next(), leaf(), leaf()], {
          ...maybe({ weights: [3, 1, 0.5], allowRepeats: false }),
          ...pick([{}, { autoAdvance: true, ...variety(), ...maybe({ fade: seconds(), curve: curve() }) }]),
        }),
      () => phalanx.timeSeek(name('timeSeek'), next()),
      () =>
        phalanx.blendSpace1D(
          'x',
          [
            [0, phalanx.clip('walk')],
            [0.5, phalanx.clip('run')],
            [1, phalanx.clip('idle')],
          ],
          { sync: 'markers' },
        ),
      () =>
        phalanx.blendSpace1D(
          'y',
          [
            [0, next()],
            [1, next()],
          ],
          { mode: pick(['discrete', 'carry']), ...someInertial(maybe({ fade: seconds() })) },
        ),
      () =>
        phalanx.blendSpace2D(
          ['x', 'y'],
          [
            [[0, 0], next()],
            [[1, 0], leaf()],
            [[0, 1], leaf()],
            [[1, 1.2], next()],
          ],
          blend(),
        ),
      () =>
        phalanx.oneShot(
          name('oneShot'),
          next(),
          next(),
          maybe({
            fadeIn: seconds(),
            fadeOut: seconds(),
            curve: curve(),
            mask: mask(),
            mode: 'add',
            pauseBase: true,
            autoRestart: { delay: 0.21, randomDelay: 0.3 },
          }),
        ),
      () =>
        phalanx.transition(
          name('transition'),
          { a: state(), b: next() },
          someInertial(maybe({ fade: seconds(), resume: ['a'], autoAdvance: ['b'] })),
        ),
      ...Array(2).fill(() =>
        phalanx.stateMachine({
          name: name('stateMachine'),
          states: { a: state(), b: next(), c: { ...leaf(), ...variety() }, d: leaf() },
          final: ['d'],
          transitions: Array.from({ length: 4 }, edge),
          ...someInertial({ fade: seconds() }),
        }),
      ),
    ])();
  };
  return { graph: { version: 1, parameters: { x: 0, y: 0, rate: 1, go: 'trigger' }, root: node(3) }, named };
}

/** A function of a crowd and an id. Without `named`, it is for a crowd with no graph. */
export function randomCommand(random, named) {
  const pick = pickFrom(random);
  const value = random() * 2.2 - 0.7;
  const common = [
    (crowd, id) => crowd.setSpeed(id, value + 0.5),
    (crowd, id) => crowd.seek(id, value),
    (crowd, id) => crowd.setActive(id, value > -0.3),
  ];
  if (!named) {
    const [clip, call] = [
      pick(['idle', 'walk', 'run', 'curve', 'attack', 'pose']),
      pick(['play', 'play', 'queue']),
    ];
    const options = {
      fade: random() * 2,
      curve: value > 0.4 ? 'inertial' : 'linear',
      loop: pick(['repeat', 'none', 'pingPong']),
      speed: pick([1, -0.62]),
      ...pick([{}, {}, { randomStart: true }, { speedSpread: 0.3 }]),
    };
    return pick([...common, ...Array(6).fill((crowd, id) => crowd[call](id, clip, options))]);
  }
  const [parameter, state, shot, order] = [
    ['x', 'y', 'x', 'y', 'rate'],
    ['a', 'b', 'c', 'a', 'b', 'c', 'a', 'b', 'c', 'd'],
    ['fire', 'fire', 'fire', 'fadeOut', 'abort'],
    ['start', 'stop', 'next'],
  ].map(pick);
  const delay = pick([{}, {}, { delay: random() }, { delay: 0.07, randomDelay: 0.6 }]);
  const fired = pick([
    {},
    {},
    { clip: 'attack', speedSpread: 0.2 },
    { clip: pick(['run', 'pose']), speed: -0.62 },
  ]);
  return pick([
    ...common,
    ...Array(3).fill((crowd, id) => crowd.parameter(parameter).set(id, value)),
    (crowd, id) => crowd.parameter('go').fire(id, delay),
    ...named.oneShot.map(
      (name) => (crowd, id) =>
        shot === 'fire'
          ? crowd.oneShot(name).fire(id, { ...delay, ...fired })
          : crowd.oneShot(name)[shot](id),
    ),
    ...named.timeSeek.map((name) => (crowd, id) => crowd.timeSeek(name).seek(id, value)),
    ...named.transition.map(
      (name) => (crowd, id) => crowd.transition(name).select(id, value > 0.3 ? 'a' : 'b', delay),
    ),
    ...named.stateMachine.map(
      (name) => (crowd, id) =>
        value > -0.2
          ? crowd.stateMachine(name).travel(id, state, delay)
          : crowd.stateMachine(name)[order](id),
    ),
  ]);
}

/** Every fifth seed has no graph. `script` makes a list of commands for each of `beats` moments. */
export function randomCase(random, seed) {
  const { graph, named } = seed % 5 === 0 ? {} : randomGraph(random);
  const script = (beats) =>
    Array.from({ length: beats }, () =>
      Array.from({ length: Math.floor(random() * 4) }, () => randomCommand(random, named)),
    );
  return { graph, script };
}
