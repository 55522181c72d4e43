import { createMesh, loadCharacter } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { characterFromObject, characterUserData, isPartHidden } from 'phalanx-gpu/three';
import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { traa } from 'three/addons/tsl/display/TRAANode.js';
import { color, mrt, normalLocal, output, pass, positionLocal, reflector, vec4, velocity } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, test, vi } from 'vitest';
import {
  SKINNINGS,
  turningSquares,
  watchVertexBytes,
  weightedSquares,
} from '../adapter-support/influences.js';
import { puppet, square } from '../render/studio.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { columnModel, poseModel } from './model.js';
import { changedPixels, compareOwnPixels, SIZE } from './pixels.js';
import { litScene, nextFrame, useStage } from './stage.js';

// Room for 8 characters of the column model in a palette page.
const stage = useStage({ pageBytes: 4400 });
const ORIGIN = [[0, 0, 0]];
const sun = litScene();
const lambert = () => new THREE.MeshLambertNodeMaterial({ color: 0xffffff });
const plain = (material = lambert()) => ({ model: { materials: [material, material] } });

async function countPoses(view) {
  const poses = vi.spyOn(stage.engine, 'pose');
  await stage.shoot(view, 0);
  const count = poses.mock.calls.length;
  poses.mockRestore();
  return count;
}

test('one material draws meshes of one, two and four influences, and their shadows read no normal or uv', async () => {
  const vertexBytes = watchVertexBytes(stage.device, 'createRenderPipeline');
  const material = new THREE.MeshLambertMaterial({ side: THREE.DoubleSide });
  const show = async (isBaked) => {
    const { crowd, object } = await stage.show(weightedSquares(isBaked), { material });
    crowd.play(crowd.spawn(), 'move');
    return object;
  };
  await stage.expectMatch('influences', sun, { object: await show(false), own: await show(true) });
  // r186 runs every material's colour in its shadows, so the adapter cannot tell that they need no normal.
  expect(vertexBytes(/Shadow/)).toEqual(THREE.REVISION > 186 ? [20, 24, 28] : [28, 32, 36]);
});

test.each(SKINNINGS)('with skinning %o, vertices go where the closed form says', async (skinning) => {
  const material = new THREE.MeshLambertMaterial({ side: THREE.DoubleSide });
  const show = async (baked, options) => {
    const { crowd, object } = await stage.show(turningSquares(baked), { material, ...options });
    crowd.play(crowd.spawn(), 'move');
    return object;
  };
  await stage.expectMatch('skinning', sun, {
    object: await show(undefined, { skinning }),
    own: await show(skinning),
  });
});

