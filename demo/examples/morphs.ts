import { createClip } from 'phalanx-gpu';
import { GOLD, RED, TEAL } from '../shared/colors.js';
import { slider } from '../shared/controls.js';
import { createBlob } from '../shared/models/blob.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 0.7, 0], distance: 4.6, yaw: 0.1 });
const character = createBlob();

// Morph weights are tracks like any other, so they blend, fade and layer.
const hop = createClip({
  name: 'hop',
  skeleton: character.skeleton,
  duration: 2,
  tracks: [
    { morph: 'squash', times: [0, 0.3, 0.42, 0.65, 0.9, 1, 1.25], values: [0, 0.9, -0.4, 0, -0.3, 0.7, 0] },
    { morph: 'blink', times: [1.5, 1.58, 1.7], values: [0, 1, 0] },
    {
      joint: 'root',
      path: 'translation',
      times: [0.38, 0.47, 0.56, 0.65, 0.74, 0.83, 0.92],
      values: [0, 0.28, 0.45, 0.5, 0.45, 0.28, 0].flatMap((y) => [0, y, 0]),
    },
  ],
});
character.clips.set('hop', hop);

const crowd = await engine.createCrowd({ character });
await renderer.add(crowd);
const ids = crowd.spawnMany(3, { position: [-1.3, 0, 0, 0, 0, 0, 1.3, 0, 0] });
crowd.setTint(ids, [...TEAL, ...GOLD, ...RED]);
ids.forEach((id, index) => crowd.play(id, 'hop', { time: index * 0.6 }));

// `setMorph` wins over the clips, for one character or for many.
crowd.setMorph(ids[0], 'gasp', 1);
crowd.setMorph(ids[2], 'frown', 1);
for (const morph of ['smile', 'frown', 'gasp'])
  slider(morph, 0, 1, morph === 'smile' ? 1 : 0, (weight) => crowd.setMorph(ids[1], morph, weight));

await run();
