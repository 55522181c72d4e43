// Who is within a region, judged by the shapes and projections of three.js and Babylon.js.
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { findWithin } from 'phalanx-gpu/agents';
import { createRenderer } from 'phalanx-gpu/render';
import * as THREE from 'three';
import { expect, onTestFinished, test } from 'vitest';
import { signpost, stick, viewOf } from '../crowd/fixtures.js';
import { walker } from '../locomotion/walking.js';
import { createTarget, PLAIN } from '../render/studio.js';
import { sourceScene } from '../simulation/sources.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';

const gpu = useEngine();

const scatter = (random, count, [x, y, z] = [0, 0, 0], width = 80) =>
  Array.from({ length: count }, () => [
    x + (random() - 0.5) * width,
    y + random() * 3,
    z + (random() - 0.5) * width,
  ]).flat();

const idsWhere = (crowd, holds, positionOf = (id) => crowd.position(id)) =>
  crowd.ids().filter((id) => holds(new THREE.Vector3(...positionOf(id))));

/** Enough searches to go from scanning to the grid. Returns how many characters they found. */
function checkSearches(crowd, random, positionOf = (id) => crowd.position(id)) {
  const ids = crowd.ids();
  const points = Array.from(ids, (id) => new THREE.Vector3(...positionOf(id)));
  let total = 0;
  for (let i = 0; i < 8; i++) {
    const center = points[Math.floor(random() * points.length)].clone().addScalar(0.01);
    const size = i === 7 ? 25 : 0.1 + random() * 3;
    const region =
      i % 2 ? new THREE.Sphere(center, size) : new THREE.Box3(center, center.clone()).expandByScalar(size);
    const found = findWithin(crowd, region);
    expect([...found]).toEqual([...ids.filter((_, index) => region.containsPoint(points[index]))]);
    total += found.length;
  }
  return total;
}

test.each([
  ['near the origin', [0, 0, 0]],
  ['far from it', [-3e7, 5000, 9e6]],
])('spheres and boxes follow every way of moving, %s', async (_, origin) => {
  const random = seededRandom(1);
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.spawnMany(1500, { position: scatter(random, 1500, origin) });
  const [saved, savedOne] = [crowd.snapshot(), crowd.snapshot(crowd.ids()[0])];
  const some = (count) => crowd.ids().filter((_, index, all) => random() < count / all.length);
  // All that are moved go to one spot, so that a search there shows any that the index has missed.
  const spot = { center: origin, radius: 2 };
  const toSpot = (ids) => scatter(random, ids.length, origin, 1);
  const changes = [
    (ids) => crowd.setTransform(ids, { position: toSpot(ids) }),
    (ids) => crowd.teleport(ids, { position: scatter(random, ids.length, origin) }),
    (ids) => crowd.setMotion(ids, { position: toSpot(ids), velocity: [1, 0, -2], glide: 0 }),
    (ids) => crowd.alignTo(ids, { position: toSpot(ids), duration: 0 }),
    (ids) => crowd.despawn(ids),
    (ids) => crowd.spawnMany(ids.length * 2, { position: toSpot([...ids, ...ids]) }),
    () => findWithin(crowd, spot).forEach((id) => crowd.restore(savedOne, id)),
    () => crowd.setMotion(some(700), { velocity: [3, 0, 1] }),
    // They fall asleep, and are then only carried forward.
    () => Array.from({ length: 20 }, () => gpu.engine.advance(0.05)),
    () => crowd.setTransform(crowd.ids(), { position: scatter(random, crowd.count, origin) }),
    () => crowd.restore(saved),
  ];
  const sphere = new THREE.Sphere(new THREE.Vector3(...origin), spot.radius);
  for (const change of changes) {
    expect(checkSearches(crowd, random)).toBeGreaterThan(100);
    change(some(20));
    expect(findWithin(crowd, spot)).toEqual(idsWhere(crowd, (point) => sphere.containsPoint(point)));
  }
  checkSearches(crowd, random);
});

