import { addMaterialCurves, createEngine, createWardrobe } from 'phalanx-gpu';
import {
  characterColor,
  characterCurve,
  characterFromObject,
  characterVariant,
  createCrowdObject,
  rendererDevice,
} from 'phalanx-gpu/three';
import { float, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test, vi } from 'vitest';
import { testKtx2 } from '../adapter-support/ktx2-suite.js';
import { testLevels } from '../adapter-support/levels-suite.js';
import {
  BLACK,
  BLUE,
  expectColor,
  expectQuarters,
  GREEN,
  LEFT,
  picture,
  reader,
  RED,
  RIGHT,
  spawnPair,
  testShading,
  tile,
  WHITE,
} from '../adapter-support/shading-suite.js';
import { puppet } from '../render/studio.js';
import { poseModel } from './model.js';
import { encodeKtx2, paint } from '../support/ktx2.js';
import { copyCanvas } from './pixels.js';
import { nextFrame, startRenderer, useStage } from './stage.js';

const stage = useStage();

function frontView(sun = false) {
  const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0) });
  const camera = new THREE.OrthographicCamera(-2, 2, 2, -2, 0.1, 20).translateZ(10);
  if (sun) {
    const light = Object.assign(new THREE.DirectionalLight(0xffffff, 2.5), { castShadow: true });
    light.position.set(5, 0, 5);
    light.shadow.mapSize.set(1024, 1024);
    scene.add(light);
  }
  return { scene, camera };
}

async function open(character, { sun, ...options } = {}) {
  const { crowd, object } = await stage.show(character, options);
  const view = frontView(sun);
  view.scene.add(object);
  return { crowd, object, scene: view.scene, shoot: async () => reader(await stage.shoot(view)) };
}

testShading(open);
testLevels(open);
testKtx2(open);

const FLASH = { curve: 'flash', property: 'emissive', amount: [0, 0, 0.5] };

test('the original material of a converted object takes a wardrobe and curves, and still shows its own changes', async () => {
  const map = new THREE.CanvasTexture(
    await createImageBitmap(new Blob([(await picture([[WHITE], [[1, 1, 0]]])).bytes])),
  );
  Object.assign(map, { magFilter: THREE.NearestFilter });
  const material = new THREE.MeshBasicMaterial({ map });
  const model = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(), material), { name: 'tile' });
  const body = characterFromObject(new THREE.Group().add(model));
  const dressed = createWardrobe(body, {
    colors: {
      cloth: {
        parts: ['tile'],
        mask: await picture([
          [WHITE, BLACK],
          [BLACK, BLACK],
        ]),
      },
    },
  });
  const { crowd, object, scene, shoot } = await open(
    addMaterialCurves(dressed, [{ curve: 'pale', property: 'baseColor', amount: [0, -0.5, 0] }]),
  );
  expect(object.materials).toEqual([material]);
  const id = crowd.spawn({ position: [RIGHT, 0, 0] });
  crowd.outfit().setColor(id, 'cloth', GREEN);
  crowd.setCurve(id, 'pale', 1);
  scene.add(model.translateX(LEFT));
  let at = await shoot();
  expectQuarters(at, LEFT, [WHITE, WHITE, [1, 1, 0], [1, 1, 0]]);
  expectQuarters(at, RIGHT, [
    [0, 0.5, 0],
    [1, 0.5, 1],
    [1, 0.5, 0],
    [1, 0.5, 0],
  ]);

  material.color.setRGB(0.25, 1, 1);
  Object.assign(material, { map: null, needsUpdate: true });
  at = await shoot();
  expectColor(at(RIGHT, -0.25), [0.25, 0.5, 1]);

  const rougher = body.meshes.map((mesh) => ({ ...mesh, material: { ...mesh.material, roughness: 0.1 } }));
  expect((await open({ ...body, meshes: rougher })).object.materials[0].roughness).toBe(0.1);
});

test("a lit crowd matches three.js's own mesh with the values that the curves give", async () => {
  const values = { color: [0.7, 0.3, 0.2], emissive: [0.1, 0, 0.3] };
  const make = ({ color, emissive }) =>
    new THREE.MeshPhongMaterial({ color: new THREE.Color(...color), emissive: new THREE.Color(...emissive) });
  const model = new THREE.Mesh(
    new THREE.SphereGeometry(1),
    make({ color: [0.2, 0.3, 0.2], emissive: [0.1, 0, 0] }),
  );
  const character = addMaterialCurves(characterFromObject(new THREE.Group().add(model)), [
    { curve: 'hit', property: 'baseColor', amount: [1, 0, 0] },
    { curve: 'hit', property: 'emissive', amount: [0, 0, 0.6] },
  ]);
  const { crowd, object } = await stage.show(character, { castShadow: false });
  crowd.setCurve(crowd.spawn(), 'hit', 0.5);
  await stage.expectMatch('curves', frontView(true), {
    own: new THREE.Mesh(model.geometry, make(values)),
    object,
  });
});

