import { boneOverride, createCharacter, createSkeleton, twoBoneIk } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { failure, near } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints } from '../support/random-rig.js';
import { drawnRecords, drawnSlots, lookAt, recordPosition, signpost, stick } from './fixtures.js';

const gpu = useEngine({ pageBytes: 8192 });
const FORWARD = lookAt([0, 1, 0], [0, 1, -1]);

async function postWithStick({
  position = [0, 0, 0],
  rigScale = 1,
  length = 0.5,
  joint = 'hand',
  options,
} = {}) {
  // The props come first, so that the engine has to put their carriers before them.
  const sticks = await gpu.crowd({ character: stick(length) });
  const posts = await gpu.crowd({ character: signpost({ rigScale }) });
  const [held, post] = [sticks.spawn(), posts.spawn({ position })];
  sticks.attach(held, posts, post, joint, options);
  return { sticks, posts, held, post };
}

test.each([
  ['without views', undefined],
  ['culled', [lookAt([0, 0, 900], [0, 0, 901])]],
])('props follow their joints as children of three.js bones do, across pages, %s', async (_, views) => {
  const { character, joints, clips } = randomRig();
  const props = await gpu.crowd({ character: stick() });
  const carriers = await gpu.crowd({ character });
  const offset = { position: [0.1, 0.2, 0.3], rotation: [0.6, 0, 0, 0.8], scale: 2 };
  const carrierIds = Array.from({ length: 60 }, (_, i) =>
    carriers.spawn({ position: [i, 0, 0], scale: 1.5 }),
  );
  carrierIds.forEach((id, i) => carriers.play(id, 'clip0', { time: i / 100 }));
  const ids = props.spawnMany(60, offset);
  props.attach(ids.toReversed(), carriers, carrierIds, 'joint7');
  gpu.engine.update(0.1, { views });

  const own = new THREE.Matrix4().compose(
    new THREE.Vector3(...offset.position),
    new THREE.Quaternion(...offset.rotation),
    new THREE.Vector3(2, 2, 2),
  );
  const matrices = await props.readJoints(ids.toReversed(), { joints: ['grip'] });
  for (let i = 0; i < 60; i++) {
    const bones = threeJoints(joints, [{ clip: clips[0], time: 0.1 + i / 100 }], (root) =>
      root.translateX(i).scale.setScalar(1.5),
    );
    const expected = new THREE.Matrix4().fromArray(bones, 7 * 16).multiply(own).elements;
    expect(maxDifference(matrices.subarray(i * 16, i * 16 + 16), expected)).toBeLessThan(5e-3);
    expect(maxDifference(props.jointMatrix(ids[59 - i], 'grip'), expected)).toBeLessThan(1e-4);
  }
});

test('a prop follows the joint after modifiers, and jointMatrix gives it before them', async () => {
  const posts = await gpu.crowd({
    character: signpost(),
    modifiers: [twoBoneIk({ name: 'reach', tip: 'hand' })],
  });
  const sticks = await gpu.crowd({ character: stick() });
  const [post, held] = [posts.spawn(), sticks.spawn()];
  sticks.attach(held, posts, post, 'hand');
  posts.modifier('reach').setTarget(post, [1.5, 1, 0.5]);
  gpu.engine.update(0);
  expect(recordPosition((await drawnRecords(sticks)).get(0))).toEqual(near([1.5, 1, 0.5], 3));
  expect(posts.jointMatrix(post, 'hand').slice(12, 15)).toEqual(near([1, 2, 0]));
});

test('a prop on a prop follows both, and all go when the carrier is despawned', async () => {
  const { sticks, posts, held, post } = await postWithStick();
  const flags = await gpu.crowd({ character: stick() });
  const flag = flags.spawn();
  flags.attach(flag, sticks, held, 'tip');
  posts.play(post, 'raise', { loop: 'none' });
  gpu.engine.update(1);
  expect(jointPosition(await flags.readJoints(flag), 1)).toEqual(near([-1, 3, 0], 3));
  expect(posts.attached(post).map(({ crowd, id }) => [crowd === sticks, id])).toEqual([[true, held]]);
  posts.despawn(post);
  expect([sticks.count, flags.count]).toEqual([0, 0]);
});

test.each([
  [false, 50],
  [true, 0.5],
])('on a 100x rig, with keepScale %s, a half-metre prop is %f m long', async (keepScale, length) => {
  const { sticks, held } = await postWithStick({ rigScale: 100, options: { keepScale } });
  expect(jointPosition(await sticks.readJoints(held), 1)).toEqual(near([1, 2 + length, 0], 3));
});

