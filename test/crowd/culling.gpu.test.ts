import * as THREE from 'three';
import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { drawnRecords, drawnSlots, lookAt, recordPosition, signpost, viewOf } from './fixtures.js';

const gpu = useEngine({ pageBytes: 16_384 });
const FORWARD = lookAt([0, 1, 0], [0, 1, -1]);

async function postsAt(positions, options = {}) {
  const crowd = await gpu.crowd({ character: signpost(), ...options });
  return { crowd, ids: positions.map((position) => crowd.spawn({ position })) };
}

const hasVertexInView = (vertices, { viewProjection }) => {
  const frustum = new THREE.Frustum().setFromProjectionMatrix(
    new THREE.Matrix4().fromArray(viewProjection),
    THREE.WebGPUCoordinateSystem,
  );
  const point = new THREE.Vector3();
  return vertices.some((_, at) => at % 3 === 0 && frustum.containsPoint(point.fromArray(vertices, at)));
};

test('property: whoever has a vertex in a view is in its draw list, and many others are not', async () => {
  const random = seededRandom(3);
  const anywhere = () => [random() * 120 - 60, random() * 10, random() * 120 - 60];
  const crowd = await gpu.crowd({ character: signpost({ rigScale: 100 }) });
  const ids = Array.from({ length: 120 }, () => crowd.spawn({ position: anywhere(), scale: 0.2 + random() }));
  for (const id of ids)
    crowd.play(id, ['raise', 'leave', 'grow'][Math.floor(random() * 3)], { speed: random() });
  let [inView, listed] = [0, 0];
  for (let round = 0; round < 4; round++) {
    const views = [
      lookAt(anywhere(), anywhere(), 20),
      viewOf(new THREE.OrthographicCamera(-9, 9, 9, -9, 0, 50), anywhere(), anywhere()),
    ];
    gpu.engine.update(random(), { views });
    const vertices = await Promise.all(ids.map((id) => crowd.readVertices(id)));
    for (const [index, view] of views.entries()) {
      const slots = await drawnSlots(crowd, index);
      const seen = ids.filter((_, i) => hasVertexInView(vertices[i], view)).map((id) => crowd.slot(id));
      expect(slots).toEqual(expect.arrayContaining(seen));
      inView += seen.length;
      listed += slots.length;
    }
  }
  expect(inView).toBeGreaterThan(20);
  expect(listed).toBeLessThan(8 * ids.length * 0.6);
});

test('hazard: a clip that carries the body into view keeps it from vanishing', async () => {
  const { crowd, ids } = await postsAt([[-20, 0, -5]]);
  gpu.engine.update(0, { views: [FORWARD] });
  expect(await drawnSlots(crowd)).toEqual([]);
  crowd.play(ids, 'leave', { loop: 'none' });
  gpu.engine.update(1, { views: [FORWARD] });
  expect(await drawnSlots(crowd)).toEqual([0]);
});

test('hazard: a caster that only a shadow view sees is posed, and listed for that view alone', async () => {
  const { crowd } = await postsAt([
    [0, 0, -10],
    [0, 0, 30],
    [100, 0, 30],
  ]);
  const sun = {
    ...viewOf(new THREE.OrthographicCamera(-5, 5, 40, -40, 0, 100), [0, 50, 0.01], [0, 0, 0]),
    shadow: true,
  };
  gpu.engine.update(0, { views: [FORWARD, sun] });
  expect(await crowd.readCounts()).toMatchObject({ posed: 2, drawn: 3, drawnByView: [[1], [2]] });
});

test('a culled character keeps its time, and can be read back', async () => {
  const { crowd, ids } = await postsAt([[0, 0, 50]]);
  crowd.play(ids, 'raise');
  gpu.engine.update(0.5, { views: [FORWARD] });
  expect((await crowd.readCounts()).posed).toBe(0);
  expect(jointPosition(await crowd.readJoints(ids), 2)).toEqual(
    near([Math.SQRT1_2, 2 + Math.SQRT1_2, 50], 3),
  );
});

test('past maxVisible the farthest are dropped and counted', async () => {
  const distances = Array.from({ length: 200 }, (_, i) => 5 * 1.03 ** ((i * 77) % 200));
  const { crowd } = await postsAt(
    distances.map((distance) => [0, 0, -distance]),
    { maxVisible: 60 },
  );
  gpu.engine.update(0, { views: [FORWARD] });
  expect(await crowd.readCounts()).toMatchObject({ posed: 60, dropped: 140 });
  const drawn = [...(await drawnRecords(crowd)).values()].map((record) => -recordPosition(record)[2]);
  expect(Math.max(...drawn)).toBeCloseTo(5 * 1.03 ** 59);
  gpu.engine.update(0);
  expect(await crowd.readCounts()).toMatchObject({ posed: 60, dropped: 140 });
});

