import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import '@babylonjs/core/Engines/WebGPU/Extensions/engine.multiRender.js';
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { PointLight } from '@babylonjs/core/Lights/pointLight.js';
import { CascadedShadowGenerator } from '@babylonjs/core/Lights/Shadows/cascadedShadowGenerator.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import { SpotLight } from '@babylonjs/core/Lights/spotLight.js';
import { ImportMeshAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { MirrorTexture } from '@babylonjs/core/Materials/Textures/mirrorTexture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Plane } from '@babylonjs/core/Maths/math.plane.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Viewport } from '@babylonjs/core/Maths/math.viewport.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { PassPostProcess } from '@babylonjs/core/PostProcesses/passPostProcess.js';
import '@babylonjs/core/Rendering/prePassRendererSceneComponent.js';
import { createEngine, loadCharacter } from 'phalanx-gpu';
import { createCrowdMesh, engineDevice } from 'phalanx-gpu/babylon';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SKINNINGS, turningSquares, weightedSquares } from '../adapter-support/influences.js';
import { countGpuCalls, identicalLevels, RECEDING } from '../adapter-support/many-kinds.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { changedPixels } from '../three/pixels.js';
import { columnCharacter, columnMesh } from './model.js';
import { standardMaterial, useStage } from './stage.js';

// Room for 8 characters in a palette page.
const stage = useStage({ pageBytes: 4400 });
const ORIGIN = [[0, 0, 0]];

/** The column at some places: as a crowd, and as Babylon.js's own meshes. */
async function columns(view, places, makeMaterial = (scene) => standardMaterial(scene, 0.9, 0.5, 0.2)) {
  const { scene, shadows } = view;
  const { crowd, mesh } = await stage.show(view, columnCharacter(), { material: makeMaterial(scene) });
  const own = new Mesh('own', scene);
  own.scaling.x = scene.useRightHandedSystem ? 1 : -1;
  const ownMaterial = makeMaterial(scene);
  const spawn = (position) => {
    const twin = columnMesh(scene, ownMaterial, own);
    twin.position.fromArray(position);
    shadows.addShadowCaster(twin);
    const id = crowd.spawn({ position });
    crowd.play(id, 'bend');
    return id;
  };
  return { crowd, mesh, own, ownMaterial, spawn, ids: places.map(spawn) };
}

function countPoses(scene) {
  const poses = vi.spyOn(stage.engine, 'pose');
  stage.frame(scene);
  const count = poses.mock.calls.length;
  poses.mockRestore();
  return count;
}

test('one material draws meshes of one, two and four influences, and their shadows', async () => {
  const view = stage.litScene();
  const material = standardMaterial(view.scene, 0.9, 0.5, 0.2);
  const show = async (isBaked) => {
    const { crowd, mesh } = await stage.show(view, weightedSquares(isBaked), { material });
    crowd.play(crowd.spawn(), 'move');
    return mesh;
  };
  await stage.expectMatch('influences', view, { mesh: await show(false), own: await show(true) });
});

test('with dual quaternions and eight influences, vertices go where the closed form says', async () => {
  const view = stage.litScene();
  const material = standardMaterial(view.scene, 0.9, 0.5, 0.2);
  const show = async (baked, options) => {
    const { crowd, mesh } = await stage.show(view, turningSquares(baked), { material, ...options });
    crowd.play(crowd.spawn(), 'move');
    return mesh;
  };
  const skinning = SKINNINGS.at(-1);
  await stage.expectMatch('skinning', view, {
    mesh: await show(undefined, { skinning }),
    own: await show(skinning),
  });
});

