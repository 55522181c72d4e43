import { addEvents, clip } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { readout, slider } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 0.4, 0], distance: 7.5, pitch: 0.55 });
const character = await loadMannequin();

// glTF has no events, so add them. Each event names the foot that comes down.
const steps = [
  { name: 'footstep', time: 0.15, payload: 'LeftFoot' },
  { name: 'footstep', time: 0.82, payload: 'RightFoot' },
];
character.clips.set('walk', addEvents(character.clips.get('walk'), steps));

// This clip walks on the spot. 'auto' gives it the speed at which its feet pass over the ground.
const crowd = await engine.createCrowd({
  character,
  graph: clip('walk', { velocity: 'auto' }),
  rootMotion: true,
});
await renderer.add(crowd);

const RADIUS = 2.2;
const ids = [0, 2.1, 4.2].map((angle, index) => {
  const id = crowd.spawn({ position: [Math.sin(angle) * RADIUS, 0, Math.cos(angle) * RADIUS] });
  crowd.setTint(id, COLORS[index * 2]);
  crowd.seek(id, index * 0.4);
  return id;
});
slider('Time scale', 0, 3, 1, (speed) => crowd.setSpeed(ids, speed));

const show = readout();
const marks: number[][] = [];
crowd.on('event', 'footstep', ({ id, payload, time }) => {
  const [x, , z] = crowd.jointMatrix(id, payload as string).slice(12);
  if (marks.push([x, 0, z]) > 18) marks.shift();
  show(`${time.toFixed(2)} s: ${payload} of character ${ids.indexOf(id) + 1}`);
});

await run(() => {
  // The game only steers, here round a circle. The clip does the moving.
  for (const id of ids) {
    const [x, , z] = crowd.position(id);
    const heading = Math.atan2(x, z) + Math.PI / 2 + (Math.hypot(x, z) - RADIUS);
    crowd.setTransform(id, { rotation: [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)] });
  }
  marks.forEach((mark) => renderer.debug.sphere(mark, 0.08));
});
