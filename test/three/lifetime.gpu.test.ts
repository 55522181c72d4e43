import { createEngine } from 'phalanx-gpu';
import { characterFromObject, characterSlot, createCrowdObject, rendererDevice } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { expect, test, vi } from 'vitest';
import { countGpuCalls, identicalLevels, RECEDING } from '../adapter-support/many-kinds.js';
import { columnModel, poseModel } from './model.js';
import { changedPixels, copyCanvas } from './pixels.js';
import { litScene, nextFrame, startRenderer, useStage } from './stage.js';

const stage = useStage();
const material = new THREE.MeshNormalNodeMaterial();
const { camera } = litScene();

function picture(renderer, scene) {
  renderer.render(scene, camera);
  return copyCanvas(renderer.domElement);
}

test('a disposed renderer leaves the crowd and its object fit for another', async () => {
  const { object, crowd, ids } = await stage.columns([[0, 0, 0]], { material });
  const scene = new THREE.Scene().add(object);
  const first = await startRenderer({ device: stage.device });
  await first.compileAsync(scene, camera);
  const before = picture(first, scene);
  const vertices = await crowd.readVertices(ids[0]);
  await first.dispose();
  expect(changedPixels(before, await stage.shoot({ scene, camera }))).toBe(0);
  expect(changedPixels(before, await stage.shoot({ scene: new THREE.Scene(), camera }))).toBeGreaterThan(
    1000,
  );
  expect(await crowd.readVertices(ids[0])).toEqual(vertices);
});

test('a disposed object hands posing back, and leaves the given material alone', async () => {
  const { object, crowd } = await stage.columns([[500, 0, 0]], { material });
  const scene = new THREE.Scene().add(object);
  const disposed = vi.fn();
  material.addEventListener('dispose', disposed);
  await stage.shoot({ scene, camera });
  expect((await crowd.readCounts()).posed).toBe(0);
  object.dispose();
  object.dispose();
  stage.engine.update(0);
  expect((await crowd.readCounts()).posed).toBe(1);
  expect([scene.children, disposed.mock.calls, material.positionNode]).toEqual([[], [], null]);
});

test('an empty crowd, a collapsed object and a destroyed crowd draw nothing', async () => {
  const { object, crowd, spawn } = await stage.columns([], { material });
  const scene = new THREE.Scene().add(object);
  const empty = await stage.shoot({ scene: new THREE.Scene(), camera });
  const covered = async () => changedPixels(empty, await stage.shoot({ scene, camera }));
  expect(await covered()).toBe(0);
  spawn([0, 0, 0]);
  object.scale.setScalar(0);
  expect(await covered()).toBe(0);
  object.scale.setScalar(1);
  expect(await covered()).toBeGreaterThan(1000);
  crowd.despawn(crowd.ids());
  expect(await covered()).toBe(0);
  spawn([0, 0, 0]);
  expect(await covered()).toBeGreaterThan(1000);
  crowd.destroy();
  expect(await covered()).toBe(0);
  await expect(createCrowdObject(crowd)).rejects.toMatchObject({ code: 'invalid-state' });
});

test('each mesh level draws its own list', async () => {
  const { root, clip } = columnModel();
  const character = characterFromObject(root, [clip]);
  const shoot = async (lod) => {
    const { crowd, object } = await stage.show(character, { material, lod });
    for (const position of RECEDING) crowd.spawn({ position });
    const image = await stage.shoot({ scene: new THREE.Scene().add(object), camera });
    return { image, byLevel: (await crowd.readCounts()).drawnByView[0] };
  };
  const [single, several] = [await shoot(false), await shoot(identicalLevels(character))];
  expect(
    [several.byLevel.slice(0, 4), several.byLevel.slice(4)].map(
      (counts) => counts.filter(Boolean).length > 1,
    ),
  ).toEqual([true, true]);
  expect(changedPixels(single.image, several.image)).toBe(0);
});

test('more crowds take no more submissions, and an emptied crowd takes no draw', async () => {
  const scene = new THREE.Scene();
  const add = async () => {
    const columns = await stage.columns([[0, 0, 0]], { material });
    scene.add(columns.object);
    return columns;
  };
  const count = async () => {
    await stage.shoot({ scene, camera });
    return countGpuCalls(() => stage.shoot({ scene, camera }));
  };
  await add();
  const one = await count();
  const others = [await add(), await add()];
  expect(await count()).toEqual({ submits: one.submits, draws: 3 * one.draws });
  for (const { crowd, ids } of others) crowd.despawn(ids);
  expect(await count()).toEqual(one);
  expect(others[0].object.children[0].children.some((mesh) => mesh.visible)).toBe(false);
});

