import { boundsOf, readBounds } from 'phalanx-gpu';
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
  expect(await readBounds(crowd, rest)).toEqual({
    min: near([9.9, 0, -0.1]),
    max: near([11.075, 2.075, 0.11]),
  });
  expect(await readBounds(crowd, raised)).toEqual({
    min: near([-0.1, 0, 4.9]),
    max: near([0.1, 3.075, 5.11]),
  });
  expect(await readBounds(crowd, [rest, raised])).toEqual({
    min: near([-0.1, 0, -0.1]),
    max: near([11.075, 3.075, 5.11]),
  });

  crowd.setPartVisible(raised, 'hand', false);
  crowd.setVisible(rest, false);
  expect((await readBounds(crowd, [rest, raised])).max).toEqual(near([0.1, 3, 5.11]));
  expect(await readBounds(crowd, rest)).toBeUndefined();
});

test('property: bounds holds every pose and every prop, even before the first update', async () => {
  const random = seededRandom(5);
  const [posts, sticks] = await Promise.all(
    [signpost(), stick(4)].map((character) => gpu.crowd({ character })),
  );
  expect(boundsOf(posts)).toBeUndefined();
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
    const [each, all] = [ids.map((id) => boundsOf(posts, id)), boundsOf(posts)];
    for (const [at, id] of ids.entries()) {
      expect(holds(each[at], await readBounds(posts, id))).toBe(true);
      expect(holds(all, each[at])).toBe(true);
      expect(each[at].max[0] - each[at].min[0]).toBeLessThan(60 * posts.scale(id));
    }
    expect(holds(each[1], await readBounds(sticks, held))).toBe(true);
    expect(boundsOf(sticks)).toEqual(each[1]);
    gpu.engine.update(0.3);
  }
  posts.setVisible(ids[1], false);
  expect(boundsOf(sticks)).toBeUndefined();
});
