import { blend2, clip, oneShot } from 'phalanx-gpu';
import { BLUE, RED } from '../shared/colors.js';
import { button, toggle } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createShield, createSpear, createSword } from '../shared/models/props.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 1.25, 0], distance: 4.8 });

const armed = blend2(1, clip('walk'), clip('carry'), {
  mask: { subtrees: ['LeftShoulder', 'RightShoulder'] },
});
const graph = oneShot('slash', armed, clip('slash'), {
  fadeIn: 0.1,
  fadeOut: 0.1,
  mask: { subtrees: ['RightShoulder'] },
});
const soldiers = await engine.createCrowd({ character: await loadActor(), graph });
let ids = soldiers.spawnMany(2, { position: [-0.8, 0, 0, 0.8, 0, 0] });
soldiers.setTint(ids, [...RED, ...BLUE]);

// A prop is a crowd like any other. It could have clips, springs and tints of its own.
const swords = await engine.createCrowd({ character: createSword() });
const spears = await engine.createCrowd({ character: createSpear() });
const shields = await engine.createCrowd({ character: createShield() });
await Promise.all([soldiers, swords, spears, shields].map((crowd) => renderer.add(crowd)));

const [sword, spear] = [swords.spawn(), spears.spawn()];
function handOut(): void {
  swords.attach(sword, soldiers, ids[0], 'RightHand');
  spears.attach(spear, soldiers, ids[1], 'RightHand');
}
handOut();
shields.attach(shields.spawnMany(2), soldiers, ids, 'LeftLowerArm');

toggle('Shields', (isOn) => shields.setVisible(shields.ids(), isOn));
button('Swap weapons', () => {
  ids = ids.reverse();
  handOut();
});

let slashes = 0;
await run((time) => {
  if (time < slashes * 2) return;
  soldiers.oneShot('slash').fire(ids[0]);
  slashes++;
});