test('characterSlot is crowd.slot, and 0 on a mesh of no crowd', async () => {
  const bySlot = new THREE.MeshBasicNodeMaterial({ colorNode: characterSlot });
  const { object, crowd, ids } = await stage.columns(
    [
      [500, 0, 0],
      [0, 0, 0],
    ],
    { material: bySlot },
  );
  expect(crowd.slot(ids[1])).toBe(1);
  const whitePixels = async (shown) => {
    const { data } = await stage.shoot({ scene: new THREE.Scene().add(shown), camera });
    return data.filter((value, at) => at % 4 === 0 && value === 255).length;
  };
  expect(await whitePixels(object)).toBeGreaterThan(1000);
  expect(await whitePixels(new THREE.Mesh(new THREE.BoxGeometry(), bySlot))).toBe(0);
});

test('drawing resumes after a device loss, and another device is refused until then', async () => {
  const first = await startRenderer({});
  const engine = await createEngine({ device: await rendererDevice(first) });
  const { root, clip } = columnModel();
  const crowd = await engine.createCrowd({ character: characterFromObject(root, [clip]) });
  crowd.play(crowd.spawn(), 'bend', { time: 0.5 });
  const object = await createCrowdObject(crowd, { material });
  const scene = new THREE.Scene().add(object);
  const before = picture(first, scene);
  const stranger = await startRenderer({ device: stage.device });
  expect(() => stranger.render(scene, camera)).toThrow(/another GPU device/);

  engine.device.destroy();
  await vi.waitUntil(() => engine.isDeviceLost);
  engine.update(1);
  expect(changedPixels(before, picture(stage.renderer, scene))).toBeGreaterThan(1000);
  await engine.recover(await rendererDevice(stage.renderer));
  await nextFrame();
  expect(changedPixels(before, picture(stage.renderer, scene))).toBe(0);

  engine.destroy();
  expect(changedPixels(before, picture(stage.renderer, scene))).toBeGreaterThan(1000);
  object.dispose();
  await Promise.all([first.dispose(), stranger.dispose()]);
});

test('the WebGL fallback and bad options are refused', async () => {
  const fallback = new THREE.WebGPURenderer({ forceWebGL: true });
  await expect(rendererDevice(fallback)).rejects.toMatchObject({ code: 'unsupported', message: /WebGL/ });
  await fallback.dispose();
  await expect(rendererDevice({})).rejects.toMatchObject({ code: 'invalid-argument' });
  const crowd = await stage.crowd({ character: characterFromObject(columnModel().root) });
  for (const options of [
    { materials: material },
    { material: 'red' },
    { material: () => undefined },
    { castShadow: 1 },
  ]) {
    await expect(createCrowdObject(crowd, options)).rejects.toMatchObject({ code: 'invalid-argument' });
  }
  await expect(createCrowdObject(undefined)).rejects.toMatchObject({ code: 'invalid-argument' });
});

test('a release that lacks a private method is refused, by the name of both', async () => {
  const backend = Object.create(stage.renderer.backend, { destroyAttribute: { value: undefined } });
  await expect(rendererDevice({ isRenderer: true, init() {}, backend })).rejects.toMatchObject({
    code: 'unsupported',
    message: expect.stringContaining(`r${THREE.REVISION} lacks renderer.backend.destroyAttribute`),
  });
});

test.runIf(import.meta.env.PHALANX_HOST_FOLDER)('test:hosts gets the release that it installed', () => {
  expect(import.meta.env.PHALANX_HOST_FOLDER).toContain(`three@0.${THREE.REVISION}.`);
});

test.each([false, true])('an object follows a joint (afterModifiers: %s)', async (afterModifiers) => {
  const { object, crowd, ids } = await stage.columns([[1, 0, 2]], { material });
  const scene = new THREE.Scene().add(object.translateY(3));
  const follower = object.follow(ids[0], 'top', { afterModifiers });
  for (let frame = 0; frame < 2; frame++) {
    await stage.shoot({ scene, camera });
    await crowd.readJoints(ids);
  }
  crowd.setTransform(ids, { position: [4, 0, 2], scale: 2 });
  scene.updateMatrixWorld();

  const { root, clip, bones } = columnModel();
  root.position.set(4, 3, 2);
  root.scale.setScalar(2);
  poseModel(root, clip, 0.5);
  bones[2].matrixWorld.elements.forEach((value, i) =>
    expect(follower.matrixWorld.elements[i]).toBeCloseTo(value, 2),
  );
  expect(() => object.follow(ids[0], 'tip')).toThrow(/^follow: no joint "tip"/);
  crowd.despawn(ids);
  scene.updateMatrixWorld();
  expect(follower.visible).toBe(false);
});