test('root motion counts, also between the ticks of a far character', async () => {
  const random = seededRandom(2);
  const crowd = await gpu.crowd({ character: walker(), rootMotion: true });
  const ids = crowd.spawnMany(300, { position: scatter(random, 300) });
  crowd.play(ids.subarray(0, 150), 'run');
  crowd.play(ids.subarray(150), 'turnLeft');
  const start = crowd.position(ids[0]);
  for (let i = 0; i < 5; i++) {
    gpu.engine.advance(0.37);
    checkSearches(crowd, random);
  }
  expect([...findWithin(crowd, { center: start, radius: 1 })]).not.toContain(ids[0]);
});

test('characters that the GPU moves are found where the mirror has them, before and after a report', async () => {
  const random = seededRandom(3);
  const { engine, crowd, source, write, run } = await sourceScene(gpu.device);
  const ids = crowd.spawnMany(40, { position: scatter(random, 40) });
  source.add(ids);
  for (const id of ids) write(id, { position: [500 + random(), 0, 0], velocity: [1, 0, 0] });
  run(1);
  const there = { center: [500, 0, 0], radius: 2 };
  expect(findWithin(crowd, there)).toHaveLength(0);
  await engine.sync();
  expect(findWithin(crowd, there)).toEqual(ids);
  run(5);
  checkSearches(crowd, random);
});

test('attached characters count at their place in the world', async () => {
  const random = seededRandom(4);
  const [posts, sticks, tips] = await Promise.all(
    [signpost(), stick(), stick()].map((character) => gpu.crowd({ character })),
  );
  const parents = posts.spawnMany(150, { position: scatter(random, 150, [900, 0, 0], 30), scale: 1.5 });
  const held = sticks.spawnMany(150, { position: [0, 4, 0] });
  sticks.attach(held, posts, parents, 'hand');
  sticks.spawnMany(50, { position: scatter(random, 50, [900, 0, 0], 30) });
  tips.attach(tips.spawnMany(150), sticks, held, 'tip');
  for (const clip of ['raise', 'leave']) {
    posts.play(parents, clip);
    posts.seek(parents, 0.8);
    for (const crowd of [sticks, tips])
      expect(
        checkSearches(crowd, random, (id) => crowd.jointMatrix(id, 'grip').slice(12, 15)),
      ).toBeGreaterThan(50);
  }

  const screen = { ...viewOf(new THREE.PerspectiveCamera(), [900, 0, 200], [900, 0, 0]), ...WHOLE };
  expect(findWithin(tips, screen)).toHaveLength(150);
  posts.setVisible(parents[0], false);
  expect(findWithin(tips, screen)).toEqual(tips.ids().subarray(1));
});

const WHOLE = { from: [0, 0], to: [800, 600], size: [800, 600] };
const EYE = [5, 6, 10];
const TARGET = [0, 0, -8];

function threeView(camera) {
  const { viewProjection } = viewOf(camera, EYE, TARGET);
  const project = (point) => {
    const depth = -point.clone().applyMatrix4(camera.matrixWorldInverse).z;
    return depth >= camera.near && depth <= camera.far ? point.project(camera) : undefined;
  };
  return { viewProjection: new THREE.Matrix4().fromArray(viewProjection), project };
}

const VIEWS = {
  'three.js': () => threeView(new THREE.PerspectiveCamera(70, 4 / 3, 0.1, 35)),
  'three.js, orthographic': () => threeView(new THREE.OrthographicCamera(-30, 30, 20, -20, 0, 35)),
  'Babylon.js, left-handed': () => {
    const view = Matrix.LookAtLH(new Vector3(...EYE), new Vector3(...TARGET), Vector3.Up());
    const viewProjection = view.multiply(Matrix.PerspectiveFovLH(1.2, 4 / 3, 0.1, 500, true));
    const project = (point) =>
      Vector3.TransformCoordinates(new Vector3(...point), view).z > 0.1
        ? Vector3.TransformCoordinates(new Vector3(...point), viewProjection)
        : undefined;
    return { viewProjection, project };
  },
  'our renderer, with reversed and infinite depth': async () => {
    const renderer = await createRenderer(gpu.engine, createTarget(gpu.device), PLAIN);
    onTestFinished(() => renderer.destroy());
    const { project } = threeView(new THREE.PerspectiveCamera(70, 1, 0.05, 1e6));
    const camera = { position: EYE, target: TARGET, fov: THREE.MathUtils.degToRad(70) };
    return { viewProjection: renderer.viewProjection(camera), project };
  },
};

