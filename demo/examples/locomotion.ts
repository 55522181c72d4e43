import { clip, footPlacement, locomotion, stateMachine } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { button, readout, slider, toggle } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({
  target: [0, 0.4, 0],
  distance: 9,
  pitch: 0.45,
});

const graph = stateMachine({
  fade: 0.15,
  states: {
    // It measures the clips, so it needs no speeds.
    move: locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true }),
    leap: clip('leap', { loop: 'none' }),
    land: clip('land', { loop: 'none' }),
  },
  transitions: [
    { from: 'move', to: 'leap' },
    { from: 'leap', to: 'land', switch: 'atEnd', auto: true },
    { from: 'land', to: 'move', switch: 'atEnd', auto: true, fade: 0.4 },
  ],
});
const crowd = await engine.createCrowd({
  character: await loadActor(),
  graph,
  modifiers: [footPlacement({ lock: true })],
});
await renderer.add(crowd);

const ids = [-1, 0, 1].map((x, index) => {
  const id = crowd.spawn({ position: [x, 0, 1.5] });
  crowd.setTint(id, COLORS[index * 2]);
  return id;
});

// Until it is dragged, the goal goes round slowly, then fast, and then waits.
const goal = handle(
  'goal',
  (time) => {
    const angle = 2 * Math.PI * Math.min((time % 10) / 7, 1) ** 2;
    return [2 * Math.sin(angle), 0, 2 * Math.cos(angle)];
  },
  true,
);
const placeOf = (index: number): number[] => [goal.position[0] + index - 1, 0, goal.position[2]];

let topSpeed = 0;
slider('Top speed', 0, 6, 4, (speed) => (topSpeed = speed));
toggle('Lock feet', (isOn) => crowd.modifier('footPlacement').setInfluence(ids, Number(isOn), { fade: 0.3 }));
button('Leap to the goal', () => {
  crowd.travel(ids, 'leap');
  // From any distance and heading, they arrive as the clip ends.
  crowd.alignTo(ids, { position: ids.flatMap((_, index) => placeOf(index)), yaw: 0 });
});
const show = readout();

await run(() => {
  ids.forEach((id, index) => {
    if (crowd.state(id) !== 'move') return;
    // The game gives only a velocity. The heading, the gait and the lean follow from it.
    const position = crowd.position(id);
    const offset = placeOf(index).map((value, axis) => value - position[axis]);
    const distance = Math.hypot(...offset);
    const speed = Math.min(2 * Math.max(distance - 0.1, 0), topSpeed);
    crowd.setMotion(id, { velocity: offset.map((value) => (value * speed) / (distance || 1)) });
  });
  const clips = crowd.activeClips(ids[1]).map(({ clip, weight }) => `${weight.toFixed(2)} ${clip}`);
  show([`${Math.hypot(...crowd.velocity(ids[1])).toFixed(2)} m/s`, ...clips].join('\n'));
});
