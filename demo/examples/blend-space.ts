import { blendSpace2D, clip } from 'phalanx-gpu';
import { IVORY, ORANGE } from '../shared/colors.js';
import { readout } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({
  target: [0, 0.5, 0.5],
  distance: 5,
  pitch: 0.45,
});

// Each clip sits at a point: x is to the character's left, and z ahead.
const gaits: [[number, number], string][] = [
  [[0, 0], 'idle'],
  [[0, 1], 'walk'],
  [[0, 2], 'run'],
  [[0, -1], 'back'],
  [[1, 0], 'strafeLeft'],
  [[-1, 0], 'strafeRight'],
];
const graph = blendSpace2D(
  ['x', 'z'],
  gaits.map(([point, name]) => [point, clip(name)]),
  { halfLife: 0.07 },
);

const crowd = await engine.createCrowd({ character: await loadActor(), graph });
await renderer.add(crowd);
const id = crowd.spawn();
crowd.setTint(id, ORANGE);

const velocity = handle(
  'velocity',
  (time) => [Math.sin(time * 0.5), 0, 0.5 + 1.4 * Math.cos(time * 0.5)],
  true,
);
const show = readout();

await run(() => {
  const [x, , z] = velocity.position;
  crowd.parameter('x').set(id, x);
  crowd.parameter('z').set(id, z);

  const weights = new Map(crowd.activeClips(id).map(({ clip, weight }) => [clip, weight]));
  show([...weights].map(([name, weight]) => `${weight.toFixed(2)} ${name}`).join('\n'));
  for (const [[x, z], name] of gaits) {
    const weight = weights.get(name) ?? 0;
    renderer.debug.sphere([x, 0, z], 0.03 + 0.12 * weight, IVORY);
    if (weight > 0) renderer.debug.line([x, 0, z], velocity.position);
  }
});
