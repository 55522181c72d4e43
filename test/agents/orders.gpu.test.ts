// Each order on open ground, against closed forms.
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { agentScene } from './scene.js';

const gpu = useDevice();

const distance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

test('an agent walks to its goal at its speed, arrives once, and turns to its final yaw', async () => {
  const { crowd, walkers, events, run } = await agentScene(gpu, { settings: { speed: 2 } });
  const id = crowd.spawn({ position: [0, 3, 0] });
  walkers.moveTo(id, [6, 0, 8], { yaw: -2 });
  await run(2);
  expect(Math.hypot(...crowd.velocity(id))).toBeCloseTo(2, 2);
  expect([walkers.status(id), crowd.yaw(id)]).toEqual(['moving', expect.closeTo(Math.atan2(6, 8), 2)]);
  await run(6);
  expect(distance(crowd.position(id), [6, 0, 8])).toBeLessThan(0.05);
  expect([crowd.position(id)[1], crowd.velocity(id), crowd.yaw(id)]).toEqual([
    3,
    [0, 0, 0],
    expect.closeTo(-2, 2),
  ]);
  expect([walkers.status(id), events]).toEqual(['arrived', [['arrived', id]]]);
});
