// The shortcut for characters that cruise must give what the general passes give. A `turnRate` of its own keeps a twin off it.
import { expect, test } from 'vitest';
import { gpuPosition } from '../control/rig.js';
import { disguise } from '../root-motion/walker.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { DT, move, oneWalker, walker } from './walking.js';

const SECONDS = 20;
const TURN_RATE = 4;

test.each([
  ['strafes', {}, {}],
  ['one direction', { gaits: ['walk', 'run'], randomStart: true }, {}],
  ['turn clips', { turns: ['turnLeft', 'turnRight'] }, {}],
  ['a model that faces elsewhere', {}, { yaw: 2, scale: 0.5 }],
])('with %s, a character that cruises moves and steps like its twin', (name, options, model) => {
  const random = seededRandom(name.length);
  const character = walker((clip) => disguise(clip, model));
  const graph = move({ ...options, turnRate: TURN_RATE });
  const twins = [0, 1].map(() => oneWalker({ character, graph, transform: { scale: 1.3 } }));
  const footsteps = [[], []];
  let [speed, heading, curve] = [0, 0, 0];
  for (let frame = 0; frame < SECONDS / DT; frame++) {
    if (random() < 0.005) [speed, heading] = [Math.max(random() * 4 - 1, 0), random() * 7];
    if (random() < 0.02) curve = random() * 6 - 3;
    speed = Math.abs(speed + (random() - 0.45) * 0.1);
    heading += curve * DT;
    const velocity = [speed * Math.sin(heading), 0.1, speed * Math.cos(heading)];
    twins.forEach(({ crowd, id, run }, i) => {
      crowd.setMotion(id, { velocity, turnRate: i === 1 ? TURN_RATE : undefined });
      footsteps[i].push(...run(DT).filter(({ name }) => name === 'footstep'));
    });
    if (frame % 10 > 0) continue;
    const [fast, general] = twins.map(({ crowd, id }) => [
      ...crowd.jointMatrix(id, 'LeftFoot').slice(12),
      ...gpuPosition(crowd, id),
      ...crowd.controller.source.transforms.f32.subarray(0, 8),
    ]);
    expect(maxDifference(fast, general), `frame ${frame}`).toBeLessThan(5e-3);
  }
  expect(footsteps[0].map(({ time }) => time)).toEqual(
    footsteps[1].map(({ time }) => expect.closeTo(time, 2)),
  );
  const shares = twins.map(({ crowd }) => (crowd.controller.mover.gaits.cruise.count * DT) / SECONDS);
  expect(shares[0]).toBeGreaterThan(0.25);
  expect(shares[1]).toBe(0);
});
