import RAPIER from '@dimforge/rapier3d-compat';
import { locomotion, ragdoll } from 'phalanx-gpu';
import { BLUE, GOLD, IVORY, RED, TEAL } from '../shared/colors.js';
import { button, readout } from '../shared/controls.js';
import { loadStuntman } from '../shared/models/get-up.js';
import { createCrate } from '../shared/models/props.js';
import { chooseQuality } from '../shared/quality.js';
import { createStage } from '../shared/stage.js';
import { createBodies, showBodies } from './rapier-ragdoll.js';

const { engine, renderer, run } = await createStage({
  distance: 9,
  pitch: 0.35,
  yaw: 0.1,
  target: [1.2, 0.9, 0],
});
const { startCount, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({
  character: await loadStuntman(),
  graph: locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true }),
  modifiers: [ragdoll({ getUp: { faceUp: 'upFromBack', faceDown: 'upFromFront' } })],
  triangleBudget,
});
const crates = await engine.createCrowd({ character: createCrate() });
await Promise.all([renderer.add(crowd), renderer.add(crates), RAPIER.init()]);
const ragdolls = crowd.ragdoll();

// The onlookers are in the same crowd as the runners, and Rapier knows nothing of them.
const columns = Math.ceil(Math.sqrt(startCount) * 2);
for (let index = 0; index < startCount; index++) {
  const x = (index % columns) - columns / 2 + 0.4 * Math.random();
  const id = crowd.spawn({ position: [x, 0, -5 - Math.floor(index / columns) - 0.4 * Math.random()] });
  crowd.setTint(id, [IVORY, TEAL, BLUE][Math.floor(Math.random() * 3)]);
}
const runners = [crowd.spawn(), crowd.spawn(), crowd.spawn()];
crowd.setTint(runners, RED);

const SIZE = 0.5;
const crateIds = crates.spawnMany(35, { scale: SIZE });
crateIds.forEach((id, index) => crates.setTint(id, index % 2 ? IVORY : GOLD));
const dolls = new Map<number, RAPIER.RigidBody[]>();
let world: RAPIER.World;
let crateBodies: RAPIER.RigidBody[];
/** Seconds that Rapier has simulated, and the crowd's time when it began. */
let [simulated, startTime] = [0, 0];

function startOver(): void {
  world?.free();
  world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(100, 1, 100).setTranslation(0, -1, 0).setFriction(1));
  crateBodies = Array.from(crateIds, (_, index) => {
    const [y, z] = [(Math.floor(index / 7) + 0.5) * SIZE, ((index % 7) - 3) * SIZE * 1.05];
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(0, y, z));
    world.createCollider(RAPIER.ColliderDesc.cuboid(SIZE / 2, SIZE / 2, SIZE / 2).setMass(1.5), body);
    return body;
  });
  dolls.clear();
  ragdolls.stop(runners);
  runners.forEach((id, index) =>
    crowd.teleport(id, { position: [-5 - 1.5 * Math.random(), 0, 1.1 * (index - 1)], yaw: Math.PI / 2 }),
  );
  crowd.setMotion(runners, { velocity: [5, 0, 0] });
  [simulated, startTime] = [0, crowd.time];
}

function dive(id: number): void {
  const bodies = createBodies(world, crowd, id);
  for (const body of bodies)
    body.applyImpulse({ x: body.translation().y * body.mass(), y: 3 * body.mass(), z: 0 }, true);
  dolls.set(id, bodies);
}

startOver();
button('Again', startOver);
const show = readout();

await run((_, dt) => {
  const time = crowd.time - startTime;
  if (time > 8) return startOver();
  for (const id of runners) if (time < 3 && !dolls.has(id) && crowd.position(id)[0] > -2.5) dive(id);
  for (; simulated < time + dt; simulated += world.timestep) world.step();
  crates.setTransform(crateIds, {
    position: crateBodies.map((body) => body.translation()),
    rotation: crateBodies.map((body) => body.rotation()),
  });
  for (const [id, bodies] of dolls) {
    showBodies(crowd, id, bodies);
    if (time < 4.5) continue;
    for (const body of bodies) world.removeRigidBody(body);
    dolls.delete(id);
    ragdolls.getUp(id);
  }
  show(`Rapier has ${world.bodies.len()} bodies`);
});