describe("against three.js's own SkinnedMesh", () => {
  test('classic materials, groups, a morph, a rigid part and a shadow', async () => {
    await stage.expectMatch('column', sun, await stage.columns(ORIGIN));
  });

  test('a crowd that grows over several palette pages', async () => {
    const columns = await stage.columns(ORIGIN, plain());
    await stage.expectMatch('one', sun, columns);
    for (let i = 0; i < 20; i++) columns.spawn([(i % 5) * 1.3 - 3, 0, -1 - Math.floor(i / 5) * 1.2]);
    await stage.expectMatch('pages', sun, columns, 8000);
    expect(columns.crowd.drawing.pages.length).toBeGreaterThan(2);
  });

  test('frozen characters among others, over several pages, some frozen out of view', async () => {
    const places = Array.from({ length: 20 }, (_, i) => [(i % 5) * 1.3 - 3, 0, -Math.floor(i / 5) * 1.2]);
    const columns = await stage.columns(places, plain());
    const { crowd, ids, object } = columns;
    crowd.freeze(ids.filter((_, i) => i % 4 > 0));
    await stage.engine.sync();
    await stage.shoot({ scene: new THREE.Scene().add(object), camera: sun.camera.clone().rotateY(0.9) });
    crowd.unfreeze([ids[1], ids[6]]);
    await stage.expectMatch('frozen', sun, columns, 8000);
    await stage.expectMatch('kept', sun, columns, 8000);
  });

  test("the object's own transform, mirrored too, and a second crowd under another", async () => {
    const [first, second] = [
      await stage.columns([[40, 0, 0]], plain()),
      await stage.columns(ORIGIN, plain()),
    ];
    for (const each of [first.object, first.own]) {
      each.scale.set(-0.5, 1.2, 1);
      each.position.set(21, 0, 0);
    }
    const join = (key) => new THREE.Group().add(first[key], second[key]);
    await stage.expectMatch('transform', sun, { own: join('own'), object: join('object') }, 4000);
  });

  test("a node material's own position and colour nodes, fog, and a later change", async () => {
    const material = lambert();
    material.positionNode = positionLocal.add(normalLocal.normalize().mul(positionLocal.y.mul(0.08)));
    material.colorNode = color(0xff40c0);
    material.emissive.set(0x000040);
    const view = litScene();
    view.scene.fog = new THREE.Fog(0xffffff, 2, 9);
    const columns = await stage.columns(ORIGIN, { model: { materials: [material, lambert()] } });
    // r186 casts the shadows of all of a mesh's groups with the first one's position node, so each gets a mesh.
    const body = columns.own.getObjectByName('body');
    body.parent.add(Object.assign(body.clone(), { material: [undefined, body.material.pop()] }));
    await stage.expectMatch('nodes', view, columns);
    material.emissive.set(0x00a000);
    await stage.expectMatch('nodes changed', view, columns);
  });

  test.each([
    ['spot', () => new THREE.SpotLight(0xffffff, 80)],
    ['point', () => new THREE.PointLight(0xffffff, 80, 20)],
  ])('the shadow of a %s light, in one pose', async (name, makeLight) => {
    const view = litScene(makeLight());
    const columns = await stage.columns(ORIGIN, plain());
    await stage.expectMatch(name, view, columns);
    view.scene.add(columns.object);
    view.light.position.x++;
    expect(await countPoses(view)).toBe(1);
  });

  test('cascaded shadows, in one pose while the camera moves', async () => {
    const view = litScene();
    view.light.shadow.shadowNode = new CSMShadowNode(view.light, { cascades: 2, maxFar: 12 });
    const columns = await stage.columns([...ORIGIN, [300, 0, 0]], plain());
    await stage.expectMatch('cascades', view, columns);
    view.scene.add(columns.object);
    view.camera.position.x++;
    expect(await countPoses(view)).toBe(1);
    expect((await columns.crowd.readCounts()).posed).toBe(1);
  });

  test.each([1, -1])('a cut-out texture, and a normal map on tangents of hand %d', async (hand) => {
    const texture = (width, ...bytes) =>
      Object.assign(new THREE.DataTexture(Uint8Array.from(bytes), width, 1), { needsUpdate: true });
    const material = new THREE.MeshLambertMaterial({
      map: texture(2, 255, 0, 0, 0, 255, 200, 0, 255),
      normalMap: texture(1, 128, 220, 220, 255),
      alphaTest: 0.5,
      side: THREE.DoubleSide,
    });
    const own = new THREE.Mesh(new THREE.PlaneGeometry(2, 1.5).translate(0, 0.9, 0), material);
    own.geometry.computeTangents();
    own.geometry.attributes.tangent.array.forEach(
      (value, at, all) => (all[at] = at % 4 === 3 ? value * hand : value),
    );
    Object.assign(own, { castShadow: true, receiveShadow: true });
    const { crowd, object } = await stage.show(characterFromObject(own));
    crowd.spawn();
    await stage.expectMatch(`textures ${hand}`, sun, { own, object });
  });

  test('temporal antialiasing, in one pose', async () => {
    const { scene, camera } = litScene();
    const scenePass = pass(scene, camera).setMRT(mrt({ output, velocity }));
    const inputs = ['output', 'depth', 'velocity'].map((name) => scenePass.getTextureNode(name));
    const pipeline = new THREE.RenderPipeline(stage.renderer, traa(...inputs, camera));
    const view = { draw: () => pipeline.render() };
    const { crowd, object } = await stage.columns(ORIGIN, plain());
    const empty = await stage.shoot(view);
    scene.add(object);
    for (let frame = 0; frame < 3; frame++) await stage.shoot(view, 0.05);
    expect(changedPixels(empty, await stage.shoot(view, 0.05))).toBeGreaterThan(3000);
    expect(await countPoses(view)).toBe(1);
    expect(crowd.drawing.pages[0].previousPalette).toBeDefined();
  });

  test('motion vectors', async () => {
    const { crowd, object, own, ids } = await stage.columns(ORIGIN, plain());
    const target = new THREE.RenderTarget(SIZE, SIZE, { count: 2 });
    ['output', 'velocity'].forEach((name, index) => (target.textures[index].name = name));
    const picture = async (added, move) => {
      const scene = new THREE.Scene().add(added);
      stage.renderer.setMRT(mrt({ output, velocity: vec4(velocity.mul(4).add(0.5), 0, 1) }));
      stage.renderer.setRenderTarget(target);
      for (const step of [0, 1, 2]) {
        move(step);
        await stage.shoot({ scene, camera: sun.camera });
      }
      stage.renderer.setMRT(null).setRenderTarget(null);
      const bytes = await stage.renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE, 1);
      return new ImageData(new Uint8ClampedArray(bytes.buffer), SIZE, SIZE);
    };
    const { clip } = columnModel();
    // three.js gives its own morphs no motion, so both keep theirs still.
    crowd.setMorph(ids, 'bulge', 0);
    clip.tracks.pop();
    own.getObjectByName('body').morphTargetInfluences[0] = 0;
    const { covered, share } = await compareOwnPixels('three velocity', {
      empty: await picture(new THREE.Group(), () => {}),
      expected: await picture(own, (step) => (poseModel(own, clip, step * 0.3).position.x = step * 0.1)),
      actual: await picture(object, (step) => {
        crowd.seek(ids, step * 0.3);
        crowd.setTransform(ids, { position: [step * 0.1, 0, 0] });
      }),
    });
    expect(covered).toBeGreaterThan(1000);
    expect(share).toBeGreaterThanOrEqual(0.99);
  });
});

