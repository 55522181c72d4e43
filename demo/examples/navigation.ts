import { createEngine, createHeightfield, footPlacement, locomotion } from 'phalanx-gpu';
import { createAgents, createNavigation, levelFromThree } from 'phalanx-gpu/agents';
import { createCrowdObject, rendererDevice } from 'phalanx-gpu/three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import * as THREE from 'three/webgpu';
import { COLORS } from '../shared/colors.js';
import { button, toggle } from '../shared/controls.js';
import { runFrames } from '../shared/frames.js';
import { onTap } from '../shared/gestures.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, screenSize, showNotice } from '../shared/page.js';
import { askedCount, chooseQuality, drawingSize } from '../shared/quality.js';
import { gate, groundHeight, scene, town } from './navigation-town.js';

const canvas = element<HTMLCanvasElement>('canvas');
const renderer = new THREE.WebGPURenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 300);
camera.position.set(3, 33, 31);
const orbit = new OrbitControls(camera, canvas);
canvas.tabIndex = 0;
orbit.listenToKeyEvents(canvas);

const engine = await createEngine({ device: await rendererDevice(renderer) });
const { startCount, triangleBudget, maxPixels } = chooseQuality(engine.device);
// Agents take stairs for a slope, so their feet need the treads. On the bridge, ground so far below is ignored.
const [columns, cellSize, corner] = [381, 0.1, -19];
const heights = Float32Array.from({ length: columns ** 2 }, (_, at) =>
  groundHeight(corner + cellSize * (at % columns), corner + cellSize * Math.floor(at / columns)),
);
const ground = createHeightfield({ heights, columns, cellSize, origin: [corner, corner] });
const crowd = await engine.createCrowd({
  character: await loadMannequin(),
  graph: locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true }),
  modifiers: [footPlacement({ lock: true, ground })],
  triangleBudget,
});
scene.add(await createCrowdObject(crowd));

// The level is baked from the triangles that are drawn.
const navigation = await createNavigation(levelFromThree(town), { agentRadius: 0.3 });
const door = navigation.addDoor({ position: [0, 0, 0.7], size: [3, 2.4, 0.2], open: true });
const agents = await createAgents(engine, { navigation });
const walkers = agents.add(crowd);

const SQUARE = [0, 0, 6];
const count = askedCount() ?? Math.min(startCount, 250);
const ids = crowd.spawnMany(count, { position: navigation.randomPoints(SQUARE, count) });
ids.forEach((id, index) => crowd.setTint(id, COLORS[index % COLORS.length]));
walkers.set(ids, { speed: Array.from(ids, () => 1 + 0.5 * Math.random()) });

// Whoever has got there, or cannot, rests and then strolls on.
const restsUntil = new Map(Array.from(ids, (id) => [id, 0]));
const called = new Set<number>();
for (const type of ['arrived', 'blocked'] as const)
  walkers.on(type, ({ id }) =>
    restsUntil.set(id, crowd.time + (called.delete(id) ? 20 : 0) + 4 * Math.random()),
  );

function strollOn(): void {
  const rested = [...restsUntil].filter(([, time]) => time <= crowd.time).map(([id]) => id);
  if (rested.length === 0) return;
  walkers.moveTo(rested, navigation.randomPoints(SQUARE, rested.length));
  for (const id of rested) restsUntil.delete(id);
}

function callEveryone(goal: THREE.Vector3 | number[]): void {
  walkers.moveAsGroup(ids, goal);
  restsUntil.clear();
  for (const id of ids) called.add(id);
}

onTap(canvas, (pointer) => {
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2(...pointer), camera);
  const [hit] = raycaster.intersectObject(town);
  if (hit) callEveryone(hit.point);
});
button('To the bridge', () => callEveryone([0, 3, -7]));
button('To the street', () => callEveryone([0, 0, -7]));
button('To the square', () => callEveryone(SQUARE));
const isOpen = toggle('Gate open', (isOn) => (isOn ? door.open() : door.close()));

// The mesh, drawn just above the floor.
const floor = new THREE.Mesh(
  undefined,
  new THREE.MeshBasicMaterial({ color: '#19b5fe', opacity: 0.4, transparent: true }),
);
const outlines = new THREE.LineSegments(undefined, new THREE.LineBasicMaterial({ color: '#05466b' }));
const overlay = new THREE.Group().add(floor, outlines);
scene.add(overlay);
const showsMesh = toggle('Show the mesh');
showsMesh.checked = false;

let drawnRevision = -1;
function drawMesh(): void {
  const { origin, positions, triangles, lines } = navigation.debugMesh();
  for (const [object, indices] of [
    [floor, triangles],
    [outlines, lines],
  ] as const) {
    object.geometry.dispose();
    object.geometry = new THREE.BufferGeometry()
      .setAttribute('position', new THREE.BufferAttribute(positions, 3))
      .setIndex(new THREE.BufferAttribute(indices, 1));
  }
  overlay.position.fromArray(origin).y += 0.1;
  drawnRevision = navigation.revision;
}

new ResizeObserver(() => {
  renderer.setSize(...drawingSize(...screenSize(canvas), maxPixels), false);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.zoom = Math.min(camera.aspect / 1.25, 1);
  camera.updateProjectionMatrix();
}).observe(canvas);

showNotice();
await runFrames(engine, (dt) => {
  strollOn();
  gate.position.y = THREE.MathUtils.damp(gate.position.y, isOpen.checked ? -1.25 : 1.2, 8, dt);
  overlay.visible = showsMesh.checked;
  if (overlay.visible && drawnRevision !== navigation.revision) drawMesh();
  engine.update(dt);
  renderer.render(scene, camera);
});
