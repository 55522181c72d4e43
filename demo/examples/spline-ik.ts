import { splineIk } from 'phalanx-gpu';
import { ORANGE } from '../shared/colors.js';
import { createTentacle } from '../shared/models/tentacle.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({ target: [0, 1.1, 0], distance: 3.8 });

const crowd = await engine.createCrowd({
  character: createTentacle(),
  modifiers: [splineIk({ name: 'curve', root: 'base', tip: 'tip', points: 3 })],
});
await renderer.add(crowd);
const id = crowd.spawn();
crowd.setTint(id, ORANGE);

// The curve runs from the root through point0, point1 and point2. The bones keep their lengths.
const points = [0, 1, 2].map((index) =>
  handle(`point${index}`, (time) => [0.35 * Math.sin(time * 1.3 - index * 1.7), 0.62 * (index + 1), 0]),
);

const curve = crowd.modifier('curve');
await run(() => {
  points.forEach(({ position }, index) => curve.setTarget(id, position, { target: `point${index}` }));
});
