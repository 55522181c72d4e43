import { createEngine } from 'phalanx-gpu';
import { createCrowdObject, rendererDevice } from 'phalanx-gpu/three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import * as THREE from 'three/webgpu';
import { runFrames } from '../shared/frames.js';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, showNotice } from '../shared/page.js';
import { chooseQuality } from '../shared/quality.js';

// An ordinary three.js scene.
const canvas = element<HTMLCanvasElement>('canvas');
const renderer = new THREE.WebGPURenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 300);
camera.position.set(4, 4, 11);
new OrbitControls(camera, canvas).update();

const scene = new THREE.Scene();
scene.background = new THREE.Color('#f0c9a0');
scene.fog = new THREE.Fog('#f0c9a0', 15, 70);
const sun = new THREE.DirectionalLight('#fff0dd', 2.5);
sun.position.set(-20, 25, 20);
sun.castShadow = true;
sun.shadow.mapSize.set(2048, 2048);
sun.shadow.normalBias = 0.04;
Object.assign(sun.shadow.camera, { left: -20, right: 20, top: 20, bottom: -20 });
const floor = new THREE.Mesh(
  new THREE.CircleGeometry(200).rotateX(-Math.PI / 2),
  new THREE.MeshLambertMaterial({ color: '#b98d63' }),
);
floor.receiveShadow = true;
scene.add(sun, floor, new THREE.HemisphereLight('#cfe0ff', '#8a6a4a', 1.3));

// The engine shares three's device, and the crowd is one object.
const engine = await createEngine({ device: await rendererDevice(renderer) });
const { startCount, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({ character: await loadMannequin(), triangleBudget });
scene.add(await createCrowdObject(crowd));
const gathering = new Gathering(crowd);
gathering.resize(startCount);

new ResizeObserver(() => {
  renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2));
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.updateProjectionMatrix();
}).observe(canvas);

showNotice();
await runFrames(engine, (dt) => {
  gathering.update(dt);
  engine.update(dt);
  renderer.render(scene, camera);
});
