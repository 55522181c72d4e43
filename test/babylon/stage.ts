import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { createEngine } from 'phalanx-gpu';
import { createCrowdMesh, engineDevice } from 'phalanx-gpu/babylon';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { compareOwnPixels, copyCanvas, SIZE } from '../three/pixels.js';

export function sunAndShadow(scene) {
  const light = new DirectionalLight('sun', new Vector3(3, -4, -2), scene);
  Object.assign(light, { position: new Vector3(-9, 12, 6), shadowFrustumSize: 12 });
  return new ShadowGenerator(256, light);
}

export function standardMaterial(scene, ...color) {
  return Object.assign(new StandardMaterial('plain', scene), { diffuseColor: new Color3(...color) });
}

/** One Babylon.js engine, and one of ours on its device, for the calling test file. Any logged error fails the test. */
export function useStage(engineOptions = {}, babylonOptions = {}) {
  const stage = {};
  const made = [];
  const errors = vi.spyOn(console, 'error');
  const gpuErrors = [];
  beforeAll(async () => {
    stage.canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
    stage.babylon = new WebGPUEngine(stage.canvas, { antialias: false, ...babylonOptions });
    await stage.babylon.initAsync();
    const device = engineDevice(stage.babylon);
    device.addEventListener('uncapturederror', (event) => gpuErrors.push(event.error.message));
    stage.engine = await createEngine({ device, ...engineOptions });
  });
  afterEach(async () => {
    made.splice(0).forEach((free) => free());
    await stage.engine.device.queue.onSubmittedWorkDone();
    expect([...errors.mock.calls.splice(0), ...gpuErrors.splice(0)].slice(0, 2)).toEqual([]);
  });
  afterAll(() => {
    stage.engine?.destroy();
    stage.babylon?.dispose();
  });

  /** A floor, a light that casts shadows, and a camera on the origin. */
  stage.litScene = ({ rightHanded = true, shadows = sunAndShadow } = {}) => {
    const scene = Object.assign(new Scene(stage.babylon), { useRightHandedSystem: rightHanded });
    made.push(() => scene.dispose());
    const camera = Object.assign(new FreeCamera('camera', new Vector3(0.8, 2.6, 4.2), scene), {
      minZ: 0.1,
      maxZ: 40,
    });
    camera.setTarget(new Vector3(0.3, 0.9, 0));
    const floor = CreateGround('floor', { width: 30, height: 30 }, scene);
    Object.assign(floor, { material: standardMaterial(scene, 0.4, 0.6, 0.4), receiveShadows: true });
    new HemisphericLight('sky', Vector3.Up(), scene).intensity = 0.4;
    return { scene, camera, floor, shadows: Object.assign(shadows(scene), { bias: 0.004 }) };
  };

  stage.show = async ({ scene, shadows }, character, options = {}) => {
    const crowd = await stage.engine.createCrowd({ character, animationLod: false });
    made.push(() => crowd.destroy());
    const mesh = await createCrowdMesh(crowd, scene, { lod: false, ...options });
    shadows.addShadowCaster(mesh);
    return { crowd, mesh };
  };

  stage.frame = (scene) => {
    stage.engine.update(0);
    stage.babylon.beginFrame();
    scene.render();
    stage.babylon.endFrame();
    return copyCanvas(stage.canvas);
  };

  /** Babylon.js draws nothing with a shader until it has loaded. */
  stage.shoot = async (scene) => {
    for (let round = 0; round < 2; round++) {
      stage.frame(scene);
      await scene.whenReadyAsync(true);
    }
    return stage.frame(scene);
  };

  /** Draws the scene with each in turn, and asks for the same picture. */
  stage.expectMatch = async (name, { scene }, { own, mesh }, leastPixels = 1000) => {
    const shootWith = (shown) => {
      for (const node of [own, mesh]) node.setEnabled(node === shown);
      return stage.shoot(scene);
    };
    const pictures = {
      empty: await shootWith(),
      expected: await shootWith(own),
      actual: await shootWith(mesh),
    };
    const { covered, share } = await compareOwnPixels(`babylon ${name}`, pictures);
    expect(covered).toBeGreaterThan(leastPixels);
    expect(share).toBeGreaterThanOrEqual(0.99);
  };
  return stage;
}