describe('variety', () => {
  test('tint, hidden parts and user data', async () => {
    const material = lambert();
    material.emissiveNode = characterUserData.rgb.mul(isPartHidden(0).select(1, 0));
    const columns = await stage.columns([...ORIGIN, [1.2, 0, 0]], { material });
    const { crowd, ids, own } = columns;
    expect(crowd.drawing.parts).toEqual(['hat', 'body']);
    crowd.setTint(ids[0], [1, 0.1, 0.1]);
    crowd.setUserData(ids, [0, 0, 0.5, 0]);
    crowd.setPartVisible(ids[1], 'hat', false);
    const looks = [{ color: new THREE.Color(1, 0.1, 0.1) }, { emissive: new THREE.Color(0, 0, 0.5) }];
    own.children.forEach((root, index) =>
      root.traverse((node) => (node.material = new THREE.MeshLambertMaterial(looks[index]))),
    );
    own.children[1].getObjectByName('hat').visible = false;
    await stage.expectMatch('variety', sun, columns);
  });

  test('a small character takes a coarser mesh, and looks much the same', async () => {
    const { crowd, object, own } = await stage.columns([...ORIGIN, [0, 0, -60]], {
      ...plain(),
      lod: { error: 0.004 },
    });
    const view = { scene: new THREE.Scene().add(object), camera: sun.camera.clone() };
    view.camera.lookAt(0, 1, -10);
    await stage.shoot(view);
    const [byLevel] = (await crowd.readCounts()).drawnByView;
    expect(byLevel.at(-1)).toBe(1);
    expect(byLevel.slice(0, -1)).toContain(1);
    await stage.expectMatch('levels', { ...view, scene: sun.scene }, { own, object }, 500, 0.8);
  });
});

