// What a crowd in outfits costs the main thread when three.js or Babylon.js draws it, with one sun's shadow. It needs a page.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import { createEngine } from 'phalanx-gpu';
import { createCrowdMesh, engineDevice } from 'phalanx-gpu/babylon';
import { createCrowdObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { sunlitScene } from '../many-kinds-three.js';
import { cameraFor, dressedCrowd } from './wardrobe.js';

const WARM_UP_FRAMES = 30;
const TIMED_FRAMES = 30;
/** Enough for every item to be worn. The main thread's work does not depend on it. */
const COUNT = 16;
const CANVAS_SIZE = 64;

/** Waits for the GPU are not timed. It is the minimum, since a software adapter's threads interrupt most frames. */
async function fastestMs(device: GPUDevice, frame: () => void): Promise<number> {
  const times: number[] = [];
  for (let i = 0; i < WARM_UP_FRAMES + TIMED_FRAMES; i++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    frame();
    times.push(performance.now() - start);
    await device.queue.onSubmittedWorkDone();
  }
  return Math.min(...times.slice(WARM_UP_FRAMES));
}

export async function timeInThree(device: GPUDevice, itemsPerSlot: number): Promise<number> {
  const renderer = new THREE.WebGPURenderer({ device });
  renderer.setSize(CANVAS_SIZE, CANVAS_SIZE);
  renderer.shadowMap.enabled = true;
  await renderer.init();
  const { scene, camera } = sunlitScene();
  const engine = await createEngine({ device });
  const object = await createCrowdObject(await dressedCrowd(engine, COUNT, itemsPerSlot));
  scene.add(object);
  const ms = await fastestMs(device, () => {
    engine.update(1 / 60);
    renderer.render(scene, camera);
  });
  object.dispose();
  engine.destroy();
  await renderer.dispose();
  return ms;
}

export async function timeInBabylon(itemsPerSlot: number): Promise<number> {
  const canvas = Object.assign(document.createElement('canvas'), { width: CANVAS_SIZE, height: CANVAS_SIZE });
  const babylon = new WebGPUEngine(canvas, { antialias: false });
  await babylon.initAsync();
  const scene = new Scene(babylon);
  const { position, target } = cameraFor(COUNT);
  new FreeCamera('camera', Vector3.FromArray(position), scene).setTarget(Vector3.FromArray(target));
  const shadows = new ShadowGenerator(
    CANVAS_SIZE,
    new DirectionalLight('sun', new Vector3(-1, -2, -1), scene),
  );
  const engine = await createEngine({ device: engineDevice(babylon) });
  shadows.addShadowCaster(await createCrowdMesh(await dressedCrowd(engine, COUNT, itemsPerSlot), scene));
  const frame = (): void => {
    engine.update(1 / 60);
    babylon.beginFrame();
    scene.render();
    babylon.endFrame();
  };
  // Babylon.js draws nothing with a shader until it has loaded.
  frame();
  await scene.whenReadyAsync(true);
  const ms = await fastestMs(engine.device, frame);
  engine.destroy();
  babylon.dispose();
  return ms;
}
