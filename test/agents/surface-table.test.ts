import { describe, expect, it } from 'vitest';
import { NO_POLYGON } from '../../src/agents/surface/layout.js';
import { PolygonTable } from '../../src/agents/surface/polygon-table.js';
import { finish } from '../../src/common/sliced.js';
import { createNavigation } from '../../src/navigation/index.js';
import { seededRandom } from '../support/random.js';
import { bridge, stairs, town } from './levels.js';

function tableOf({ navMesh }) {
  const table = new PolygonTable(navMesh);
  finish(table.fill());
  return table;
}

/** Each polygon's edges, by its index. */
function edgesOf(table) {
  const polygons = new Map();
  for (let polygon = 0; polygon < table.polygonLimit; polygon++) {
    const record = table.record(polygon);
    if (record === 0) continue;
    const vertex = (edge) => [table.vertex(record, edge, 0), table.vertex(record, edge, 2)];
    const edges = Array.from({ length: table.edgeCount(record) }, (_, edge) => ({
      start: vertex(edge),
      end: vertex(edge + 1),
      neighbor: table.neighbor(record, edge),
    }));
    polygons.set(polygon, edges);
  }
  return polygons;
}

const isSame = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) < 1e-4;

function expectToMatch(table, navMesh) {
  const polygons = edgesOf(table);
  const nodes = navMesh.nodes.filter((node) => node.allocated);
  expect([...polygons.keys()]).toEqual(nodes.map((node) => node.index));
  for (const node of nodes) {
    const portals = polygons.get(node.index).filter(({ neighbor }) => neighbor !== NO_POLYGON);
    const linked = node.links.map((link) => navMesh.links[link].toNodeIndex);
    expect(portals.map(({ neighbor }) => neighbor).sort()).toEqual(linked.sort());
    for (const { start, end, neighbor } of portals) {
      const back = polygons.get(neighbor).find((edge) => isSame(edge.start, end) && isSame(edge.end, start));
      expect(back?.neighbor).toBe(node.index);
    }
  }
}

describe('PolygonTable', () => {
  it.each([
    ['a town', town({ blocks: 3 })],
    ['a bridge', bridge()],
    ['stairs', stairs()],
  ])("has navcat's links in %s, each as a portal that is the same from both sides", async (_, level) => {
    const navigation = await createNavigation(level);
    expectToMatch(tableOf(navigation), navigation.navMesh);
  });
});

describe('a PolygonTable that follows changes', () => {
  it('matches the mesh after each, as does a copy that gets only the uploads, and reuses its memory', async () => {
    const navigation = await createNavigation(town({ blocks: 2, street: 12 }));
    const table = tableOf(navigation);
    navigation.watch((changes) => table.apply(changes));
    const copy = new Uint32Array(2 ** 20);
    const random = seededRandom(1);
    const place = () => ({ position: [random() * 50 - 25, 0, random() * 50 - 25], yaw: random() * 3 });
    const obstacles = [3, 6, 30].map((length) =>
      navigation.addObstacle({ ...place(), size: [length, 2, 2] }),
    );
    let needed = 0;
    for (let round = 0; round < 16; round++) {
      obstacles[round % 3].move(place());
      await navigation.settled();
      expectToMatch(table, navigation.navMesh);
      needed = Math.max(needed, tableOf(navigation).heap.usedWords);
      if (round % 4 === 0) continue;
      const words = table.heap.u32.slice();
      table.upload((at, count) => copy.set(words.subarray(at, at + count), at));
      const sent = Object.assign(Object.create(table), {
        heap: { u32: copy, f32: new Float32Array(copy.buffer) },
      });
      expect(edgesOf(sent)).toEqual(edgesOf(table));
    }
    // The GPU keeps a changed tile's old blocks until the next upload, so both versions need room.
    // A heap that reuses nothing takes over six times as much.
    expect(table.heap.usedWords).toBeLessThan(3 * needed);
  });

  it('takes changes while it is being filled', async () => {
    const navigation = await createNavigation(town({ blocks: 3 }));
    const gate = navigation.addDoor({ position: [0, 0, 7], size: [60, 2, 1], open: true });
    const table = new PolygonTable(navigation.navMesh);
    navigation.watch((changes) => table.apply(changes));
    for (const tiles = table.fill(); !tiles.next().done; await navigation.settled()) {
      if (gate.isOpen) gate.close();
      else gate.open();
    }
    expectToMatch(table, navigation.navMesh);
  });
});
