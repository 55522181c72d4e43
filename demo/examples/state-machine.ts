import { blendSpace1D, clip, stateMachine } from 'phalanx-gpu';
import { TEAL } from '../shared/colors.js';
import { button, readout, slider } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 1.15, 0], yaw: 0.8, distance: 4.3 });

const graph = stateMachine({
  start: 'idle',
  fade: 0.2,
  states: {
    idle: clip('idle'),
    move: blendSpace1D(
      'speed',
      [
        [1, clip('walk')],
        [6, clip('run')],
      ],
      { halfLife: 0.14 },
    ),
    leap: clip('leap', { loop: 'none' }),
    land: clip('land', { loop: 'none' }),
    roll: clip('roll', { loop: 'none' }),
  },
  transitions: [
    { from: 'idle', to: 'move', when: 'speed > 0.2' },
    { from: 'move', to: 'idle', when: 'speed <= 0.2' },
    { from: ['idle', 'move', 'land'], to: 'leap', trigger: 'jump', fade: 0.1 },
    { from: 'leap', to: 'land', switch: 'atEnd', auto: true, fade: 0.1 },
    { from: ['land', 'roll'], to: 'idle', switch: 'atEnd', auto: true, fade: 0.4 },
    // With no condition, only `travel` takes it. From any other state, `travel` finds the way here first.
    { from: 'move', to: 'roll' },
  ],
});

const crowd = await engine.createCrowd({ character: await loadActor(), graph });
await renderer.add(crowd);
const id = crowd.spawn();
crowd.setTint(id, TEAL);

slider('Speed', 0, 6, 1.2, (speed) => crowd.parameter('speed').set(id, speed));
button('Jump', () => crowd.parameter('jump').fire(id));
button('Travel to roll', () => crowd.travel(id, 'roll'));

const show = readout();
const history: string[] = [];
crowd.on('entered', ({ name }) => {
  history.push(name);
  show(history.slice(-8).join(' → '));
});

await run();
