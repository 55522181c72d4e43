// An ordinary three.js scene, made of boxes.
import * as THREE from 'three/webgpu';

type Span = [from: number, to: number];

const paint = (color: string): THREE.Material => new THREE.MeshLambertMaterial({ color });
const [PAVING, STONE, TRIM, TILES] = ['#b9a98f', '#d9c19a', '#f1e6d0', '#b5563a'].map(paint);
const [WOOD, LEAVES, WATER, GLASS] = ['#6b4226', '#55763a', '#4aa3b5', '#3a4654'].map(paint);
const TERRACE = 3;
const STEPS = 18;

/** All that people walk on or round. */
export const town = new THREE.Group();

function add(geometry: THREE.BufferGeometry, material: THREE.Material, ...position: number[]): THREE.Mesh {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.fromArray(position);
  mesh.castShadow = mesh.receiveShadow = true;
  town.add(mesh);
  return mesh;
}

function box(material: THREE.Material, ...spans: [x: Span, y: Span, z: Span]): THREE.Mesh {
  const size = spans.map(([from, to]) => Math.abs(to - from));
  return add(new THREE.BoxGeometry(...size), material, ...spans.map(([from, to]) => (from + to) / 2));
}

function stairs(x: Span, [foot, top]: Span): void {
  for (let step = 0; step < STEPS; step++) {
    const z = [step, step + 1].map((edge) => foot + ((top - foot) * edge) / STEPS) as Span;
    const height = (TERRACE * (step + 1)) / STEPS;
    box(step % 2 ? TRIM : STONE, x, [0, height], z);
  }
}

function house(x: number, y: number, z: number, height: number, color: string): void {
  box(paint(color), [x - 2, x + 2], [y, y + height], [z - 2, z + 2]);
  add(new THREE.ConeGeometry(3.2, 1.6, 4).rotateY(Math.PI / 4), TILES, x, y + height + 0.8, z);
  box(WOOD, [x - 0.5, x + 0.5], [y, y + 2.1], [z, z + 2.03]);
  for (let sill = y + 1; sill < y + height - 1.2; sill += 2)
    for (const at of [-1.25, 1.25]) {
      box(GLASS, [x + at - 0.3, x + at + 0.3], [sill, sill + 0.9], [z - 2.03, z + 2.03]);
      box(GLASS, [x - 2.03, x + 2.03], [sill, sill + 0.9], [z + at - 0.3, z + at + 0.3]);
    }
}

function tree(x: number, y: number, z: number): void {
  add(new THREE.CylinderGeometry(0.15, 0.2, 2.6, 8), WOOD, x, y + 1.3, z);
  add(new THREE.IcosahedronGeometry(1.2, 1), LEAVES, x, y + 3.3, z);
}

// A square in front, and a street that runs between two terraces to a yard behind.
box(PAVING, [-16, 16], [-1, 0], [-19, 15]);
for (const side of [-1, 1]) {
  const x = (from: number, to: number): Span => [side * from, side * to];
  const rail: Span = [TERRACE, TERRACE + 0.7];
  box(STONE, x(3, 16), [0, TERRACE], [-12, 1]);
  stairs(x(6, 10), [7, 1]);
  box(TRIM, x(3, 6), rail, [0.7, 1]);
  box(TRIM, x(10, 16), rail, [0.7, 1]);
  box(TRIM, x(3, 3.3), rail, [-5.3, 0.7]);
  box(TRIM, x(3, 3.3), rail, [-12, -8.7]);
  box(TRIM, x(1.5, 3), [0, 2.6], [0.4, 1]);
  house(side * 13.5, TERRACE, -9.5, 4.6, side < 0 ? '#e8b86a' : '#f1e6d0');
  tree(side * 13.5, 0, 11);
}
house(-13.5, TERRACE, -3.5, 3, '#f1e6d0');
house(-7, 0, -16, 6.6, '#d98a6a');
tree(13, TERRACE, -2.5);
stairs([6, 10], [-17, -12]);

/** The height of the street, the stairs and the terraces. It leaves out the bridge. */
export function groundHeight(x: number, z: number): number {
  if (Math.abs(x) < 3) return 0;
  const front = Math.abs(Math.abs(x) - 8) < 2 ? (7 - z) / 6 : Number(z < 1);
  const back = Math.abs(x - 8) < 2 ? (z + 17) / 5 : Number(z > -12);
  return (Math.ceil(THREE.MathUtils.clamp(Math.min(front, back), 0, 1) * STEPS) * TERRACE) / STEPS;
}

// The bridge over the street, and the fountain.
box(STONE, [-3, 3], [TERRACE - 0.4, TERRACE], [-9, -5]);
for (const z of [-9, -5.3]) box(TRIM, [-3, 3], [TERRACE, TERRACE + 0.7], [z, z + 0.3]);
add(new THREE.CylinderGeometry(1.7, 1.7, 0.6, 20), TRIM, 0, 0.3, 9.5);
add(new THREE.CylinderGeometry(1.45, 1.45, 0.62, 20), WATER, 0, 0.31, 9.5);
add(new THREE.CylinderGeometry(0.35, 0.15, 1.7, 12), TRIM, 0, 0.85, 9.5);

export const scene = new THREE.Scene();
scene.background = new THREE.Color('#bcd6e8');
const sun = new THREE.DirectionalLight('#fff0dd', 2.4);
sun.position.set(-14, 30, 20);
sun.castShadow = true;
sun.shadow.mapSize.set(2048, 2048);
sun.shadow.normalBias = 0.04;
Object.assign(sun.shadow.camera, { left: -26, right: 26, top: 26, bottom: -26 });
scene.add(town, sun, new THREE.HemisphereLight('#cfe0ff', '#8a6a4a', 1.4));

/** It shuts the street off from the square. It is not in `town`, which is baked with the gateway open. */
export const gate = box(WOOD, [-1.5, 1.5], [0, 2.4], [0.6, 0.8]);
scene.add(gate);
