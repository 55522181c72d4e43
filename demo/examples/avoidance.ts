import { footPlacement, locomotion } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { COLORS } from '../shared/colors.js';
import { button, readout } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { chooseQuality } from '../shared/quality.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, setDistance, handle, run } = await createStage({ distance: 20, pitch: 0.6 });
const { startCount: count, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({
  character: await loadMannequin(),
  graph: locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true }),
  modifiers: [footPlacement({ lock: true })],
  triangleBudget,
});
await renderer.add(crowd);

// Rings of people, who face the middle.
const rings = Math.ceil(Math.sqrt(count) / 5);
const radius = Math.max(count / rings / 6, 4);
const ids = Array.from({ length: count }, (_, index) => {
  const angle = (2 * Math.PI * index) / count;
  const distance = radius + (index % rings);
  const id = crowd.spawn({
    position: [-distance * Math.sin(angle), 0, -distance * Math.cos(angle)],
    rotation: [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)],
  });
  crowd.setTint(id, COLORS[Math.floor((index / count) * COLORS.length)]);
  return id;
});
setDistance(2.6 * (radius + rings));

const agents = await createAgents(engine);
const walkers = agents.add(crowd, { radius: 0.3 });
walkers.set(ids, { speed: ids.map(() => 1.2 + 0.4 * Math.random()) });

// When the last one is there, they all go back.
let goals = ids.flatMap((id) => [...crowd.position(id)]);
let walking = 0;
function swapSides(): void {
  goals = goals.map((value) => -value);
  const toMiddle = ids.map((_, index) => Math.atan2(-goals[3 * index], -goals[3 * index + 2]));
  walkers.moveTo(ids, goals, { yaw: toMiddle });
  walking = count;
}
walkers.on('arrived', () => walking--);
walkers.on('blocked', () => walking--);

// The game moves the hero, with setMotion. Agents make way, and cannot push back.
const hero = crowd.spawn({ scale: 1.4 });
crowd.setTint(hero, [0.06, 0.06, 0.07]);
walkers.set(hero, { radius: 0.6 });
const target = handle('hero', (time) => [0.6 * radius * Math.sin(time / radius), 0, 0], true);

button('Shove', () => {
  const center = crowd.position(hero);
  for (const id of walkers.findWithin({ center, radius: 8 })) {
    const away = crowd.position(id).map((value, axis) => value - center[axis]);
    const distance = Math.hypot(...away) || 1;
    walkers.push(
      id,
      away.map((value) => (value / distance) * (8 - distance / 2)),
    );
  }
});
button('Swap sides', swapSides);
const show = readout();

await run(() => {
  if (walking === 0) swapSides();
  const offset = crowd.position(hero).map((value, axis) => target.position[axis] - value);
  const rate = Math.min(2, 4 / Math.hypot(...offset));
  crowd.setMotion(hero, { velocity: offset.map((value) => value * rate) });
  show(`${count - walking} of ${count} are there`);
});
