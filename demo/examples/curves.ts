import { addCurves, addMaterialCurves } from 'phalanx-gpu';
import { BLUE, GOLD, TEAL } from '../shared/colors.js';
import { button } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 0.7, 0], distance: 5, yaw: 0.4 });

// The materials say what each curve does.
const character = addMaterialCurves(await loadActor(), [
  { curve: 'flash', property: 'emissive', amount: [1.5, 0.15, 0.05] },
  { curve: 'dissolve', property: 'opacity', amount: [-1] },
]);

// The clips say when. Curves blend and fade with the pose, and are 0 in a clip that lacks them.
const { clips } = character;
const flash = { name: 'flash', times: [0, 0.1, 0.5], values: [1, 1, 0] };
const dissolve = { name: 'dissolve', times: [0.7, 2], values: [0, 1] };
clips.set('hit', addCurves(clips.get('land'), [flash]));
clips.set('die', addCurves(clips.get('collapse'), [flash, dissolve]));

const crowd = await engine.createCrowd({ character });
await renderer.add(crowd);
const ids = crowd.spawnMany(3, { position: [-1.3, 0, 0, 0, 0, 0, 1.3, 0, 0] });
crowd.setTint(ids, [...TEAL, ...GOLD, ...BLUE]);
crowd.play(ids, 'idle', { randomStart: true });

function strike(targets: number | Uint32Array, clip: 'hit' | 'die'): void {
  crowd.play(targets, clip, { fade: 0.05, loop: 'none', restart: true });
  crowd.queue(targets, 'idle', { fade: 0.4 });
}
button('Hit', () => strike(ids, 'hit'));
button('Dissolve', () => strike(ids, 'die'));

// Without input, the characters are struck in turn, and every other blow is fatal.
let blows = 0;
await run((time) => {
  if (time > blows * 1.5) strike(ids[blows % ids.length], blows++ % 2 ? 'die' : 'hit');
});
