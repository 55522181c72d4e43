// What many kinds of character cost the main thread when three.js draws them.
import { createEngine } from 'phalanx-gpu';
import { createCrowdObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { DETAIL, tubeHumanoid } from './frame/stage.js';
import { median } from './timing.js';

const WARM_UP_FRAMES = 30;
const TIMED_FRAMES = 30;
/** Small, since a software adapter has to fill every pixel between frames. */
const CANVAS_SIZE = 64;

/**
 * The median main-thread milliseconds of `engine.update` and `renderer.render` together, for `crowdCount` crowds of
 * `crowdSize` walking characters. Every crowd has mesh LODs and a material of its own, and casts a shadow from one
 * sun. Waits for the GPU are not timed. It needs a page.
 */
export async function timeManyKindsInThree(
  device: GPUDevice,
  crowdCount: number,
  crowdSize: number,
): Promise<number> {
  const renderer = new THREE.WebGPURenderer({ device });
  renderer.setSize(CANVAS_SIZE, CANVAS_SIZE);
  renderer.shadowMap.enabled = true;
  await renderer.init();
  const { scene, camera } = sunlitScene();

  const engine = await createEngine({ device });
  const character = tubeHumanoid(DETAIL.low);
  const objects = [];
  for (let kind = 0; kind < crowdCount; kind++) {
    const crowd = await engine.createCrowd({ character });
    for (let i = 0; i < crowdSize; i++)
      crowd.play(
        crowd.spawn({ position: [(kind % 20) - 10, 0, -Math.floor(kind / 20) * crowdSize - i] }),
        'walk',
      );
    objects.push(await createCrowdObject(crowd));
  }
  scene.add(...objects);

  const times: number[] = [];
  for (let frame = 0; frame < WARM_UP_FRAMES + TIMED_FRAMES; frame++) {
    // three.js redraws shadows only once in each of the browser's frames.
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    engine.update(1 / 60);
    renderer.render(scene, camera);
    times.push(performance.now() - start);
    await device.queue.onSubmittedWorkDone();
  }

  for (const object of objects) object.dispose();
  engine.destroy();
  await renderer.dispose();
  return median(times.slice(WARM_UP_FRAMES));
}

export function sunlitScene(): { scene: THREE.Scene; camera: THREE.Camera } {
  const sun = new THREE.DirectionalLight();
  sun.position.set(20, 40, 20);
  sun.castShadow = true;
  sun.shadow.mapSize.set(CANVAS_SIZE, CANVAS_SIZE);
  Object.assign(sun.shadow.camera, { left: -40, right: 40, bottom: -40, top: 40 });
  const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 500);
  camera.position.set(0, 10, 20);
  camera.lookAt(0, 0, -10);
  return { scene: new THREE.Scene().add(sun), camera };
}
