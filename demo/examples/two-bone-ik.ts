import { clip, twoBoneIk } from 'phalanx-gpu';
import { BLUE } from '../shared/colors.js';
import { slider } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({ distance: 3.4 });

const crowd = await engine.createCrowd({
  character: await loadMannequin(),
  graph: clip('idle'),
  modifiers: [
    twoBoneIk({ name: 'arm', tip: 'RightHand', softness: 0.05 }),
    // Without a pole, the knee keeps the direction that the clip gives it.
    twoBoneIk({ name: 'leg', tip: 'LeftFoot', keepTipRotation: true }),
  ],
});
await renderer.add(crowd);
const id = crowd.spawn();
crowd.setTint(id, BLUE);

const [arm, leg] = [crowd.modifier('arm'), crowd.modifier('leg')];
const hand = handle('hand', (time) => [
  -0.4 + 0.15 * Math.cos(time * 2),
  1.5 + 0.2 * Math.sin(time * 2),
  0.1,
]);
const elbow = handle('elbow’s pole', () => [-0.8, 0.9, -0.2]);
const foot = handle('foot', (time) => [0.25, 0.35 + 0.2 * Math.sin(time), 0.3]);
slider('Influence', 0, 1, 1, (influence) => [arm, leg].forEach((limb) => limb.setInfluence(id, influence)));

await run(() => {
  arm.setTarget(id, hand.position);
  arm.setTarget(id, elbow.position, { target: 'pole' });
  leg.setTarget(id, foot.position);
});