test("a clip's tracks on a material play as they do in three.js's mixer", async () => {
  const [model, own] = [0, 1].map(() => {
    const values = {
      name: 'Paint',
      color: 0x8040c0,
      emissive: 0x200000,
      emissiveIntensity: 0.5,
      transparent: true,
    };
    return new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshStandardMaterial(values));
  });
  const clip = new THREE.AnimationClip('glow', 1, [
    new THREE.ColorKeyframeTrack('.material.color', [0, 1], [1, 0, 0, 0, 0.4, 0]),
    new THREE.ColorKeyframeTrack('.material.emissive', [0, 1], [0, 0, 0, 0, 0, 1]),
    new THREE.NumberKeyframeTrack('.material.opacity', [0, 1], [1, 0.2]),
  ]);
  const character = characterFromObject(model, [clip]);
  expect(character.warnings).toEqual([]);
  const { crowd, object } = await stage.show(character, { castShadow: false });
  const id = crowd.spawn();
  crowd.play(id, 'glow', { time: 0.5 });
  expect(crowd.curve(id, 'Paint.opacity')).toBeCloseTo(0.6);
  await stage.expectMatch('material tracks', frontView(true), { own: poseModel(own, clip, 0.5), object });
});

test('one classic material draws parts with different colours', async () => {
  const body = puppet(tile(), tile({}, { name: 'hat', centre: [0, 1.2, 0] }));
  const character = createWardrobe(body, {
    colors: { cloth: { parts: ['tile'] }, felt: { parts: ['hat'] } },
  });
  const { crowd, shoot } = await open(character, { material: new THREE.MeshBasicMaterial() });
  const id = crowd.spawn();
  crowd.outfit().setColor(id, 'cloth', RED);
  crowd.outfit().setColor(id, 'felt', BLUE);
  const at = await shoot();
  expectColor(at(0), RED);
  expectColor(at(0, 1.2), BLUE);
});

test('one material reads curves, colours and variants by name, in crowds that number them differently', async () => {
  const textures = { first: await picture([[BLACK]]), second: await picture([[BLACK]]) };
  const dress = (curves, colors) =>
    createWardrobe(puppet(tile({ curves }), tile({}, { name: 'hat', centre: [0, 1.2, 0] })), {
      colors,
      variants: { face: { parts: ['tile'], textures } },
    });
  const hat = { parts: ['hat'] };
  const material = new THREE.MeshBasicNodeMaterial();
  material.colorNode = vec3(
    characterCurve('flash'),
    characterColor('felt').g,
    float(characterVariant('face')).mul(0.25),
  );
  const unused = (curve) => ({ curve, property: 'uvScale', amount: [0, 0] });
  const first = await open(dress([unused('flash')], { felt: hat }), { material });
  const second = await open(dress([unused('other'), unused('flash')], { other: hat, felt: hat }), {
    material,
  });
  const third = await open(puppet(tile()), { material });
  first.scene.add(
    second.object,
    third.object,
    new THREE.Mesh(new THREE.PlaneGeometry(), material).translateY(-1.2),
  );
  [first, second].forEach(({ crowd }, index) => {
    const id = crowd.spawn({ position: [[LEFT, RIGHT][index], 0, 0] });
    crowd.setCurve(id, 'flash', [0.25, 0.75][index]);
    crowd.outfit().setColor(id, 'felt', [0, 0.5, 0]);
    crowd.outfit().setVariant(id, 'face', Object.keys(textures)[index]);
  });
  third.crowd.spawn();
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  await first.shoot();
  const at = await first.shoot();
  expect(warn.mock.calls.filter(([message]) => message.includes('has no "flash"'))).toHaveLength(1);
  warn.mockRestore();
  expectColor(at(LEFT), [0.25, 0.5, 0]);
  expectColor(at(RIGHT), [0.75, 0.5, 0.25]);
  expectColor(at(0), GREEN);
  expectColor(at(0, -1.2), GREEN);
  expect(() => characterCurve(3)).toThrow('characterCurve: the name must be some text, not 3.');
});

test('variants and KTX2 textures are drawn again after a device loss', async () => {
  const first = await startRenderer({});
  const engine = await createEngine({ device: await rendererDevice(first) });
  const baseColorTexture = await encodeKtx2(
    paint(8, 8, () => [0, 255, 0, 255]),
    'UASTC',
  );
  const hat = tile({ baseColorTexture }, { name: 'hat', centre: [0, 1.2, 0] });
  const textures = { red: await picture([[RED]]), blue: await picture([[BLUE]]) };
  const character = createWardrobe(puppet(tile({ curves: [FLASH] }), hat), {
    variants: { face: { parts: ['tile'], textures } },
  });
  const crowd = await engine.createCrowd({ character });
  crowd.outfit().setVariant(spawnPair(crowd)[1], 'face', 'blue');
  const object = await createCrowdObject(crowd, { lod: false });
  const { scene, camera } = frontView();
  first.render(scene.add(object), camera);
  engine.device.destroy();
  await vi.waitUntil(() => engine.isDeviceLost);
  const second = await startRenderer({});
  await engine.recover(await rendererDevice(second));
  await nextFrame();
  second.render(scene, camera);
  const at = reader(copyCanvas(second.domElement));
  expectColor(at(LEFT), RED);
  expectColor(at(RIGHT), BLUE);
  expectColor(at(RIGHT, 1.2), GREEN);
  object.dispose();
  engine.destroy();
  await first.dispose();
  await second.dispose();
});
