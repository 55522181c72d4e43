import { retarget, type Character, type Crowd } from 'phalanx-gpu';
import { IVORY, ORANGE, TEAL } from '../shared/colors.js';
import { button, readout } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { createRobot } from '../shared/models/robot.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ target: [0, 1.1, 0], distance: 5.2 });
const CLIPS = ['walk', 'run', 'idle', 'roll'];
const mannequin = await loadMannequin();
const stubby = createRobot({ leg: 0.42, arm: 0.5, torso: 0.5, girth: 0.085 });
const lanky = createRobot({ leg: 1.25, arm: 0.9, torso: 0.55, girth: 0.05 });

// No bone map is given: it is worked out from names and shapes. The source could as well be a BVH or VRMA file.
const show = readout();
for (const robot of [stubby, lanky]) {
  const { clips, boneMap } = await retarget(mannequin, robot, { clips: CLIPS, pinFeet: true });
  robot.clips.add('', clips);
  const pairs = ['Hips', 'LeftLowerLeg', 'RightLowerArm'].map(
    (bone) => `${boneMap.source[bone]} → ${boneMap.target[bone]}`,
  );
  show(pairs.join('\n'));
}

async function place(character: Character, x: number, tint: number[]): Promise<Crowd> {
  const crowd = await engine.createCrowd({ character });
  await renderer.add(crowd);
  crowd.setTint(crowd.spawn({ position: [x, 0, 0] }), tint);
  return crowd;
}
const crowds = await Promise.all([
  place(stubby, -1.4, ORANGE),
  place(mannequin, 0, IVORY),
  place(lanky, 1.4, TEAL),
]);

const play = (name: string): void => crowds.forEach((crowd) => crowd.play(crowd.ids(), name, { fade: 0.25 }));
for (const name of CLIPS) button(name, () => play(name));
play('walk');

await run();
