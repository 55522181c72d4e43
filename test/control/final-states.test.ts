import { clip, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { solo } from './rig.js';

const machine = (more = {}) =>
  stateMachine({
    parameters: { health: 1, cheer: 'trigger' },
    states: {
      idle: clip('idle'),
      cheer: clip('walk'),
      dead: stateMachine({ states: { fall: clip('attack', { loop: 'none' }), lie: clip('pose') } }),
    },
    final: ['dead'],
    fade: 0.2,
    transitions: [
      { from: '*', to: 'dead', when: 'health <= 0' },
      { from: '*', to: 'cheer', trigger: 'cheer' },
    ],
    ...more,
  });

test('neither a travel nor a transition from every state leaves a final state', () => {
  const { crowd, id, run, weights } = solo({ graph: machine() });
  crowd.parameter('health').set(id, 0);
  run(2);
  crowd.travel(id, 'idle');
  crowd.parameter('cheer').fire(id);
  expect([crowd.stateMachine().isTravelling(id), run(0.1), weights()]).toEqual([false, [], { attack: 1 }]);
});

test('a travel to a final state is not replaced, even before it is taken', () => {
  const { crowd, id } = solo({ graph: machine() });
  crowd.travel(id, 'dead');
  crowd.travel(id, 'cheer');
  expect(crowd.state(id)).toBe('dead/fall');
});

test('a delayed travel to a final state is kept, and one that is due afterwards is ignored', () => {
  const { crowd, id, run } = solo({ graph: machine() });
  crowd.travel(id, 'dead', { delay: 0.5 });
  crowd.travel(id, 'cheer');
  crowd.travel(id, 'idle', { delay: 1 });
  expect(run(2).filter((event) => event.startsWith('entered'))).toEqual(
    ['idle', 'cheer', 'dead', 'dead/fall'].map((state) => `entered ${state}`),
  );
  crowd.travel(id, 'idle', { delay: 1 });
  expect(crowd.stateMachine().isTravelling(id)).toBe(false);
});

test("a travel to a nested machine's final state is not replaced by another in that machine", () => {
  const inner = stateMachine({ states: { up: clip('idle'), down: clip('pose') }, final: ['down'] });
  const { crowd, id } = solo({ graph: stateMachine({ states: { away: clip('walk'), here: inner } }) });
  for (const path of ['here/down', 'here/up', 'here']) crowd.travel(id, path);
  expect(crowd.state(id)).toBe('here/down');
});

test('a travel within a final state works, and start and stop leave it', () => {
  const { crowd, id } = solo({ graph: machine() });
  const after = (command) => (command(), crowd.state(id));
  expect([
    after(() => crowd.travel(id, 'dead')),
    after(() => crowd.travel(id, 'dead/lie')),
    after(() => crowd.stateMachine().start(id)),
    after(() => crowd.travel(id, 'dead')),
    after(() => crowd.stateMachine().stop(id)),
    after(() => crowd.travel(id, 'cheer')),
  ]).toEqual(['dead/fall', 'dead/lie', 'idle', 'dead/fall', null, 'cheer']);
});

test('the cheapest path does not lead through a final state', () => {
  const transitions = [
    { from: 'idle', to: 'dead', cost: 0 },
    { from: '*', to: 'cheer', cost: 5 },
  ];
  const { crowd, id, run } = solo({ graph: machine({ transitions }) });
  crowd.travel(id, 'cheer');
  expect(run(1).filter((event) => event.startsWith('entered'))).toEqual(['entered idle', 'entered cheer']);
});

test('an unknown final state is refused, and so is a transition that leaves one', () => {
  expect(() => solo({ graph: machine({ final: ['daed'] }) })).toThrow(/graph.final: no state "daed"/);
  expect(() => solo({ graph: machine({ transitions: [{ from: ['idle', 'dead'], to: 'cheer' }] }) })).toThrow(
    /transitions\[0\].from: "dead" is final/,
  );
});

test.each([
  ['a trigger', { trigger: 'cheer' }, (crowd, id) => crowd.parameter('cheer').fire(id)],
  ['a condition', { when: 'health <= 0' }, (crowd, id) => crowd.parameter('health').set(id, 0)],
])('%s into a final state cancels a travel, old or new', (_, edge, kill) => {
  const transitions = [
    { from: 'idle', to: 'cheer', switch: 'atEnd' },
    { from: '*', to: 'dead', ...edge },
  ];
  for (const head of [0, 0.5]) {
    const { crowd, id, run } = solo({ graph: machine({ transitions }) });
    run(0.1);
    crowd.travel(id, 'cheer');
    if (head > 0) run(head);
    kill(crowd, id);
    expect([crowd.state(id), crowd.stateMachine().isTravelling(id)]).toEqual(['dead/fall', false]);
    expect(run(3)).not.toContain('entered cheer');
  }
});

test.each([
  ['is killed', (crowd, id) => crowd.parameter('health').set(id, 0)],
  [
    'is to die first',
    (crowd, id) => {
      crowd.travel(id, 'dead', { delay: 0.1 });
      crowd.travel(id, 'cheer', { delay: 5 });
    },
  ],
])('finished does not wait for the delayed travel of a character that %s', async (_, kill) => {
  const { crowd, id, run } = solo({ graph: machine() });
  crowd.travel(id, 'cheer', { delay: 5 });
  kill(crowd, id);
  const end = crowd.finished(id);
  run(1);
  expect([await Promise.race([end, 'pending']), crowd.stateMachine().isTravelling(id)]).toEqual([
    'finished',
    false,
  ]);
});
