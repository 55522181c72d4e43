import { blend2, clip, oneShot, stateMachine, transition } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { round, solo } from './rig.js';

const [idle, walk, run] = ['idle', 'walk', 'run'].map((name) => clip(name));
const attack = clip('attack', { loop: 'none' });
const states = (names) => names.filter((name) => /^(entered|left)/.test(name)).join();
const machine = (transitions, more) =>
  solo({ graph: stateMachine({ states: { idle, walk, run, attack }, transitions, ...more }) });

test('travel takes the cheapest path, shows each state on it, and jumps where there is none', () => {
  const { crowd, id, run, weights } = machine([
    { from: 'idle', to: 'run', cost: 5 },
    { from: 'idle', to: 'walk', fade: 0.2 },
    { from: 'walk', to: 'run', fade: 0.2 },
  ]);
  crowd.travel(id, 'run');
  expect([states(run(0.1)), crowd.stateMachine().isTravelling(id)]).toEqual([
    'entered idle,left idle,entered walk',
    true,
  ]);
  expect([states(run(0.2)), weights()]).toEqual(['left walk,entered run', { walk: 0.5, run: 0.5 }]);
  crowd.travel(id, 'idle');
  expect([crowd.state(id), weights()]).toEqual(['idle', { idle: 1 }]);
  expect(() => crowd.travel(id, 'wlak')).toThrow(/Did you mean "walk"/);
});

test("an at-end fade ends as the clip does, and the clip's last events still fire", () => {
  const { crowd, id, run, weights } = machine([
    { from: 'attack', to: 'idle', fade: 0.5, switch: 'atEnd', auto: true },
  ]);
  crowd.travel(id, 'attack');
  run(0.3);
  expect([run(0.2), weights()]).toEqual([['hit'], { attack: 0.5, idle: 0.5 }]);
  expect([run(0.25), weights()]).toEqual([['done', 'finished attack'], { idle: 1 }]);
});

test('a loop is left at the end of its cycle, without announcing the next; next() does not wait', () => {
  const { crowd, id, run } = machine([{ from: 'walk', to: 'idle', switch: 'atEnd' }], { start: 'walk' });
  run(1.7);
  crowd.travel(id, 'idle');
  expect(run(0.3)).toEqual(['left walk', 'entered idle', 'started idle']);
  crowd.stateMachine().start(id);
  crowd.travel(id, 'idle');
  expect(crowd.state(id)).toBe('walk');
  crowd.stateMachine().next(id);
  expect(crowd.state(id)).toBe('idle');
});

test.each([
  ['immediate', 0],
  ['sync', 0.4],
  ['syncPhase', 0.8],
])('switch %s starts the new state at %d', (mode, time) => {
  const { crowd, id, timeOf } = machine([{ from: 'walk', to: 'idle', switch: mode }], { start: 'walk' });
  crowd.advance(0.4);
  crowd.travel(id, 'idle');
  expect(round(timeOf('idle'))).toBe(time);
});

test('without a reset a state goes on: from where it was left, or from its fade-out', () => {
  const { crowd, id, timeOf, weights } = machine(
    [
      { from: '*', to: 'idle', reset: false },
      { from: '*', to: 'walk' },
    ],
    { fade: 1 },
  );
  crowd.advance(0.3);
  crowd.travel(id, 'walk');
  crowd.advance(0.25);
  crowd.travel(id, 'idle');
  expect([round(timeOf('idle')), weights(), crowd.activeClips(id).length]).toEqual([
    0.55,
    { idle: 0.75, walk: 0.25 },
    2,
  ]);
  crowd.travel(id, 'walk');
  crowd.advance(5);
  crowd.travel(id, 'idle');
  expect(round(timeOf('idle'))).toBe(0.55);
});

test('conditions, priorities and any-state edges', () => {
  const { crowd, id } = machine(
    [
      { from: 'idle', to: 'walk', when: 'speed > 0.5 && !crouching' },
      { from: 'idle', to: 'run', when: 'speed > 3', priority: 0 },
      { from: '*', to: 'idle', when: 'speed == 0' },
    ],
    { parameters: { speed: 0, crouching: true } },
  );
  const after = (name, value) => (crowd.parameter(name).set(id, value), crowd.state(id));
  expect([after('speed', 1), after('crouching', false), after('speed', 0), after('speed', 4)]).toEqual([
    'idle',
    'walk',
    'idle',
    'run',
  ]);
  expect(() => after('crouching', 0.5)).toThrow(/true or false/);
  expect(() => after('speed', NaN)).toThrow(/finite/);
});

