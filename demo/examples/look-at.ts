import { clip, lookAt } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { toggle } from '../shared/controls.js';
import { loadHoplite } from '../shared/models/hoplite.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({ target: [0, 1.15, 0], distance: 4.6, yaw: 0 });

const crowd = await engine.createCrowd({
  character: await loadHoplite(),
  graph: clip('idle'),
  modifiers: [lookAt({ joints: { Chest: 1, Neck: 2, Head: 3 }, yaw: 1.4, pitch: 0.8, halfLife: 0.08 })],
});
await renderer.add(crowd);

const ids = [-1.5, -0.5, 0.5, 1.5].map((x, index) => {
  const id = crowd.spawn({ position: [x, 0, Math.abs(x) * 0.4 - 0.5] });
  crowd.setTint(id, COLORS[index + 1]);
  crowd.seek(id, index * 0.7);
  return id;
});

const look = crowd.modifier('lookAt');
const target = handle('target', (time) => [1.4 * Math.cos(time * 0.8), 1.6 + 0.6 * Math.sin(time * 1.3), 1]);
// The fade runs on the GPU.
toggle('Pay attention', (isOn) => look.setInfluence(ids, Number(isOn), { fade: 0.5 }));

await run(() => look.setTarget(ids, target.position));
