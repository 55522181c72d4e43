import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import { engineDevice } from 'phalanx-gpu/babylon';
import { gpuDone } from '../gpu-timing.js';
import { CAMERA, SIZE, type Contender } from './stage.js';

export interface BabylonView {
  readonly scene: Scene;
  readonly material: StandardMaterial;
  /** Babylon.js makes its own. */
  readonly device: GPUDevice;
  /** Draws the scene after `update`. */
  contender(update: () => void): Promise<Contender>;
}

/** The stage's camera and light in Babylon.js, and a plain material. */
export async function babylonView(): Promise<BabylonView> {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  const babylon = new WebGPUEngine(canvas, { antialias: false });
  await babylon.initAsync();
  const scene = Object.assign(new Scene(babylon), {
    useRightHandedSystem: true,
    clearColor: new Color4(0, 0, 0),
  });
  const camera = new FreeCamera('camera', new Vector3(...CAMERA.position), scene);
  Object.assign(camera, { fov: (CAMERA.degrees * Math.PI) / 180, minZ: CAMERA.near, maxZ: CAMERA.far });
  camera.setTarget(new Vector3(...CAMERA.target));
  new HemisphericLight('sky', Vector3.Up(), scene).groundColor = Color3.Gray();

  const material = Object.assign(new StandardMaterial('plain', scene), { specularColor: Color3.Black() });
  const device = engineDevice(babylon);

  async function contender(update: () => void): Promise<Contender> {
    await scene.whenReadyAsync();
    const submitFrame = (): HTMLCanvasElement => {
      update();
      babylon.beginFrame();
      scene.render();
      babylon.endFrame();
      return canvas;
    };
    return { submitFrame, wait: () => gpuDone(device), destroy: () => babylon.dispose() };
  }
  return { scene, material, device, contender };
}
