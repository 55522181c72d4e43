import { blend2, clip, oneShot, stateMachine, transition } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { solo } from './rig.js';

const machine = stateMachine({
  parameters: { go: 'trigger' },
  states: { idle: clip('idle'), walk: transition('gait', { slow: clip('walk'), fast: clip('run') }) },
});
const graph = oneShot('swing', machine, clip('attack'));

test.each([
  (crowd, id) => crowd.oneShot('swing').fire(id, 0.3),
  (crowd, id) => crowd.oneShot('swing').fire(id, 'run', 0.3),
  (crowd, id) => crowd.oneShot('swing').fadeOut(id, 0.3),
  (crowd, id) => crowd.oneShot('swing').abort(id, { fade: 0.3 }),
  (crowd, id) => crowd.parameter('go').fire(id, false),
  (crowd, id) => crowd.travel(id, 'walk', 0.3),
  (crowd, id) => crowd.stateMachine().next(id, 'walk'),
  (crowd, id) => crowd.transition('gait').select(id, 'fast', 0.3),
])('an argument that would be ignored is refused, and nothing changes: %s', (call) => {
  const { crowd, id, weights } = solo({ graph });
  expect(() => call(crowd, id)).toThrow(/one argument too many/);
  expect([weights(), crowd.parameter('go').get(id)]).toEqual([{ idle: 1 }, 0]);
});

test.each([
  (crowd, id) => crowd.oneShot('swing').fire(id, 'run', { fade: 0.3 }),
  (crowd, id) => crowd.travel(id, 'walk', { fade: 0.3 }),
])('a fade is refused with the place where it belongs: %s', (call) => {
  const { crowd, id, weights } = solo({ graph });
  expect(() => call(crowd, id)).toThrow(/unknown option "fade". .* The graph's .* the fades/);
  expect(weights()).toEqual({ idle: 1 });
});

test('a bound command can be given to forEach', () => {
  const { crowd } = solo({ graph });
  const swing = crowd.oneShot('swing');
  const ids = crowd.spawnMany(2);
  ids.forEach(swing.fire.bind(swing));
  expect([...ids].map((id) => swing.isActive(id))).toEqual([true, true]);
});

test.each(['run', { delay: 5 }])("a map's forEach does not make its key a clip or options: %o", (key) => {
  const { crowd, id, weights } = solo({ graph });
  const [swing, go] = [crowd.oneShot('swing'), crowd.parameter('go')];
  new Map([[key, id]]).forEach(swing.fire, swing);
  new Map([[key, id]]).forEach(go.fire, go);
  expect([go.get(id), weights()]).toEqual([1, { attack: 1 }]);
});

test('fire asks for the name of a clip that it is given as a clip or a node', () => {
  const { crowd, id } = solo({ graph });
  for (const given of [crowd.character.clips.get('run'), clip('run')])
    expect(() => crowd.oneShot('swing').fire(id, given)).toThrow("the clip must be a clip's name");
});

test('a parameter may be called "groundSpeed()", unless a condition makes that call', () => {
  const blend = blend2('groundSpeed()', clip('idle'), clip('walk'));
  const { crowd, id, weights } = solo({ graph: blend });
  crowd.parameter('groundSpeed()').set(id, 1);
  expect(weights()).toEqual({ walk: 1 });
  const transitions = [{ from: 'a', to: 'b', when: 'groundSpeed() > 1' }];
  const both = stateMachine({ states: { a: blend, b: clip('run') }, transitions });
  expect(() => solo({ graph: both })).toThrow('no parameter can have that name');
});

test('state takes a list, and the calls that take one id say so', () => {
  const { crowd, id } = solo({ graph });
  const other = crowd.spawn();
  crowd.travel(other, 'walk');
  expect([crowd.state([id, other]), crowd.state(Uint32Array.of(other))]).toEqual([
    ['idle', 'walk'],
    ['walk'],
  ]);
  for (const call of ['has', 'scale', 'speed', 'isActive', 'activeClips'])
    expect(() => crowd[call]([id, other])).toThrow(
      `${call}: the id must be a single id, not [${id}, ${other}].`,
    );
});
