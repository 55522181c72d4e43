// The kernel solves the gaits for itself. It must draw what `jointMatrix` gives, which the tests without a GPU judge.
import { add2, blend2, clip, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { DT, move, walker } from './walking.js';

/** Metres, or about radians. It allows for the packing of clips. */
const TOLERANCE = 3e-3;

const gpu = useEngine();
const character = walker();
const turns = ['turnLeft', 'turnRight'];

async function expectDrawnAsComputed(crowd, ids, message) {
  const drawn = await crowd.readJoints(ids);
  const expected = ids.flatMap((id) =>
    character.skeleton.names.flatMap((name) => crowd.jointMatrix(id, name)),
  );
  expect(maxDifference(drawn, expected), message).toBeLessThan(TOLERANCE);
}

const GRAPHS = {
  'one gait': move({ gaits: ['walk'] }),
  'strafes and turns': move({ turns }),
  'a wide gap between directions': move({ gaits: ['walk', 'back'], lean: 2 }),
  'layers and masks': add2(
    0.5,
    blend2(0.7, move(), clip('left'), { mask: { subtrees: ['Spine'] } }),
    move({ gaits: ['run'] }),
  ),
  'two nodes in a machine': stateMachine({
    states: { free: move({ turns }), sneak: move({ gaits: ['walk', 'back'] }), stand: clip('idle') },
    transitions: [
      { from: 'free', to: 'sneak', when: 'groundSpeed() < 1', fade: 0.4 },
      { from: 'sneak', to: 'stand', when: 'groundSpeed() == 0', fade: 0.4, curve: 'inertial' },
      { from: '*', to: 'free', when: 'groundSpeed() > 2', fade: 0.4 },
    ],
  }),
};

const CROWDS = {
  ...Object.fromEntries(Object.entries(GRAPHS).map(([name, graph]) => [name, { graph }])),
  'too few blend entries': { graph: move({ turns }), maxBlendEntries: 3 },
};

test.each(Object.keys(CROWDS))('with %s, readJoints is what jointMatrix gives', async (name) => {
  const random = seededRandom(name.length);
  const crowd = await gpu.crowd({ character, ...CROWDS[name] });
  const ids = [...crowd.spawnMany(12, { scale: 0.8 })];
  for (let round = 0; round < 10; round++) {
    for (const id of ids.filter(() => random() < 0.6)) {
      const [speed, heading] = [Math.max(random() * 4 - 1, 0), random() * 7];
      const velocity = [speed * Math.sin(heading), 0, speed * Math.cos(heading)];
      crowd.setMotion(id, { velocity, yaw: random() < 0.5 ? random() * 7 : undefined });
    }
    // In the long rounds the characters fall asleep, and the GPU carries their phase forward.
    for (let frame = 0; frame < (round % 3 === 2 ? 150 : 7); frame++) gpu.engine.advance(DT);
    gpu.engine.update(DT);
    await expectDrawnAsComputed(crowd, ids, `round ${round}`);
  }
});

test('a leaning character carries its attachments, and is detached without a jump', async () => {
  const options = { character, graph: move({ lean: 2 }) };
  const [parents, children] = [await gpu.crowd(options), await gpu.crowd(options)];
  const [parent, child] = [parents.spawn(), children.spawn()];
  children.attach(child, parents, parent, 'LeftHand');
  for (let frame = 0; frame < 60; frame++) {
    const velocity = [3 * Math.sin(frame * DT), 0, 3 * Math.cos(frame * DT)];
    parents.setMotion(parent, { velocity });
    children.setMotion(child, { velocity });
    gpu.engine.advance(DT);
  }
  gpu.engine.update(0);
  await expectDrawnAsComputed(children, [child]);
  const before = children.jointMatrix(child, 'Head');
  children.detach(child);
  expect(maxDifference(children.jointMatrix(child, 'Head'), before)).toBeLessThan(1e-6);
});
