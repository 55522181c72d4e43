import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { signpost, stick } from './fixtures.js';

const gpu = useEngine();

const holds = (outer, inner) =>
  [0, 1, 2].every((axis) => outer.min[axis] <= inner.min[axis] && outer.max[axis] >= inner.max[axis]);

test('readBounds fits the shown parts of the pose', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const [rest, raised] = crowd.spawnMany(2, { position: [10, 0, 0, 0, 0, 5] });
  crowd.play(raised, 'raise', { loop: 'none' });
  gpu.engine.update(1);
  expect(await crowd.readBounds(rest)).toEqual({
    min: near([9.9, 0, -0.1]),
    max: near([11.075, 2.075, 0.11]),
  });
  expect(await crowd.readBounds(raised)).toEqual({
    min: near([-0.1, 0, 4.9]),
    max: near([0.1, 3.075, 5.11]),
  });
  expect(await crowd.readBounds([rest, raised])).toEqual({
    min: near([-0.1, 0, -0.1]),
    max: near([11.075, 3.075, 5.11]),
  });

  crowd.setPartVisible(raised, 'hand', false);
  crowd.setVisible(rest, false);
  expect((await crowd.readBounds([rest, raised])).max).toEqual(near([0.1, 3, 5.11]));
  expect(await crowd.readBounds(rest)).toBeUndefined();
});

test('property: bounds holds every pose and every prop, even before the first update', async () => {
  const random = seededRandom(5);
  const [posts, sticks] = await Promise.all(
    [signpost(), stick(4)].map((character) => gpu.crowd({ character })),
  );
  expect(posts.bounds()).toBeUndefined();
  const ids = ['raise', 'leave', 'grow', 'point'].map((clip) => {
    const id = posts.spawn({
      position: [random() * 900, 0, random() * 900],
      yaw: random() * 6,
      scale: 0.5 + random() * 2,
    });
    posts.play(id, clip, { time: random() });
    return id;
  });
  const held = sticks.spawn();
  sticks.attach(held, posts, ids[1], 'hand');
  for (let frame = 0; frame < 4; frame++) {
    const [each, all] = [ids.map((id) => posts.bounds(id)), posts.bounds()];
    for (const [at, id] of ids.entries()) {
      expect(holds(each[at], await posts.readBounds(id))).toBe(true);
      expect(holds(all, each[at])).toBe(true);
      expect(each[at].max[0] - each[at].min[0]).toBeLessThan(60 * posts.scale(id));
    }
    expect(holds(each[1], await sticks.readBounds(held))).toBe(true);
    expect(sticks.bounds()).toEqual(each[1]);
    gpu.engine.update(0.3);
  }
  posts.setVisible(ids[1], false);
  expect(sticks.bounds()).toBeUndefined();
});
