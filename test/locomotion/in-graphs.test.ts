// The node among other nodes, in stored graphs and snapshots, and with bad input.
import {
  blend2,
  clip,
  createClip,
  oneShot,
  parseGraph,
  randomChoice,
  stateMachine,
  timeScale,
} from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { headlessCrowd } from '../control/rig.js';
import { gait, person } from '../root-motion/walker.js';
import { seededRandom } from '../support/random.js';
import { DT, FEET, move, oneWalker, slide, traceFeet, walker } from './walking.js';

const near = (weights) =>
  Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, expect.closeTo(weight, 2)]));

describe('nesting', () => {
  test('a machine fades the node out and in', () => {
    const graph = stateMachine({
      states: { move: move(), spin: clip('turnLeft') },
      transitions: [
        { from: 'move', to: 'spin', fade: 1 },
        { from: 'spin', to: 'move', fade: 1 },
      ],
    });
    const walking = oneWalker({ graph });
    const { crowd, id, run, weights } = walking;
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(2);
    crowd.travel(id, 'spin');
    run(0.25);
    expect(weights()).toMatchObject(near({ walk: 0.75, turnLeft: 0.25 }));
    run(3);
    crowd.travel(id, 'move');
    run(1);
    expect(slide(traceFeet(walking, 3))).toBeLessThan(0.01);
  });

  test('the feet stay planted through a fade between two nodes with other strides', () => {
    const graph = stateMachine({
      states: { walk: move({ gaits: ['walk'] }), run: move({ gaits: ['run'] }) },
      transitions: [{ from: 'walk', to: 'run', fade: 8 }],
    });
    const walking = oneWalker({ graph });
    walking.crowd.setMotion(walking.id, { velocity: [0, 0, 3] });
    walking.crowd.travel(walking.id, 'run');
    walking.run(2);
    expect(slide(traceFeet(walking, 4))).toBeLessThan(0.06);
  });

  test('a masked one-shot leaves the legs alone', () => {
    const graph = oneShot('wave', move(), clip('turnLeft'), { mask: { subtrees: ['Spine'] } });
    const [plain, waving] = [oneWalker(), oneWalker({ graph })];
    const [expected, actual] = [plain, waving].map((walking) => {
      walking.crowd.setMotion(walking.id, { velocity: [1, 0, 1] });
      if (walking === waving) walking.crowd.oneShot('wave').fire(walking.id);
      return traceFeet(walking, 2).flat(2);
    });
    expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 5)));
  });

  test('the idle can be any node', () => {
    const idle = randomChoice([clip('turnLeft'), clip('turnRight')]);
    const { crowd, id, run, weights } = oneWalker({ graph: move({ idle }) });
    run(0.5);
    expect(Object.keys(weights())[0]).toMatch(/^turn/);
    crowd.setMotion(id, { velocity: [0, 0, 3] });
    run(2);
    expect(weights()).toEqual(near({ run: 1 }));
  });

  test('a time scale of 0 freezes the stride', () => {
    const { crowd, id, run } = oneWalker({ graph: timeScale('pace', move()) });
    crowd.parameter('pace').set(id, 1);
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1.3);
    crowd.parameter('pace').set(id, 0);
    const pose = () => FEET.map((foot) => crowd.jointMatrix(id, foot, [], 'model'));
    const before = pose();
    run(0.4);
    expect(pose()).toEqual(before);
  });

  test('randomStart puts a crowd out of step, and the same way each time', () => {
    const timesOf = (randomStart) => {
      const crowd = headlessCrowd({ character: walker(), graph: move({ randomStart, gaits: ['walk'] }) });
      const ids = [...crowd.spawnMany(50)];
      const times = () => ids.map((id) => crowd.activeClips(id).at(-1).time);
      crowd.advance(DT);
      const idle = times();
      crowd.setMotion(ids, { velocity: [0, 0, 1] });
      crowd.advance(1);
      return [idle, times()];
    };
    expect(timesOf(false).map((times) => new Set(times).size)).toEqual([1, 1]);
    expect(timesOf(true).map((times) => new Set(times).size)).toEqual([50, 50]);
    expect(timesOf(true)).toEqual(timesOf(true));
  });
});

