import { expect, test } from 'vitest';
import { orderForCache } from '../../src/geometry/cache-order.js';
import { seededRandom } from '../support/random.js';

const SIDE = 40;
const VERTICES = SIDE * SIDE;

/** The triangles of a grid whose vertices are numbered from `first`, shuffled. */
function shuffledGrid(first) {
  const random = seededRandom(first + 1);
  const corners = [...Array(VERTICES - SIDE).keys()]
    .filter((at) => at % SIDE < SIDE - 1)
    .map((at) => first + at);
  return corners
    .flatMap((at) => [
      [at, at + 1, at + SIDE],
      [at + 1, at + SIDE + 1, at + SIDE],
    ])
    .map((triangle) => ({ triangle, key: random() }))
    .sort((a, b) => a.key - b.key)
    .flatMap(({ triangle }) => triangle);
}

function order(indices, alphaMode = 'opaque') {
  const mesh = { positions: new Float32Array(VERTICES * 2 * 3), material: { alphaMode } };
  return orderForCache(mesh, Uint32Array.from(indices), async () => undefined);
}

/** How many vertices a GPU shades that keeps the last 16. */
function countShaded(indices) {
  const shaded = [];
  for (const vertex of indices) if (!shaded.includes(vertex, -16)) shaded.push(vertex);
  return shaded.length;
}

const triangles = (indices) =>
  [...indices]
    .join()
    .match(/\d+,\d+,\d+/g)
    .sort();

test('the same triangles, degenerate ones too, shade each vertex little more than once', async () => {
  const indices = [...shuffledGrid(0), 5, 5, 9, 7, 7, 7];
  const ordered = await order(indices);
  expect(triangles(ordered)).toEqual(triangles(indices));
  expect(countShaded(indices) / VERTICES).toBeGreaterThan(5);
  expect(countShaded(ordered) / VERTICES).toBeLessThan(1.3);
});

test('separate surfaces keep their order, and a blended mesh keeps all of it', async () => {
  const indices = [...shuffledGrid(VERTICES), ...shuffledGrid(0)];
  expect((await order(indices)).findIndex((vertex) => vertex < VERTICES)).toBe(indices.length / 2);
  expect([...(await order(indices, 'blend'))]).toEqual(indices);
});
