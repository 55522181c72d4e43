import { expect, test } from 'vitest';
import { withShadowLevels } from '../../src/geometry/shadow-levels.js';

test.each([
  [
    'the first level with a quarter of the triangles',
    [8000, 3000, 1000, 250],
    [0.5, 0.2, 0.08],
    [2, 3, 3, 3],
  ],
  ['no level that is meant for far smaller characters', [8000, 1000, 60], [0.05, 0.02], [0, 2, 2]],
  ['no very coarse level near the camera', [8000, 4000, 2000, 500], [0.2, 0.08, 0.04], [1, 2, 3, 3]],
  ['no empty level', [8000, 4000, 0], [0.5, 0.2], [1, 1, 2]],
  ['no level with more triangles', [100, 200], [0.5], [0, 1]],
])('shadows take %s', (_, triangles, sizes, expected) => {
  const levels = triangles.map((count, at) => ({ triangles: count, minScreenSize: sizes[at] ?? 0 }));
  expect(withShadowLevels(levels).map(({ shadowLevel }, at) => shadowLevel ?? at)).toEqual(expected);
});