describe('with too few blend entries', () => {
  const feetWith = (maxBlendEntries, graph, velocity) => {
    const walking = oneWalker({ graph, maxBlendEntries });
    walking.crowd.setMotion(walking.id, { velocity, yaw: 0 });
    walking.run(2);
    return traceFeet(walking, 1).flat(2);
  };

  test.each([
    ['a lone gait still plays', 2, move(), [0, 0, 3]],
    ['unused gait entries go before a light clip', 4, blend2(0.45, move(), clip('left')), [0, 0, 0.5]],
  ])('%s', (_, max, graph, velocity) => {
    const expected = feetWith(16, graph, velocity).map((value) => expect.closeTo(value, 3));
    expect(feetWith(max, graph, velocity)).toEqual(expected);
  });
});

describe('other clips', () => {
  const stroll = gait({ name: 'walk', velocity: [0, 0.6], stride: 1.4, phase: 0.7, carrier: 'Root' });

  test('from setClips are measured afresh, for those characters only', () => {
    const walking = oneWalker({ graph: move({ gaits: ['walk'] }) });
    const { crowd, id } = walking;
    const other = crowd.spawn();
    crowd.setMotion([id, other], { velocity: [0, 0, 1.2] });
    walking.run(3);
    crowd.setClips(id, crowd.clips.clone().set('walk', stroll));
    walking.run(0.1);
    expect(slide(traceFeet(walking, 3))).toBeLessThan(0.01);
    const speeds = [id, other].map((each) => crowd.activeClips(each)[0].speed);
    expect(speeds).toEqual([expect.closeTo(2, 2), expect.closeTo(1.2, 2)]);
  });

  test('can replace a gait in the library, unless they do not move', () => {
    const walking = oneWalker({ graph: move({ gaits: ['walk'] }) });
    const { clips } = walking.crowd;
    walking.crowd.setMotion(walking.id, { velocity: [0, 0, 1.2] });
    walking.run(3);
    expect(() => clips.set('walk', clips.get('idle'))).toThrow('does not move');
    clips.set('walk', stroll);
    walking.run(0.1);
    expect(slide(traceFeet(walking, 3))).toBeLessThan(0.01);
  });
});

describe('groundSpeed()', () => {
  const graph = stateMachine({
    parameters: { groundSpeed: 7 },
    states: { stand: clip('idle'), go: clip('walk') },
    transitions: [
      { from: 'stand', to: 'go', when: 'groundSpeed() > 0.5 && groundSpeed == 7' },
      { from: 'go', to: 'stand', when: 'groundSpeed() * 2 < 0.2' },
    ],
  });

  test('sets off transitions in the step that changes it, beside a parameter of that name', () => {
    const { crowd, id, run } = oneWalker({ graph });
    const stateAt = (velocity) => (crowd.setMotion(id, { velocity }), run(DT), crowd.state(id));
    expect(
      [
        [0, 9, 0.4],
        [0.4, 0, 0.4],
        [0.2, 0, 0],
        [0, 0, 0],
      ].map(stateAt),
    ).toEqual(['stand', 'go', 'go', 'stand']);
    expect(crowd.parameterNames).toEqual(['groundSpeed']);
  });

  test('is up to date after a restore into a graph that has come to read it', () => {
    const states = { stand: clip('idle'), go: clip('walk') };
    const { crowd, id, run } = oneWalker({ graph: stateMachine({ states }) });
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1);
    const transitions = [{ from: 'stand', to: 'go', when: 'groundSpeed() > 0.5' }];
    const patched = headlessCrowd({ character: walker(), graph: stateMachine({ states, transitions }) });
    patched.restore(crowd.snapshot(), { adapt: true });
    expect(patched.state(id)).toBe('go');
  });

  test('costs no evaluation while it stays on one side of a number', () => {
    const transitions = [{ from: 'move', to: 'fall', when: 'groundSpeed() > 9' }];
    const { crowd, id, run } = oneWalker({
      graph: stateMachine({ states: { move: move(), fall: clip('idle') }, transitions }),
    });
    run(DT);
    let evaluated = 0;
    run(2, (time) => {
      if (time > 0) evaluated += crowd.controller.counts.evaluated;
      crowd.setMotion(id, { velocity: [time, 0, 0] });
    });
    expect(evaluated).toBe(0);
  });
});