test('wherever maxVisible falls among the sizes on screen, exactly the nearest are drawn', async () => {
  // 3% apart, so that each has a size bucket of its own. The sizes span several of the ranges that the kernel sums.
  const distances = Array.from({ length: 40 }, (_, i) => 5 * 1.03 ** i);
  const { crowd } = await postsAt(distances.map((distance) => [0, 0, -distance]));
  for (let maxVisible = 1; maxVisible < distances.length; maxVisible++) {
    crowd.setLimits({ maxVisible });
    gpu.engine.update(0, { views: [FORWARD] });
    expect(new Set(await drawnSlots(crowd))).toEqual(new Set(distances.slice(0, maxVisible).keys()));
  }
});

test('far away a finger stays at rest while the arm moves, unless animation LOD is off', async () => {
  const matrices = async (distance, clip, options) => {
    const { crowd, ids } = await postsAt([[0, 0, -distance]], options);
    if (clip) crowd.play(ids, clip);
    gpu.engine.update(0.5, { views: [FORWARD] });
    return (await drawnRecords(crowd)).get(0).subarray(32, 32 + 5 * 12);
  };
  const rest = await matrices(2);
  expect(maxDifference(await matrices(2, 'point'), rest)).toBeGreaterThan(0.1);
  expect(maxDifference(await matrices(50, 'point'), rest)).toBeLessThan(1e-5);
  expect(maxDifference(await matrices(50, 'point', { animationLod: false }), rest)).toBeGreaterThan(0.1);
  expect(maxDifference(await matrices(50, 'raise'), await matrices(2, 'raise'))).toBeLessThan(1e-5);
});

test('far away a blend keeps its two heaviest clips', async () => {
  const lift = async (distance) => {
    const { crowd, ids } = await postsAt([[0, 0, -distance]]);
    crowd.play(ids, 'grow', { loop: 'none' });
    gpu.engine.update(1);
    crowd.play(ids, 'raise', { fade: 1 });
    gpu.engine.update(0.8);
    crowd.play(ids, 'point', { fade: 1 });
    gpu.engine.update(0.05, { views: [FORWARD] });
    gpu.engine.update(0.1, { views: [FORWARD] });
    crowd.play(ids, 'leave', { fade: 0.1 });
    gpu.engine.update(0.06, { views: [FORWARD] });
    return (await drawnRecords(crowd)).get(0)[28];
  };
  expect(await lift(5)).toBeGreaterThan(0.005);
  expect(await lift(100)).toBe(0);
});

test('the previous palette holds each character as it was, whichever slot and page it moves to', async () => {
  const { crowd, ids } = await postsAt(Array.from({ length: 100 }, (_, i) => [0, 0, -10 - i]));
  crowd.drawing.keepPreviousPose();
  gpu.engine.update(0, { views: [FORWARD] });
  ids.forEach((id, i) => crowd.setTransform(id, { position: [i < 40 ? 500 : 1, 0, -10 - i] }));
  crowd.teleport(ids[70], { position: [2, 0, -80] });
  gpu.engine.update(0, { views: [FORWARD] });
  const previous = await drawnRecords(crowd, 0, 0, 'previousPalette');
  expect(ids.slice(40).map((id) => recordPosition(previous.get(crowd.slot(id))))).toEqual(
    ids.slice(40).map((_, i) => [i === 30 ? 2 : 0, 0, -50 - i]),
  );
});

test('past maxVisible, among characters of one size, those already drawn stay', async () => {
  const posts = await gpu.crowd({ character: signpost(), maxVisible: 4 });
  const ids = posts.spawnMany(300);
  const views = [viewOf(new THREE.OrthographicCamera(-50, 50, 50, -50, 1, 100), [0, 0, 50], [0, 0, 0])];
  posts.setVisible(ids, false);
  posts.setVisible([ids[70], ids[150], ids[299]], true);
  gpu.engine.update(0, { views });
  posts.setVisible(ids, true);
  gpu.engine.update(0, { views });
  const drawn = await drawnSlots(posts);
  expect(drawn).toHaveLength(4);
  expect(drawn).toEqual(expect.arrayContaining([70, 150, 299]));
  gpu.engine.update(0, { views });
  expect(await drawnSlots(posts)).toEqual(drawn);
});
