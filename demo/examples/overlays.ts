import { createEngine } from 'phalanx-gpu';
import { characterUserData, createCrowdObject, rendererDevice } from 'phalanx-gpu/three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { outline } from 'three/addons/tsl/display/OutlineNode.js';
import { color, mix, pass, uv, vec4 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { button } from '../shared/controls.js';
import { runFrames } from '../shared/frames.js';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, showNotice } from '../shared/page.js';
import { chooseQuality } from '../shared/quality.js';

const canvas = element<HTMLCanvasElement>('canvas');
const renderer = new THREE.WebGPURenderer({ canvas });
const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 300);
camera.position.set(2, 6, 9);
new OrbitControls(camera, canvas).update();
const scene = new THREE.Scene();
scene.background = new THREE.Color('#39434d');
scene.add(new THREE.HemisphereLight('#ffffff', '#40382f', 2.5));

const engine = await createEngine({ device: await rendererDevice(renderer) });
const { startCount, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({ character: await loadMannequin(), triangleBudget });
const object = await createCrowdObject(crowd);
scene.add(object);
const gathering = new Gathering(crowd);
gathering.resize(Math.min(startCount, 2000));
const ids = [...crowd.ids()];

// A bar over every head. Only a change of health is uploaded.
for (const id of ids) crowd.setUserData(id, [Math.random(), 0, 0, 0]);
const bar = new THREE.MeshBasicNodeMaterial();
bar.colorNode = mix(color('#50e060'), color('#601818'), uv().x.step(characterUserData.x));
object.addOverlay(new THREE.PlaneGeometry(0.7, 0.08), bar, {
  joint: 'humanoid:Head',
  offset: [0, 0.4, 0],
  billboard: true,
});

// A ring under each selected character, and an outline round it.
const ring = new THREE.RingGeometry(0.5, 0.58).rotateX(-Math.PI / 2);
const rings = object.addOverlay(ring, new THREE.MeshBasicMaterial({ color: 'gold' }), { ids: [] });
const highlight = object.addHighlight();
const edges = outline(scene, camera, { selectedObjects: [highlight], downSampleRatio: 1 });
const glow = vec4(color('gold').mul(edges.visibleEdge.add(edges.hiddenEdge).mul(2)), 0);
const pipeline = new THREE.RenderPipeline(renderer, pass(scene, camera, { samples: 4 }).add(glow));

function select(chosen: number[]): void {
  rings.select(chosen);
  highlight.select(chosen);
}
select(ids.slice(0, 3));
button('Select a quarter', () => select(ids.filter(() => Math.random() < 0.25)));

const raycaster = new THREE.Raycaster();
canvas.addEventListener('click', async ({ offsetX, offsetY }) => {
  const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
  raycaster.setFromCamera(new THREE.Vector2(x * 2 - 1, 1 - y * 2), camera);
  const { origin, direction } = raycaster.ray;
  const hit = await crowd.pick({ origin, direction });
  if (hit) select([hit.id]);
});

new ResizeObserver(() => {
  renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2));
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.updateProjectionMatrix();
}).observe(canvas);

showNotice();
await runFrames(engine, (dt) => {
  gathering.update(dt);
  engine.update(dt);
  pipeline.render();
});