describe('stored', () => {
  const graph = stateMachine({
    states: {
      free: move({
        turns: ['turnLeft', { clip: 'turnRight', yawRate: -1.5 }],
        randomStart: true,
        halfLife: 0.1,
      }),
      sneak: blend2(0.3, move({ gaits: ['walk'], lean: 1 }), clip('idle')),
    },
    transitions: [
      { from: 'free', to: 'sneak', when: 'groundSpeed() > 2', fade: 0.3 },
      { from: 'sneak', to: 'free', when: 'groundSpeed() < 1', fade: 0.3 },
    ],
  });
  const make = (source = graph) => headlessCrowd({ character: walker(), graph: source });
  const play = (crowd, ids, seed) => {
    const random = seededRandom(seed);
    return Array.from({ length: 120 }, () => {
      const id = ids[Math.floor(random() * ids.length)];
      const velocity = random() < 0.2 ? [0, 0, 0] : [random() * 4 - 2, 0, random() * 4 - 2];
      if (random() < 0.1) crowd.setMotion(id, { velocity, yaw: random() < 0.5 ? random() * 6 : undefined });
      crowd.advance(random() * 0.1);
      return [
        [...crowd.events].map((event) => ({ ...event, id: ids.indexOf(event.id) })),
        ids.map((each) => crowd.jointMatrix(each, 'LeftFoot')),
      ];
    });
  };

  test('as JSON, a graph plays the same', () => {
    const [crowd, copy] = [make(), make(JSON.parse(JSON.stringify(parseGraph(graph))))];
    expect(play(copy, [...copy.spawnMany(3)], 1)).toEqual(play(crowd, [...crowd.spawnMany(3)], 1));
  });

  test.each([0, 1, 2, 3])('a snapshot has the same future to the last bit (seed %i)', (seed) => {
    const [crowd, copy] = [make(), make()];
    const ids = [...crowd.spawnMany(4)];
    play(crowd, ids, seed);
    const saved = crowd.snapshot();
    const future = play(crowd, ids, seed + 100);
    expect(future.flatMap(([events]) => events).length).toBeGreaterThan(10);
    for (const restored of [crowd, copy]) {
      restored.restore(saved);
      expect(restored.snapshot()).toEqual(saved);
      expect(play(restored, ids, seed + 100)).toEqual(future);
    }
  });

  test("one character's snapshot keeps its stride at another time", () => {
    const { crowd, id, run } = oneWalker();
    crowd.setMotion(id, { velocity: [0, 0, 2] });
    run(3.3);
    const [saved, pose] = [crowd.snapshot(id), crowd.jointMatrix(id, 'LeftFoot')];
    run(7.7);
    const other = crowd.spawn();
    crowd.restore(saved, other);
    expect(crowd.jointMatrix(other, 'LeftFoot')).toEqual(pose.map((value) => expect.closeTo(value, 4)));
  });

  test('a new character in an old slot stands still', () => {
    const { crowd, id, run } = oneWalker();
    crowd.setMotion(id, { velocity: [0, 0, 2] });
    run(1);
    crowd.despawn(id);
    const next = crowd.spawn();
    expect(run(2).filter(({ name }) => name === 'footstep')).toEqual([]);
    expect(crowd.activeClips(next)).toMatchObject([{ clip: 'idle', weight: 1 }]);
  });
});

test.each([
  [
    { gaits: ['walk', 'idle'] },
    'graph.gaits[1]: clip "idle" does not move: its body and its feet stay in place',
  ],
  [{ gaits: ['pose'] }, 'clip "pose" does not move: it is a single pose'],
  [{ gaits: [{ clip: 'walk', velocity: [0, 1, 0] }] }, 'its velocity over the ground is given as 0'],
  [{ gaits: [{ clip: 'walk', velocity: [0, 0, NaN] }] }, /gaits\[0\].*velocity.2.*NaN/],
  [{ gaits: ['walk', 'run', 'amble'] }, 'graph.gaits[2]: clips "walk" and "amble" have the same velocity'],
  [{ gaits: [] }, 'graph.gaits'],
  [{ gaits: ['wlak'] }, 'Did you mean "walk"?'],
  [{ turns: ['walk'] }, 'graph.turns[0]: clip "walk" does not turn'],
  [{ feet: ['LeftFot'] }, 'Did you mean "LeftFoot"?'],
  [{ idle: move() }, 'a locomotion node cannot be part of the idle of another'],
  [{ turnRate: 0 }, 'graph.turnRate'],
])('bad options get a clear error: %#', (options, message) => {
  const character = walker();
  character.clips.set('amble', gait({ stride: 0.8 }));
  character.clips.set('pose', createClip({ name: 'pose', skeleton: person, duration: 0, tracks: [] }));
  expect(() => headlessCrowd({ character, graph: move(options) })).toThrow(message);
});
