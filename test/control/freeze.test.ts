import { describe, expect, test } from 'vitest';
import { FEET, oneWalker } from '../locomotion/walking.js';
import { solo } from './rig.js';

/** A walker that has been going for a quarter of a second. */
function walking(options) {
  const scene = solo(options);
  scene.crowd.play(scene.id, 'walk');
  scene.run(0.25);
  const hold = (isHeld) => scene.crowd.controller.timeCommands.hold(0, 'ragdoll', isHeld);
  return { ...scene, hold, time: () => scene.timeOf('walk') };
}

describe('freeze', () => {
  test('it stops time, events and root motion, and unfreeze goes on from there', () => {
    const { crowd, id, run, time } = walking({ rootMotion: true });
    crowd.freeze(id);
    const position = crowd.position(id);
    expect([run(3), time(), crowd.position(id), crowd.isFrozen(id)]).toEqual([[], 0.25, position, true]);
    crowd.unfreeze([id]);
    expect([run(0.5), time(), crowd.isFrozen(id)]).toEqual([['step'], 0.75, false]);
  });

  test('time runs only when neither freeze, another holder nor setActive stops it', () => {
    const { crowd, id, run, time, hold } = walking();
    const stops = [
      (stops) => crowd.setActive(id, !stops),
      (stops) => crowd[stops ? 'freeze' : 'unfreeze'](id),
      hold,
    ];
    // A Gray code: each step changes one of the three.
    for (const bits of [1, 3, 2, 6, 7, 5, 4, 0]) {
      stops.forEach((stop, bit) => stop((bits >> bit) % 2 === 1));
      run(0.125);
      expect([crowd.isActive(id), crowd.isFrozen(id)]).toEqual([(bits & 1) === 0, (bits & 2) !== 0]);
      expect(time()).toBe(bits === 0 ? 0.375 : 0.25);
    }
  });

  test('the next character in the slot is not frozen', () => {
    const { crowd, id, run, hold } = walking();
    crowd.freeze(id);
    hold(true);
    crowd.despawn(id);
    const next = crowd.spawn();
    crowd.play(next, 'walk');
    crowd.freeze(next);
    crowd.unfreeze(next);
    run(0.5);
    expect([crowd.slot(next), crowd.playing(next).time]).toEqual([0, 0.5]);
  });

  test('the gaits of a locomotion node stand still, while the character goes on moving', () => {
    const { crowd, id, run } = oneWalker();
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1.3);
    const feet = () => FEET.map((foot) => crowd.jointMatrix(id, foot, [], 'model'));
    const before = feet().flat();
    crowd.freeze(id);
    expect(run(1)).toEqual([]);
    expect(feet().flat()).toEqual(before.map((value) => expect.closeTo(value, 5)));
    expect(crowd.position(id)[2]).toBeCloseTo(2.3, 5);
  });

  test('a snapshot brings back who was frozen, and the same future to the last bit', () => {
    const { crowd, id, run } = walking({ rootMotion: true });
    const other = crowd.spawn();
    crowd.play(other, 'run');
    crowd.freeze(id);
    run(0.37);
    const snapshot = crowd.snapshot();
    const future = (restored) => {
      const frozen = [id, other].map((each) => restored.isFrozen(each));
      restored.advance(0.21);
      const meanwhile = restored.snapshot();
      restored.unfreeze(id);
      restored.freeze(other);
      restored.advance(0.43);
      return [frozen, meanwhile, restored.snapshot()];
    };
    const first = future(crowd);
    expect(first[0]).toEqual([true, false]);
    for (const restored of [crowd, solo({ rootMotion: true }).crowd]) {
      restored.restore(snapshot);
      expect(future(restored)).toEqual(first);
    }
  });

  test('a restore drops a hold that its holder does not bring back', () => {
    const { crowd, id, run, time, hold } = walking();
    hold(true);
    run(1);
    crowd.restore(crowd.snapshot(id), id);
    run(0.5);
    expect(time()).toBe(0.75);
  });
});