test.each(Object.keys(VIEWS))('a rectangle of the screen selects what is drawn in it: %s', async (name) => {
  const { viewProjection, project } = await VIEWS[name]();
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.spawnMany(2000, { position: scatter(seededRandom(5), 2000, [0, 0, 0], 120) });
  const between = (left, top, right, bottom) =>
    idsWhere(crowd, (point) => {
      const projected = project(point);
      const [x, y] = [(projected?.x + 1) * 400, (1 - projected?.y) * 300];
      return x >= left && x <= right && y >= top && y <= bottom;
    });
  const select = (from, to) => findWithin(crowd, { viewProjection, from, to, size: [800, 600] });
  const expected = between(150, 40, 500, 400);
  expect(expected.length).toBeGreaterThan(20);
  expect(select([150, 40], [500, 400])).toEqual(expected);
  expect(select({ x: 500, y: 40 }, { x: 150, y: 400 })).toEqual(expected);
  expect(select([-900, -900], [2000, 2000])).toEqual(between(0, 0, 800, 600));
  expect(select([400, 300], [400, 300])).toHaveLength(0);
  crowd.setVisible(expected[0], false);
  expect(select([150, 40], [500, 400])).toEqual(expected.subarray(1));
});

test('with a height, any part of the body counts', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.spawn();
  // 100 pixels a metre, with the feet in the middle of the picture.
  const view = viewOf(new THREE.OrthographicCamera(-4, 4, 3, -3), [0, 0, 10], [0, 0, 0]);
  const regionsAt = (y) => [
    { center: [0.1, y, 0], radius: 0.15 },
    { min: [-1, y - 0.1, -1], max: [1, y + 0.1, 1] },
    { ...view, from: [390, 290 - y * 100], to: [410, 310 - y * 100], size: [800, 600] },
  ];
  const counts = (y, options) => regionsAt(y).map((region) => findWithin(crowd, region, options).length);
  expect(counts(1)).toEqual([0, 0, 0]);
  for (const y of [0, 1, 1.85]) expect(counts(y, { height: 1.8 })).toEqual([1, 1, 1]);
  for (const y of [-0.2, 2]) expect(counts(y, { height: 1.8 })).toEqual([0, 0, 0]);
});

test('bad regions are refused by name', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  const sphere = { center: [0, 0, 0], radius: 1 };
  const screen = { viewProjection: new THREE.Matrix4(), ...WHOLE };
  expect(findWithin(crowd, sphere)).toHaveLength(0);
  for (const [region, message, options] of [
    [undefined, /the region must be \{ center, radius \}/],
    [{ ...sphere, center: [0, NaN, 0] }, /center\[1\] must be a finite number/],
    [{ centre: [0, 0, 0], radius: 1 }, /center must be 3 numbers/],
    [{ ...sphere, radius: -1 }, /radius must be a finite number of at least 0/],
    [{ min: [0, 0, 0], max: [1, -1, 1] }, /max must be at least min/],
    [{ ...screen, size: [0, 600] }, /size must be above 0/],
    [{ ...screen, viewProjection: new Float32Array(16) }, /a matrix that has an inverse/],
    [sphere, /unknown option "team"/, { team: 1 }],
    [sphere, /height must be/, { height: NaN }],
  ])
    expect(() => findWithin(crowd, region, options)).toThrow(message);
  expect(() => findWithin(sphere)).toThrow(/must be a crowd/);
  crowd.destroy();
  expect(() => findWithin(crowd, sphere)).toThrow(/destroyed/);
});