test('a long prop that reaches into view keeps itself and its carrier posed', async () => {
  const { sticks, posts, held, post } = await postWithStick({ position: [0, -40, -10], length: 40 });
  gpu.engine.update(0, { views: [FORWARD] });
  expect([await drawnSlots(posts), await drawnSlots(sticks)]).toEqual([[0], [0]]);
  posts.setTransform(post, { position: [0, -200, -10] });
  gpu.engine.update(0, { views: [FORWARD] });
  expect([await drawnSlots(posts), await drawnSlots(sticks)]).toEqual([[], []]);
  sticks.setTransform(held, { position: [0, 170, 0] });
  gpu.engine.update(0, { views: [FORWARD] });
  expect(await drawnSlots(sticks)).toEqual([0]);
});

test('animation LOD never freezes a socket that carries something', async () => {
  const { sticks, posts, post } = await postWithStick({ position: [0, 0, -50], joint: 'socket' });
  posts.play(post, 'point', { loop: 'none' });
  gpu.engine.update(1, { views: [FORWARD] });
  expect([...(await drawnRecords(sticks)).get(0).subarray(0, 3)]).toEqual(near([0, -1, 0], 3));
});

test('a prop can be hidden alone, and is hidden with its carrier', async () => {
  const { sticks, posts, held, post } = await postWithStick();
  const drawn = async () => {
    gpu.engine.update(0);
    return [(await drawnSlots(posts)).length, (await drawnSlots(sticks)).length];
  };
  sticks.setVisible(held, false);
  expect(await drawn()).toEqual([1, 0]);
  sticks.setVisible(held, true);
  expect(await drawn()).toEqual([1, 1]);
  posts.setVisible(post, false);
  expect(await drawn()).toEqual([0, 0]);
  expect(jointPosition(await sticks.readJoints(held), 0)).toEqual(near([1, 2, 0]));
});

test('a detached prop stays where it was, and outlives its carrier', async () => {
  const { sticks, posts, held, post } = await postWithStick({ position: [5, 0, 0] });
  posts.play(post, 'raise');
  gpu.engine.update(0.3);
  const before = await sticks.readJoints(held);
  sticks.detach(held);
  posts.despawn(post);
  posts.destroy();
  gpu.engine.update(0.3);
  expect(maxDifference(await sticks.readJoints(held), before)).toBeLessThan(1e-3);
});

test('impossible attachments are refused by name', async () => {
  const { sticks, posts, held, post } = await postWithStick();
  expect(() => sticks.attach(held, posts, post, 'hnd')).toThrow(
    expect.objectContaining(failure('unknown-name', /Did you mean "hand"/)),
  );
  expect(() => posts.attach(post, sticks, held, 'tip')).toThrow(/cannot carry each other/);
  expect(() => posts.attach(posts.spawn(), posts, post, 'hand')).toThrow(/second crowd/);
  expect(() => sticks.attach(held, posts, [post, post], 'hand')).toThrow(/one id, or 1/);
  expect(jointPosition(await sticks.readJoints(held), 0)).toEqual(near([1, 2, 0]));
});

test('a prop that the game moves drives its bone, until it is detached', async () => {
  const posts = await gpu.crowd({
    character: signpost(),
    modifiers: [boneOverride({ name: 'held', joint: 'hand' })],
  });
  const sticks = await gpu.crowd({ character: stick() });
  const [post, held] = [posts.spawn({ position: [1, 0, 1] }), sticks.spawn()];
  sticks.drive(held, posts, post, 'held');
  sticks.setTransform(held, { position: [2, 1, 0.5], rotation: [0.6, 0, 0, 0.8] });
  gpu.engine.update(0);
  const grip = await sticks.readJoints(held, { joints: ['grip'] });
  expect(maxDifference(await posts.readJoints(post, { joints: ['hand'] }), grip)).toBeLessThan(1e-4);
  sticks.detach(held);
  gpu.engine.update(0);
  expect(jointPosition(await posts.readJoints(post), 2)).toEqual(near([2, 2, 1]));
});

test('a prop can be detached from a joint that is scaled to nothing', async () => {
  const skeleton = createSkeleton({ joints: [{ name: 'gone', translation: [1, 2, 3], scale: [0, 0, 0] }] });
  const carriers = await gpu.crowd({ character: createCharacter({ skeleton }) });
  const sticks = await gpu.crowd({ character: stick() });
  const [carrier, held] = [carriers.spawn(), sticks.spawn()];
  sticks.attach(held, carriers, carrier, 'gone');
  sticks.detach(held);
  expect(carriers.attached(carrier)).toEqual([]);
  expect([...sticks.position(held)]).toEqual(near([1, 2, 3]));
});