describe("against Babylon.js's own skinned mesh", () => {
  test('a standard material, a morph and a shadow, in a crowd that grows over several palette pages', async () => {
    const view = stage.litScene();
    const group = await columns(view, ORIGIN);
    await stage.expectMatch('column', view, group);
    for (let i = 0; i < 20; i++) group.spawn([(i % 5) * 1.3 - 3, 0, -1 - Math.floor(i / 5) * 1.2]);
    await stage.expectMatch('pages', view, group, 8000);
    expect(group.crowd.drawing.pages.length).toBeGreaterThan(2);
  });

  test('frozen characters among others, over several pages', async () => {
    const view = stage.litScene();
    const places = Array.from({ length: 20 }, (_, i) => [(i % 5) * 1.3 - 3, 0, -Math.floor(i / 5) * 1.2]);
    const group = await columns(view, places);
    group.crowd.freeze(group.ids.filter((_, i) => i % 4 > 0));
    await stage.engine.sync();
    await stage.shoot(view.scene);
    group.crowd.unfreeze([group.ids[1], group.ids[6]]);
    await stage.expectMatch('frozen', view, group, 8000);
  });

  test('a PBR material in a left-handed scene, with a tint, a hidden part and a transform', async () => {
    const view = stage.litScene({ rightHanded: false });
    const pbr = (scene) => Object.assign(new PBRMaterial('pbr', scene), { metallic: 0, roughness: 0.5 });
    const group = await columns(
      view,
      [
        [20.5, 0, 0],
        [19, 0, 0],
      ],
      pbr,
    );
    for (const node of [group.own, group.mesh]) node.position.x = 20;
    group.crowd.setTint(group.ids, [0.2, 0.4, 1]);
    group.ownMaterial.albedoColor = new Color3(0.2, 0.4, 1);
    group.crowd.setPartVisible(group.ids[1], 'body', false);
    group.own.getChildMeshes()[1].dispose();
    await stage.expectMatch('left-handed', view, group);
  });

  test('motion vectors in the pre-pass', async () => {
    const view = stage.litScene();
    const { crowd, mesh, own, ids } = await columns(view, ORIGIN);
    const { scene, camera } = view;
    const prePass = scene.enablePrePassRenderer();
    const texturesRequired = [Constants.PREPASS_VELOCITY_LINEAR_TEXTURE_TYPE];
    const configuration = prePass.addEffectConfiguration({
      name: 'velocity',
      enabled: true,
      texturesRequired,
    });
    Object.assign(new PassPostProcess('pass', 1, camera), { _prePassEffectConfiguration: configuration });
    prePass.markAsDirty();
    const velocities = async (shown, move) => {
      for (const node of [own, mesh]) node.setEnabled(node === shown);
      await stage.shoot(scene);
      move(0.2);
      stage.frame(scene);
      const texture = prePass.getRenderTarget().textures[prePass.getIndex(texturesRequired[0])];
      return Array.from(await texture.readPixels()).filter((_, at) => at % 4 === 0);
    };
    const expected = await velocities(own, (x) => (own.position.x = x));
    const actual = await velocities(mesh, (x) => crowd.setTransform(ids, { position: [x, 0, 0] }));
    const moving = [...expected.keys()].filter((at) => Math.abs(expected[at]) > 0.01);
    expect(moving.length).toBeGreaterThan(1000);
    const matching = moving.filter((at) => Math.abs(actual[at] / expected[at] - 1) < 0.02);
    expect(matching.length / moving.length).toBeGreaterThan(0.99);
  });

  const from = new Vector3(-3, 4, 2);
  test.each([
    [
      'spot',
      (scene) => new ShadowGenerator(256, new SpotLight('', from.clone(), from.negate(), 1.5, 1, scene)),
    ],
    ['point', (scene) => new ShadowGenerator(256, new PointLight('', from.clone(), scene))],
    ['cascaded', (scene) => new CascadedShadowGenerator(256, new DirectionalLight('', from.negate(), scene))],
  ])('%s shadows, in one pose while the camera moves', async (name, shadows) => {
    const view = stage.litScene({ shadows });
    const group = await columns(view, [...ORIGIN, [300, 0, 0]]);
    if (name === 'cascaded') {
      // Otherwise the depth range, and with it the bias, follows the casters' boxes, which differ.
      view.shadows.freezeShadowCastersBoundingInfo = true;
      view.shadows.shadowCastersBoundingInfo.reConstruct(new Vector3(-5, 0, -5), new Vector3(5, 3, 5));
    }
    await stage.expectMatch(name, view, group);
    view.camera.position.x += 2;
    expect(countPoses(view.scene)).toBe(1);
    expect((await group.crowd.readCounts()).posed).toBe(1);
  });
});

