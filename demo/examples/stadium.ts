import { clip, oneShot, randomChoice } from 'phalanx-gpu';
import { GOLD, IVORY, RED, TEAL } from '../shared/colors.js';
import { slider } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { chooseQuality } from '../shared/quality.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run, setDistance } = await createStage({ pitch: 0.55 });
const { isSoftware, startCount, triangleBudget } = chooseQuality(engine.device);
const count = isSoftware ? startCount : startCount * 25;

// Far spectators share their poses by default. They keep their own seats, tints and times.
const watching = randomChoice(['idle', 'cheer'], {
  weights: [4, 1],
  autoAdvance: true,
  fade: 0.3,
  randomStart: true,
});
const graph = oneShot('wave', watching, clip('cheer'), {
  fadeIn: 0.3,
  fadeOut: 0.4,
  mask: { subtrees: ['Chest'] },
});
const crowd = await engine.createCrowd({ character: await loadActor(), graph, triangleBudget });
await renderer.add(crowd);

// One spiral of seats, 0.7 m apart, that rises as it widens.
const pitchRadius = Math.sqrt(count) / 4 + 1;
const angles: number[] = [];
const position: number[] = [];
let radius = pitchRadius;
for (let angle = 0; angles.length < count; angle += 0.7 / radius) {
  radius = pitchRadius + angle / (2 * Math.PI);
  position.push(radius * Math.sin(angle), (radius - pitchRadius) * 0.3, radius * Math.cos(angle));
  angles.push(angle % (2 * Math.PI));
}
const ids = crowd.spawnMany(count, { position, yaw: angles.map((angle) => angle + Math.PI) });
const tintAt = (angle: number, seat: number): number[] =>
  (angle < Math.PI ? [RED, GOLD] : [TEAL, IVORY])[Number(seat % 5 === 0)];
crowd.setTint(ids, angles.flatMap(tintAt));
setDistance(radius * 2.2);

slider('Share poses below', 0, 0.2, 0.02, (poses) => crowd.setLimits({ animationLod: { poses } }));

// The wave goes round in 16 s. Each spectator gets it a quarter of a lap ahead, with a delay.
let quarter = 0;
await run((time) => {
  if (time < quarter * 4) return;
  const start = ((quarter++ % 4) * Math.PI) / 2;
  angles.forEach((angle, seat) => {
    const delay = ((angle - start) / (2 * Math.PI)) * 16;
    if (delay >= 0 && delay < 4) crowd.oneShot('wave').fire(ids[seat], { delay });
  });
});
