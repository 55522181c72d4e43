// One step for the whole engine: every crowd advances, then the listeners run, then the pose.
import { describe, expect, test } from 'vitest';
import { biped, makeClip, round } from '../control/rig.js';
import { useEngine } from '../support/engine.js';

const gpu = useEngine();
const character = biped();

/** Crowds of one, made in the given order, by name. */
async function makeCrowds(order, optionsByName = {}) {
  const made = {};
  for (const name of order) {
    const crowd = await gpu.crowd({ character, ...optionsByName[name] });
    made[name] = { crowd, id: crowd.spawn() };
  }
  return made;
}

describe.each(['abc', 'cba', 'bac'])('crowds made in the order %s', (order) => {
  test('a listener finds every crowd at the new time, and its commands land there', async () => {
    const { a, b, c } = await makeCrowds(order);
    b.crowd.play(b.id, 'walk', { time: 0.95 });
    let times;
    b.crowd.on('looped', () => {
      times = [a.crowd.time, c.crowd.time];
      for (const { crowd, id } of [a, c]) crowd.play(id, 'idle');
    });
    gpu.engine.advance(0.1);
    expect([times, a.crowd.playing(a.id).time, c.crowd.playing(c.id).time]).toEqual([[0.1, 0.1], 0, 0]);
  });

  test('listeners run in order of time, and at equal times the oldest first', async () => {
    const crowds = await makeCrowds(order);
    const heard = [];
    for (const [name, time] of Object.entries({ a: 0.7, b: 0.9, c: 0.7 })) {
      const { crowd, id } = crowds[name];
      crowd.play(id, 'walk', { time });
      crowd.play(crowd.spawn(), 'walk', { time: time + 0.05 });
      crowd.on('looped', (event) => heard.push(`${name} ${round(event.time)}`));
    }
    gpu.engine.advance(0.5);
    expect(heard).toEqual(['b 0.05', 'b 0.1', 'a 0.25', 'c 0.25', 'a 0.3', 'c 0.3']);
  });

  test('fixed steps are taken in order of time across crowds, each followed by its listeners', async () => {
    const crowds = await makeCrowds(order, { a: { fixedStep: 0.5 }, b: { fixedStep: 0.75 } });
    const { a, b, c } = crowds;
    const heard = [];
    for (const name of 'abc') {
      const { crowd, id } = crowds[name];
      crowd.play(id, name === 'c' ? 'walk' : 'run');
      crowd.on('looped', () => heard.push([name, ...[a, b, c].map((each) => each.crowd.time)].join(' ')));
    }
    gpu.engine.advance(1.5);
    expect(heard).toEqual([
      'a 0.5 0 1.5',
      'b 0.5 0.75 1.5',
      'a 1 0.75 1.5',
      'b 1.5 1.5 1.5',
      'c 1.5 1.5 1.5',
      'a 1.5 1.5 1.5',
      'b 1.5 1.5 1.5',
    ]);
  });
});

test.each(['advance', 'update'])('%s from a listener is refused, and moves no crowd', async (call) => {
  const { a, b, c } = await makeCrowds('abc');
  a.crowd.play(a.id, 'walk');
  const codes = [];
  a.crowd.on('looped', () => {
    a.crowd.destroy();
    try {
      gpu.engine[call](10);
    } catch (error) {
      codes.push(error.code);
    }
  });
  gpu.engine.advance(1.5);
  expect([codes, b.crowd.time, c.crowd.time]).toEqual([['invalid-state'], 1.5, 1.5]);
});

test('a listener that throws costs no pose and no other listener', async () => {
  const tracks = [{ joint: 'hips', path: 'translation', times: [0, 2], values: [0, 0, 0, 0, 2, 0] }];
  const { a, b } = await makeCrowds('ab', { b: { character: biped(makeClip('rise', 2, { tracks })) } });
  a.crowd.play(a.id, 'walk');
  b.crowd.play(b.id, 'rise', { loop: 'none' });
  gpu.engine.update(0);
  let finished = 0;
  a.crowd.on('looped', () => expect.fail('mine'));
  b.crowd.on('finished', () => finished++);
  expect(() => gpu.engine.update(2.5)).toThrow('mine');
  const hips = await b.crowd.readJoints(b.id, { joints: ['hips'] });
  expect([finished, hips[13]]).toEqual([1, expect.closeTo(2, 3)]);
});

describe('a listener that restores the engine ends the update there', () => {
  test.each([undefined, 0.25])('nothing more is heard or stepped (fixed step: %s)', async (fixedStep) => {
    const { a, b } = await makeCrowds('ab', { a: { fixedStep } });
    a.crowd.play([a.id, a.crowd.spawn()], 'run', { loop: 'none' });
    b.crowd.play(b.id, 'attack', { loop: 'none' });
    gpu.engine.advance(0.25);
    const checkpoint = gpu.engine.snapshot();
    a.crowd.on('finished', ({ id }) => (id === a.id ? gpu.engine.restore(checkpoint) : a.crowd.despawn(id)));
    b.crowd.on('finished', ({ id }) => b.crowd.despawn(id));
    gpu.engine.update(2);
    expect([a.crowd.time, b.crowd.time, a.crowd.count, b.crowd.count]).toEqual([0.25, 0.25, 2, 1]);
  });

  test("with the listener's own snapshot, the next update takes what every crowd had left, once", async () => {
    const { a, b } = await makeCrowds('ab', { a: { fixedStep: 0.5 }, b: { fixedStep: 1 / 64 } });
    a.crowd.play(a.id, 'run', { loop: 'none' });
    a.crowd.on('finished', () => gpu.engine.restore(gpu.engine.snapshot()));
    gpu.engine.advance(2);
    gpu.engine.advance(0);
    expect([a.crowd.time, b.crowd.time]).toEqual([2, 2]);
  });
});

test('riders leave one carrier in any order, and the rest stay listed in theirs', async () => {
  const { a: ship, b: riders } = await makeCrowds('ab');
  const ids = [...riders.crowd.spawnMany(6)];
  riders.crowd.attach(ids, ship.crowd, ship.id, 'hips');
  riders.crowd.despawn([ids[0], ids[4], ids[2]]);
  expect(ship.crowd.attached(ship.id).map(({ id }) => id)).toEqual([ids[1], ids[3], ids[5]]);
});
