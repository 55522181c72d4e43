import { expect, test } from 'vitest';
import { walkingHumanoid } from '../../bench/humanoid.js';
import { lookAt } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';

const gpu = useEngine();
const SIDE = 1000;

test('a million tinted characters in view, some near and some in a fade, take under 256 MiB', async () => {
  const crowd = await gpu.crowd({ character: walkingHumanoid() });
  await crowd.drawing.prepare();
  const sizes = [0.3, 0.15, 0.08, 0.04, 0.02, 0];
  crowd.drawing.setLevels(sizes.map((minScreenSize) => ({ minScreenSize, triangles: 1 })));
  const position = new Float32Array(SIDE * SIDE * 3);
  for (let i = 0; i < SIDE * SIDE; i++)
    position.set([(i % SIDE) - SIDE / 2, 0, -Math.floor(i / SIDE)], i * 3);
  const ids = crowd.spawnMany(SIDE * SIDE, { position });
  crowd.play(ids, 'walk', { randomStart: true });
  crowd.setTint(ids, [1, 0.5, 0.2]);
  crowd.play(ids.slice(0, 20_000), 'run', { fade: 1 });

  // A second camera looks at the square's corner from close by.
  const views = [lookAt([0, 1200, -499], [0, 0, -500]), lookAt([500, 30, 40], [480, 0, 0])];
  for (let frame = 0; frame < 3; frame++) {
    gpu.engine.update(0.1, { views });
    const { posed, dropped, memory } = await gpu.engine.readStats();
    expect({ posed, dropped }).toEqual({ posed: SIDE * SIDE, dropped: 0 });
    expect(memory.total / 2 ** 20).toBeLessThan(256);
  }
});