test('a trigger fires once, lapses if unused, waits for an at-end edge, and reaches parallel machines', () => {
  const part = (name) =>
    stateMachine({
      name,
      states: { idle, attack, run },
      transitions: [
        { from: 'idle', to: 'attack', trigger: 'go' },
        { from: 'attack', to: 'run', trigger: 'go', switch: 'atEnd' },
      ],
    });
  const { crowd, id } = solo({
    graph: blend2(1, part('legs'), part('arms'), { mask: { subtrees: ['chest'] } }),
  });
  const after = (seconds) => {
    crowd.parameter('go').fire(id);
    crowd.advance(seconds);
    return [crowd.state(id), crowd.stateMachine('arms').state(id), crowd.parameter('go').get(id)];
  };
  expect([after(0.1), after(0.1)]).toEqual([
    ['attack', 'attack', 0],
    ['attack', 'attack', 1],
  ]);
  crowd.advance(1);
  expect([crowd.state(id), after(0.1)]).toEqual(['run', ['run', 'run', 0]]);
});

test('an edge that waits for the end does not hold back an urgent one', () => {
  const edges = [
    { from: 'attack', to: 'idle', switch: 'atEnd', auto: true },
    { from: '*', to: 'run', trigger: 'flee' },
  ];
  const { crowd, id } = machine(edges, { start: 'attack' });
  crowd.parameter('flee').fire(id);
  expect(crowd.state(id)).toBe('run');
});

test('nested machines have paths, announce their states in order, and end into their parent', () => {
  const combat = stateMachine({
    states: { guard: walk, strike: oneShot('flinch', attack, run) },
    transitions: [
      { from: 'guard', to: 'strike' },
      { from: 'strike', to: 'end', switch: 'atEnd', auto: true },
    ],
  });
  const graph = stateMachine({
    states: { idle, combat },
    transitions: [{ from: 'combat', to: 'idle', switch: 'atEnd', auto: true }],
  });
  const { crowd, id, run: advance } = solo({ graph, clipEvents: 'none' });
  advance(0);
  crowd.travel(id, 'combat/strike');
  crowd.oneShot('flinch').fire(id);
  expect(advance(0.1).join()).toBe(
    'left idle,entered combat,entered combat/guard,left combat/guard,entered combat/strike',
  );
  expect([crowd.state(id), crowd.oneShot('flinch').isActive(id)]).toEqual(['combat/strike', true]);
  expect(advance(1).join()).toBe('left combat/strike,left combat,entered idle');
  crowd.travel(id, 'combat');
  advance(10);
  expect(crowd.state(id)).toBe('combat/guard');
});

test('stop goes to rest until a start or a travel', () => {
  const { crowd, id, weights } = machine([]);
  crowd.stateMachine().stop(id, { fade: 1, curve: 'easeIn' });
  crowd.advance(0.5);
  expect([crowd.state(id), weights()]).toEqual([null, { idle: 0.75 }]);
  crowd.travel(id, 'idle');
  expect(crowd.state(id)).toBe('idle');
});

test('a transition node selects by name and advances by itself', () => {
  const { crowd, id } = solo({
    graph: transition('t', { idle, attack, run }, { autoAdvance: ['attack'], fade: 0.1 }),
  });
  crowd.transition('t').select(id, 'attack');
  crowd.advance(0.7);
  expect(crowd.transition('t').selected(id)).toBe('run');
  expect(() => crowd.transition('t').select(id, 'jump')).toThrow(/no input "jump"/);
});

test('two edges whose conditions always hold do not hang', () => {
  const { crowd, id } = machine([
    { from: 'idle', to: 'walk', when: 'true' },
    { from: 'walk', to: 'idle', when: 'true' },
  ]);
  crowd.advance(0.1);
  expect([crowd.events.count < 10, crowd.activeClips(id).length]).toEqual([true, 1]);
});
