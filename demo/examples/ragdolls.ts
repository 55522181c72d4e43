import { explode, footPlacement, locomotion, ragdoll, standOnGround } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { vec3 } from 'wgpu-matrix';
import { COLORS, ORANGE } from '../shared/colors.js';
import { button, readout, toggle } from '../shared/controls.js';
import { onTap } from '../shared/gestures.js';
import { loadStuntman } from '../shared/models/get-up.js';
import { createBoulder } from '../shared/models/props.js';
import { element } from '../shared/page.js';
import { askedCount, chooseQuality } from '../shared/quality.js';
import { unproject } from '../shared/screen.js';
import { createStage } from '../shared/stage.js';
import { boulders, ground, groundHit, heightAt, randomPoint } from './ragdolls-arena.js';

const { engine, renderer, viewProjection, run } = await createStage({
  distance: 17,
  pitch: 0.42,
  target: [0, 1, 1.5],
});
const { startCount, triangleBudget } = chooseQuality(engine.device);
renderer.setScenery({
  ground: { heightfield: ground, color: [0.2, 0.24, 0.13] },
  sun: { direction: [-0.7, 0.75, -0.2] },
});

const crowd = await engine.createCrowd({
  character: await loadStuntman(),
  graph: locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true }),
  modifiers: [
    standOnGround({ ground }),
    footPlacement({ ground }),
    ragdoll({ ground, colliders: boulders, getUp: { faceUp: 'upFromBack', faceDown: 'upFromFront' } }),
  ],
  triangleBudget,
});
const rocks = await engine.createCrowd({ character: createBoulder() });
await Promise.all([renderer.add(crowd), renderer.add(rocks)]);

// Everyone strolls about. An agent that falls is not steered until it is up again.
const agents = await createAgents(engine);
const [walkers, obstacles] = [agents.add(crowd), agents.add(rocks)];
for (const { center, radius } of boulders)
  obstacles.set(rocks.spawn({ position: center, scale: radius }), { radius });
const ids = Array.from({ length: askedCount() ?? Math.min(startCount, 300) }, (_, index) => {
  const id = crowd.spawn({ position: randomPoint() });
  crowd.setTint(id, COLORS[index % COLORS.length]);
  walkers.moveTo(id, randomPoint());
  return id;
});
for (const type of ['arrived', 'blocked'] as const)
  walkers.on(type, ({ id }) => walkers.moveTo(id, randomPoint()));

const ragdolls = crowd.ragdoll();
ragdolls.on('asleep', ({ id }) => ragdolls.getUp(id));

let blast = { position: [0, 0, 0], time: -3.5 };
function explodeAt(position: number[]): void {
  // From under the ground, it throws them upward.
  explode(engine, { position: vec3.add(position, [0, -1, 0]), radius: 6.5, speed: 13 });
  blast = { position, time: crowd.time };
}
function explodeAnywhere(): void {
  const [x, z] = [12 * Math.random() - 6, 9 * Math.random() - 3];
  explodeAt([x, heightAt(x, z), z]);
}

button('Explode', explodeAnywhere);
const explodesByItself = toggle('Keep exploding');
const hitsHard = toggle('Hit hard');
const showsCapsules = toggle('Show capsules');
showsCapsules.checked = false;
const show = readout();

onTap(element('canvas'), async (pointer) => {
  const [origin, far] = [1, 0.5].map((depth) => unproject(viewProjection(), [...pointer, depth]));
  const direction = [...vec3.normalize(vec3.subtract(far, origin))];
  const hit = await crowd.pick({ origin, direction });
  const impulse = (size: number): number[] => direction.map((part) => part * size);
  const onGround = groundHit(origin, direction);
  if (hit && hitsHard.checked) ragdolls.start(hit.id, { impulse: impulse(150), point: hit.point });
  else if (hit) ragdolls.flinch(hit.id, { impulse: impulse(40), point: hit.point });
  else if (onGround) explodeAt(onGround);
});

// Joints come back from the GPU a few frames late, so the capsules trail a little.
let joints: Float32Array | undefined;
let isReading = false;
async function readJoints(): Promise<void> {
  isReading = true;
  joints = await crowd.readJoints(ids.filter((id) => ragdolls.isDown(id)).slice(0, 30));
  isReading = false;
}

await run(() => {
  const sinceBlast = crowd.time - blast.time;
  if (explodesByItself.checked && sinceBlast > 4.5) explodeAnywhere();
  if (sinceBlast < 0.25) renderer.debug.sphere(blast.position, 26 * sinceBlast, ORANGE);
  if (showsCapsules.checked && !isReading) void readJoints();
  if (showsCapsules.checked && joints?.length)
    renderer.debug.ragdoll(crowd.character.skeleton, ragdolls.bodies, joints);
  show(`${ragdolls.counts.awake} of ${ids.length} are being simulated`);
});
