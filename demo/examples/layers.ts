import { add2, blend2, clip, createClip, oneShot } from 'phalanx-gpu';
import { BLUE, GOLD, RED } from '../shared/colors.js';
import { button, slider } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ distance: 4.6 });
const character = await loadActor();

// An additive clip counts from a reference, here its own first frame. This one bends the back.
const bend = { path: 'rotation', times: [0, 1], values: [0, 0, 0, 1, 0.2, 0, 0, 0.98] } as const;
const tracks = ['spine', 'chest'].map((joint) => ({ joint, ...bend }));
character.clips.set('bow', createClip({ name: 'bow', skeleton: character.skeleton, tracks }));

const legs = blend2('pace', clip('idle'), clip('walk'));
const armed = blend2('guard', legs, clip('carry'), { mask: { subtrees: ['LeftShoulder', 'RightShoulder'] } });
const bowed = add2('bow', armed, clip('bow', { startAt: 1, loop: 'none' }), { reference: 'firstFrame' });
const graph = oneShot('wave', bowed, clip('wave'), {
  fadeIn: 0.25,
  fadeOut: 0.35,
  mask: { subtrees: ['RightShoulder'] },
});

const crowd = await engine.createCrowd({ character, graph });
await renderer.add(crowd);
const ids = crowd.spawnMany(3, { position: [-1.3, 0, 0, 0, 0, 0, 1.3, 0, 0] });
crowd.setTint(ids, [...RED, ...GOLD, ...BLUE]);
crowd.parameter('pace').set(ids, [0, 1, 1]);

const wave = crowd.oneShot('wave');
slider('Guard layer', 0, 1, 0, (amount) => crowd.parameter('guard').set(ids, amount));
slider('Additive bow', 0, 1, 0, (amount) => crowd.parameter('bow').set(ids, amount));
button('Wave', () => wave.fire(ids));
button('Fade out', () => wave.fadeOut(ids));

// Without input, the characters wave one after another.
let waveCount = 0;
await run((time) => {
  if (time > waveCount * 2.5) wave.fire(ids[waveCount++ % ids.length]);
});
