import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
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
import { runFrames } from '../shared/frames.js';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, showNotice } from '../shared/page.js';
import { chooseQuality } from '../shared/quality.js';

// An ordinary Babylon.js scene.
const babylon = new WebGPUEngine(element<HTMLCanvasElement>('canvas'), { antialias: true });
await babylon.initAsync();
const scene = new Scene(babylon);
const haze = new Color3(0.72, 0.84, 0.88);
Object.assign(scene, {
  clearColor: haze.toColor4(),
  fogColor: haze,
  fogMode: Scene.FOGMODE_EXP2,
  fogDensity: 0.018,
});
new ArcRotateCamera('camera', 1.3, 1.25, 12, new Vector3(0, 0.5, 0), scene).attachControl();
new HemisphericLight('sky', Vector3.Up(), scene).intensity = 0.6;
const sun = new DirectionalLight('sun', new Vector3(-1, -1.4, -1), scene);
Object.assign(sun, {
  position: new Vector3(30, 42, 30),
  intensity: 2,
  shadowFrustumSize: 40,
  shadowMinZ: 1,
  shadowMaxZ: 120,
});
const shadows = Object.assign(new ShadowGenerator(2048, sun), {
  usePercentageCloserFiltering: true,
  bias: 0.002,
});
const grass = new StandardMaterial('grass', scene);
Object.assign(grass, { diffuseColor: new Color3(0.22, 0.3, 0.2), specularColor: Color3.Black() });
Object.assign(CreateGround('ground', { width: 400, height: 400 }, scene), {
  material: grass,
  receiveShadows: true,
});

// The engine shares Babylon's device, and the crowd is one mesh.
const engine = await createEngine({ device: engineDevice(babylon) });
const { startCount, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({ character: await loadMannequin(), triangleBudget });
shadows.addShadowCaster(await createCrowdMesh(crowd, scene));
const gathering = new Gathering(crowd);
gathering.resize(startCount);

showNotice();
await runFrames(engine, (dt) => {
  gathering.update(dt);
  engine.update(dt);
  babylon.resize();
  babylon.beginFrame();
  scene.render();
  babylon.endFrame();
});
