import { clip, createHeightfield, footPlacement, standOnGround } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { toggle } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ distance: 7.5, pitch: 0.3, yaw: 0 });

const SIDE = 65;
const heights = Array.from({ length: SIDE * SIDE }, (_, index) => {
  const [x, z] = [index % SIDE, Math.floor(index / SIDE)].map((cell) => (cell - 32) / 8);
  return Math.max(1 - (x * x + z * z) / 16, 0) * (0.5 + 0.3 * Math.sin(x * 2.2) * Math.cos(z * 1.9));
});
const ground = createHeightfield({ heights, columns: SIDE, cellSize: 1 / 8, origin: [-4, -4] });
renderer.setScenery({ ground: { heightfield: ground, tileSize: 0.5 } });

const crowd = await engine.createCrowd({
  character: await loadMannequin(),
  graph: clip('walk', { velocity: 'auto' }),
  rootMotion: true,
  // The game keeps everyone at y = 0. standOnGround lifts them, and footPlacement fits their legs to the ground.
  modifiers: [standOnGround({ ground }), footPlacement({ ground })],
});
await renderer.add(crowd);

const east = [0, Math.SQRT1_2, 0, Math.SQRT1_2];
const ids = [-1.5, 0, 1.5].map((z, index) => {
  const id = crowd.spawn({ position: [-z - 1.5, 0, z], rotation: east });
  crowd.setTint(id, COLORS[index * 2]);
  return id;
});
toggle('Foot placement', (isOn) =>
  crowd.modifier('footPlacement').setInfluence(ids, Number(isOn), { fade: 0.3 }),
);

await run(() => {
  for (const id of ids) {
    const [x, y, z] = crowd.position(id);
    if (x > 3.5) crowd.teleport(id, { position: [-3.5, y, z] });
  }
});