describe('culling', () => {
  test('the caster is out of view and its shadow in view, with a sun that fits its casters', async () => {
    const shadows = (scene) =>
      new ShadowGenerator(256, new DirectionalLight('', new Vector3(4, -1, 0), scene));
    const view = stage.litScene({ shadows });
    view.shadows.getLight().position.set(-16, 4, 0);
    const empty = await stage.shoot(view.scene);
    const { crowd } = await stage.show(view, columnCharacter(), { material: standardMaterial(view.scene) });
    crowd.spawn({ position: [-5.5, 0, 0] });
    expect(changedPixels(empty, await stage.shoot(view.scene))).toBeGreaterThan(300);
    expect((await crowd.readCounts()).drawnByView.slice(0, 2)).toEqual([[0], [1]]);
  });

  test('a mirror sees who is behind the camera, as the camera moves', async () => {
    const view = stage.litScene();
    const { scene, camera } = view;
    const group = await columns(view, [
      [0.5, 0, 6],
      [-1, 0, 7],
    ]);
    const reflectionTexture = Object.assign(new MirrorTexture('', 192, scene), {
      mirrorPlane: new Plane(0, 0, -1, 0),
    });
    reflectionTexture.renderList = [...group.own.getChildMeshes(), ...group.mesh.getChildMeshes()];
    CreateBox('', { size: 8, depth: 0.01 }, scene).material = Object.assign(standardMaterial(scene), {
      reflectionTexture,
    });
    camera.position.set(0, 1, 1);
    camera.setTarget(new Vector3(0, 1, 0));
    await stage.expectMatch('mirror', view, group, 400);
    const before = stage.frame(scene);
    camera.position.x += 0.5;
    const moved = stage.frame(scene);
    expect(changedPixels(before, moved)).toBeGreaterThan(400);
    expect(changedPixels(moved, await stage.shoot(scene))).toBe(0);
  });

  test('two cameras side by side each see their own characters', async () => {
    const view = stage.litScene();
    const group = await columns(view, [...ORIGIN, [50, 0, 0], [-50, 0, 0]]);
    const second = new FreeCamera('second', new Vector3(50, 1, 4), view.scene);
    second.setTarget(new Vector3(50, 1, 0));
    view.scene.activeCameras = [view.camera, second];
    view.scene.activeCameras.forEach(
      (camera, index) => (camera.viewport = new Viewport(index / 2, 0, 0.5, 1)),
    );
    await stage.expectMatch('two cameras', view, group, 4000);
    expect(countPoses(view.scene)).toBe(1);
  });
});

