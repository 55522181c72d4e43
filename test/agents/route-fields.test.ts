// The fields themselves, without a device: their distances, and their limit of memory.
import { createNavigation } from 'phalanx-gpu/agents';
import { expect, test, vi } from 'vitest';
import { Fields } from '../../src/agents/routes/fields.js';
import { ROUTES } from '../../src/agents/routes/layout.js';
import { nearestPoint } from '../../src/agents/routes/nearest-point.js';
import { VertexTable } from '../../src/agents/routes/vertex-table.js';
import { PolygonTable } from '../../src/agents/surface/polygon-table.js';
import { WordHeap } from '../../src/agents/surface/word-heap.js';
import { finish } from '../../src/common/sliced.js';
import { seededRandom } from '../support/random.js';
import { unevenTown } from './route-oracle.js';

const navigation = await createNavigation(unevenTown(5));
const table = new PolygonTable(navigation.navMesh, navigation.origin);
finish(table.fill());

function setUp(maxWords) {
  const mesh = new VertexTable(table, new WordHeap(ROUTES.words));
  for (let polygon = 0; polygon < table.polygonLimit; polygon++) mesh.refresh(polygon);
  const onFull = vi.fn();
  const random = seededRandom(1);
  const point = () => {
    const [x, y, z] = navigation.origin;
    return finish(nearestPoint(table, { x: random() * 78 - 39 - x, y: -y, z: random() * 78 - 39 - z }, 0));
  };
  return { mesh, onFull, point, fields: new Fields(mesh, onFull, maxWords) };
}

test("no way in a field is longer than navcat's path, or shorter than a straight line", () => {
  const { mesh, fields, point } = setUp();
  const toWorld = (position) => Array.from(position, (value, axis) => value + navigation.origin[axis]);
  for (let round = 0; round < 3; round++) {
    const [{ x, y, z }] = finish(fields.toward(point(), true)).sources;
    expect(fields.search.vertexCount).toBe(mesh.limit);
    for (let vertex = 0; vertex < mesh.limit; vertex++) {
      const start = mesh.heap.f32.subarray(mesh.addressOf(vertex), mesh.addressOf(vertex) + 3);
      const { points } = navigation.findPath(toWorld(start), toWorld([x, y, z]));
      const stretches = points
        .slice(1)
        .map((end, i) => Math.hypot(end[0] - points[i][0], end[2] - points[i][2]));
      // navcat rounds the portals between tiles to a few centimetres.
      expect(fields.search.distances[vertex]).toBeLessThan(stretches.reduce((a, b) => a + b, 0.2));
      expect(fields.search.distances[vertex]).toBeGreaterThan(Math.hypot(start[0] - x, start[2] - z) - 1e-3);
    }
  }
});

test('fields stop at their limit of memory, and go on once unused ones are collected', () => {
  const { onFull, fields, point } = setUp(5000);
  for (let i = 0; i < 300; i++) finish(fields.toward(point(), false));
  expect(onFull).toHaveBeenCalled();
  expect([...fields.byAddress.values()].reduce((sum, { words }) => sum + words, 0)).toBeLessThanOrEqual(5000);

  finish(fields.collect(function* () {}));
  expect(fields.byAddress.size).toBe(0);
  expect(finish(fields.toward(point(), false)).words).toBeGreaterThan(0);
});