describe('culling', () => {
  test('the caster is out of view and its shadow in view', async () => {
    const view = litScene();
    view.light.position.set(-4, 1.2, 0);
    const columns = await stage.columns(
      [
        [-4, 0, 0],
        [60, 0, 0],
      ],
      plain(),
    );
    view.light.position.multiplyScalar(2);
    await stage.expectMatch('caster out of view', view, columns, 300);
    view.scene.add(columns.object);
    expect(await countPoses(view)).toBe(1);
    expect((await columns.crowd.readCounts()).posed).toBe(1);
  });

  test('a mirror sees who is behind the camera, from the first frame and as the camera moves', async () => {
    const view = litScene();
    view.light.castShadow = false;
    const mirror = new THREE.Mesh(new THREE.PlaneGeometry(8, 8), new THREE.MeshBasicNodeMaterial());
    mirror.material.colorNode = reflector({ bounces: false });
    view.scene.add(mirror.add(mirror.material.colorNode.target));
    view.camera.position.set(0, 1, 1);
    view.camera.lookAt(0, 1, 0);
    const columns = await stage.columns(
      [
        [0.5, 0, 6],
        [-1, 0, 7],
      ],
      plain(),
    );
    await stage.expectMatch('mirror', view, columns, 400);
    view.camera.position.x += 0.5;
    await stage.expectMatch('mirror moved', view, columns, 400);
    view.scene.add(columns.object);
    for (let frame = 0; frame < 3; frame++) {
      view.camera.position.x -= 0.1;
      if ((await countPoses(view)) === 1) return;
    }
    expect.fail('Every frame was posed twice.');
  });

  test('a second render call sees its own characters, and is foreseen from then on', async () => {
    const columns = await stage.columns(
      [
        [50, 0, 0],
        [-50, 0, 0],
      ],
      plain(),
    );
    const second = sun.camera.clone();
    second.position.x += 50;
    const draw = () => [sun.camera, second].forEach((camera) => stage.renderer.render(sun.scene, camera));
    await stage.expectMatch('second camera', { ...sun, draw }, columns);
    sun.scene.add(columns.object);
    await stage.shoot({ draw });
    second.position.x++;
    expect(await countPoses({ draw })).toBe(1);
    expect((await columns.crowd.readCounts()).posed).toBe(1);
  });

  test("cameras that draw from the spare views get a character's own level, not its shadow's", async () => {
    const tile = (baseColor) => square({ half: 0.5, material: { baseColor } });
    const character = puppet(tile([1, 0, 0, 1]));
    const coarse = createMesh({ skeleton: character.skeleton, ...tile([0, 1, 0, 1]), indices: [0, 1, 2] });
    const { crowd, object } = await stage.show(character, { lod: [{ meshes: [coarse], below: 0.1 }] });
    crowd.spawn();
    const scene = new THREE.Scene().add(object);
    const cameras = [2, 3, 4].map((z) => new THREE.PerspectiveCamera().translateZ(z));
    await stage.shoot({ draw: () => cameras.forEach((camera) => stage.renderer.render(scene, camera)) });
    expect((await acquireGeometry(crowd)).geometry.levels[0].shadowLevel).toBe(1);
    const { drawnByView } = await crowd.readCounts();
    expect(drawnByView.slice(-2)).toEqual(Array(2).fill([1, 0]));
  });

  test('a paused crowd follows the camera', async () => {
    const { crowd, object } = await stage.columns([[50, 0, 0]], plain());
    const view = { scene: new THREE.Scene().add(object), camera: sun.camera.clone() };
    await stage.shoot(view);
    await stage.shoot(view);
    view.camera.position.x += 50;
    await nextFrame();
    stage.renderer.render(view.scene, view.camera);
    expect((await crowd.readCounts()).posed).toBe(1);
  });
});

test('a character 100,000 m from the origin has the same shape on screen', async () => {
  const { crowd, object, ids } = await stage.columns(ORIGIN, plain(new THREE.MeshNormalNodeMaterial()));
  const view = { scene: new THREE.Scene().add(object), camera: sun.camera.clone() };
  stage.renderer.highPrecision = true;
  const near = await stage.shoot(view);
  const far = [100_000.3, 0, -100_000.7];
  crowd.setTransform(ids, { position: far });
  view.camera.position.add(new THREE.Vector3(...far));
  const changed = changedPixels(near, await stage.shoot(view));
  stage.renderer.highPrecision = false;
  expect(changed).toBeLessThan(10);
});

describeCorpus('corpus characters', () => {
  const corpusStage = useStage();
  test.each([
    ['kaykit/Knight.glb', 'Running_A', 1, 'loadCharacter'],
    ['kaykit/Knight.glb', 'Cheer', 1, 'GLTFLoader'],
    ['threejs/RobotExpressive.glb', 'Dance', 0.45, 'GLTFLoader'],
    ['khronos/Fox.glb', 'Run', 0.018, 'loadCharacter'],
  ])('%s playing %s at scale %d, through %s', async (path, name, scale, loader) => {
    const gltf = await new GLTFLoader().loadAsync(corpusSource(path));
    const character =
      loader === 'GLTFLoader'
        ? characterFromObject(gltf.scene, gltf.animations)
        : await loadCharacter(corpusSource(path));
    const { crowd, object } = await corpusStage.show(character);
    crowd.play(crowd.spawn({ scale }), name, { time: 0.3 });
    const own = poseModel(gltf.scene, THREE.AnimationClip.findByName(gltf.animations, name), 0.3);
    own.scale.setScalar(scale);
    own.traverse((node) =>
      Object.assign(node, { castShadow: true, receiveShadow: true, frustumCulled: false }),
    );
    await corpusStage.expectMatch(`${path} ${loader}`, litScene(), { own, object }, 3000);
  });
});