describe('lifetime', () => {
  test('a node follows a joint', async () => {
    const view = stage.litScene({ rightHanded: false });
    const { crowd, mesh, own, ids } = await columns(view, [[1, 0, 2]]);
    const node = mesh.follow(ids[0], 'top');
    await stage.shoot(view.scene);
    const [twin] = own.getChildMeshes();
    const expected = twin.skeleton.bones[1].getFinalMatrix().multiply(twin.computeWorldMatrix(true));
    expect(node.computeWorldMatrix(true).equalsWithEpsilon(expected, 1e-3)).toBe(true);
    crowd.despawn(ids);
    stage.frame(view.scene);
    expect(node.isEnabled()).toBe(false);
  });

  test('the scene and the crowd can each be disposed first', async () => {
    const [first, second] = [stage.litScene(), stage.litScene()];
    const empty = await stage.shoot(second.scene);
    const { crowd, ids } = await columns(first, ORIGIN);
    const expected = await stage.shoot(first.scene);
    const vertices = await crowd.readVertices(ids[0]);
    first.scene.dispose();
    stage.frame(second.scene);
    expect(await crowd.readVertices(ids[0])).toEqual(vertices);

    const mesh = await createCrowdMesh(crowd, second.scene, {
      material: standardMaterial(second.scene, 0.9, 0.5, 0.2),
      lod: false,
    });
    second.shadows.addShadowCaster(mesh);
    expect(changedPixels(expected, await stage.shoot(second.scene))).toBeLessThan(20);
    crowd.destroy();
    expect(changedPixels(empty, stage.frame(second.scene))).toBe(0);
    mesh.dispose();
    expect(second.scene.meshes).toEqual([second.floor]);
  });

  test.each([true, false])('each mesh level draws its own list (compatibilityMode: %s)', async (mode) => {
    stage.babylon.compatibilityMode = mode;
    onTestFinished(() => void (stage.babylon.compatibilityMode = true));
    const character = columnCharacter();
    const shoot = async (lod) => {
      const view = stage.litScene();
      const { crowd } = await stage.show(view, character, {
        material: standardMaterial(view.scene, 1, 0, 0),
        lod,
      });
      for (const position of RECEDING) crowd.spawn({ position });
      return { image: await stage.shoot(view.scene), byLevel: (await crowd.readCounts()).drawnByView[0] };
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
    const view = stage.litScene();
    const count = async () => {
      await stage.shoot(view.scene);
      return countGpuCalls(() => stage.frame(view.scene));
    };
    await columns(view, ORIGIN);
    const one = await count();
    const others = [await columns(view, ORIGIN), await columns(view, ORIGIN)];
    expect(await count()).toEqual({ submits: one.submits, draws: 3 * one.draws });
    for (const { crowd, ids } of others) crowd.despawn(ids);
    expect(await count()).toEqual(one);
    others[0].spawn([1, 0, 0]);
    expect((await countGpuCalls(() => stage.frame(view.scene))).draws).toBe(2 * one.draws);
  });

  test('WebGL, another device and bad options are refused', async () => {
    const { scene } = stage.litScene();
    const webgl = new NullEngine();
    expect(() => engineDevice(webgl)).toThrow(/WebGL/);
    webgl.dispose();
    expect(() => engineDevice(scene)).toThrow(/must be Babylon.js's WebGPUEngine/);
    const { crowd } = await stage.show(stage.litScene(), columnCharacter());
    for (const options of [{ materials: [] }, { material: {} }, { material: () => undefined }]) {
      await expect(createCrowdMesh(crowd, scene, options)).rejects.toMatchObject({
        code: 'invalid-argument',
      });
    }
    const other = await createEngine();
    const stranger = await other.createCrowd({ character: columnCharacter() });
    await expect(createCrowdMesh(stranger, scene)).rejects.toThrow(/another GPU device/);
    other.destroy();
  });

  test('drawing resumes by itself after a device loss', async () => {
    const view = stage.litScene();
    (await columns(view, ORIGIN)).own.dispose();
    const before = await stage.shoot(view.scene);
    const lost = stage.engine.device;
    lost.destroy();
    await vi.waitUntil(() => stage.engine.device !== lost, { timeout: 60_000 });
    expect(changedPixels(before, await stage.shoot(view.scene))).toBe(0);
  });
});

describe('versions', () => {
  test('a later release is accepted, unless it lacks a method that the adapter calls', () => {
    const version = vi.spyOn(AbstractEngine, 'Version', 'get').mockReturnValue('10.0.0');
    const { setIndirectDrawBuffer } = SubMesh.prototype;
    onTestFinished(() => {
      version.mockRestore();
      Object.assign(SubMesh.prototype, { setIndirectDrawBuffer });
    });
    expect(engineDevice(stage.babylon)).toBe(stage.engine.device);
    SubMesh.prototype.setIndirectDrawBuffer = undefined;
    expect(() => engineDevice(stage.babylon)).toThrow(
      'Babylon.js 10.0.0 lacks SubMesh.setIndirectDrawBuffer',
    );
  });

  test.runIf(import.meta.env.PHALANX_HOST_FOLDER)('test:hosts gets the release that it installed', () => {
    expect(import.meta.env.PHALANX_HOST_FOLDER).toContain(`core@${AbstractEngine.Version}`);
  });
});

describeCorpus('corpus characters', () => {
  const corpusStage = useStage();
  test.each([
    ['kaykit/Knight.glb', 'Running_A', 'left'],
    ['mesh2motion/horse-animations.glb', 'Walk', 'right'],
  ])('%s playing %s, in a %s-handed scene', async (path, name, hand) => {
    await import('@babylonjs/loaders/glTF/2.0/glTFLoader.js');
    const view = corpusStage.litScene({ rightHanded: hand === 'right' });
    const { crowd, mesh } = await corpusStage.show(view, await loadCharacter(corpusSource(path)));
    crowd.play(crowd.spawn(), name, { time: 0.3 });
    const options = { pluginOptions: { gltf: { animationStartMode: 0 } } };
    const { meshes, animationGroups } = await ImportMeshAsync(corpusSource(path), view.scene, options);
    animationGroups
      .find((group) => group.name === name)
      .start()
      .goToFrame(0.3 * 60)
      .pause();
    for (const each of meshes) Object.assign(each, { receiveShadows: true, alwaysSelectAsActiveMesh: true });
    view.shadows.addShadowCaster(meshes[0]);
    await corpusStage.expectMatch(path, view, { own: meshes[0], mesh }, 3000);
  });
});
