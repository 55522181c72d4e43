import { pickAmong } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { lookAt, signpost, stick, viewOf } from './fixtures.js';

const gpu = useEngine();

test("property: a ray picks what three.js's raycaster finds on the same vertices", async () => {
  const random = seededRandom(11);
  const character = signpost();
  const crowd = await gpu.crowd({ character });
  const ids = Array.from({ length: 40 }, () => crowd.spawn({ position: [random() * 6, 0, random() * 6] }));
  for (const id of ids) crowd.play(id, 'raise', { time: random() });
  gpu.engine.update(0);

  const meshes = [];
  for (const id of ids) {
    let vertices = await crowd.readVertices(id);
    for (const { name, positions, indices } of character.meshes) {
      const geometry = new THREE.BufferGeometry().setIndex([...indices]);
      geometry.setAttribute('position', new THREE.BufferAttribute(vertices.subarray(0, positions.length), 3));
      meshes.push(Object.assign(new THREE.Mesh(geometry), { userData: { id, part: name } }));
      vertices = vertices.subarray(positions.length);
    }
  }
  let hits = 0;
  for (let round = 0; round < 20; round++) {
    const origin = new THREE.Vector3(-5, random() * 4, random() * 6);
    const direction = new THREE.Vector3(3, random() * 3, random() * 6).sub(origin);
    const [expected] = new THREE.Raycaster(origin, direction.clone().normalize()).intersectObjects(meshes);
    const hit = await crowd.pick({ origin: origin.toArray(), direction: direction.toArray() });
    expect(hit).toEqual(
      expected && {
        ...expected.object.userData,
        distance: expect.closeTo(expected.distance, 4),
        point: near(expected.point.toArray()),
      },
    );
    if (hit) hits++;
  }
  expect(hits).toBeGreaterThan(5);
  expect(hits).toBeLessThan(20);
});

test('a pixel picks past hidden parts and hidden characters, and finds props', async () => {
  const posts = await gpu.crowd({ character: signpost() });
  const [front, middle, back] = [-5, -8, -11].map((z) => posts.spawn({ position: [0, 0, z] }));
  const centre = { ...lookAt([0, 1, 0], [0, 1, -1]), pixel: [50, 50], size: [100, 100] };
  gpu.engine.update(0);
  expect(await posts.pick(centre)).toMatchObject({ id: front, part: 'post', distance: expect.closeTo(4.9) });
  posts.setPartVisible(front, 'post', false);
  posts.setVisible(middle, false);
  expect((await posts.pick(centre)).id).toBe(back);

  const sticks = await gpu.crowd({ character: stick() });
  const held = sticks.spawn();
  sticks.attach(held, posts, back, 'hand');
  expect((await sticks.pick({ origin: [1, 2.25, 0], direction: [0, 0, -1] })).id).toBe(held);
  await expect(posts.pick({ origin: [0, 0, 0], direction: [0, 0, 0] })).rejects.toThrow(/direction/);
});

test('an orthographic pixel picks the nearer character, whichever way depth runs', async () => {
  const posts = await gpu.crowd({ character: signpost() });
  const [, nearer] = posts.spawnMany(2, { position: [0, -1, -5, 0, -1, 5] });
  const forward = viewOf(
    new THREE.OrthographicCamera(-50, 50, 50, -50, 1, 100),
    [0, 0, 50],
    [0, 0, 0],
  ).viewProjection;
  const reversed = forward.map((value, at) => (at % 4 === 2 ? forward[at + 1] - value : value));
  for (const viewProjection of [forward, reversed]) {
    const hit = await posts.pick({ viewProjection, pixel: [500.2, 500], size: [1000, 1000] });
    expect(hit.id).toBe(nearer);
  }
});

test('pickAmong picks the nearest of the crowds that are listed', async () => {
  const [posts, sticks, empty] = await Promise.all(
    [signpost(), stick(3), stick()].map((character) => gpu.crowd({ character })),
  );
  const post = posts.spawn({ position: [0, 0, -8] });
  const [inFront, behind] = [-5, -11].map((z) => sticks.spawn({ position: [0, 0, z] }));
  const ray = { origin: [0, 1, 0], direction: [0, 0, -1] };
  const picked = async (crowds = [posts, sticks, empty]) => {
    const hit = await pickAmong(crowds, ray);
    return hit && [[posts, sticks].indexOf(hit.crowd), hit.id, hit.distance];
  };
  expect(await picked()).toEqual([1, inFront, expect.closeTo(4.975)]);
  expect(await picked([posts, empty])).toEqual([0, post, expect.closeTo(7.9)]);
  expect(await picked([])).toBeUndefined();

  sticks.setVisible(inFront, false);
  const waiting = picked();
  posts.destroy();
  expect(await waiting).toEqual([1, behind, expect.closeTo(10.975)]);
  await expect(picked([posts])).rejects.toThrow(/pickAmong: crowds/);
});
