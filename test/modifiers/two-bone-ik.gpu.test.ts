import { twoBoneIk } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { randomRotation } from '../support/random-rig.js';
import {
  chainOf,
  flat,
  isFinitePose,
  pose,
  randomDirection,
  stretchBetween,
  turn,
  vector,
} from './posing.js';

const gpu = useEngine();
const arm = chainOf([[0, 0, 0], [0, 1, 0], [0, 0.8, 0.6]]); // prettier-ignore

async function reaching(character, options, count = 1, transform = {}) {
  const crowd = await gpu.crowd({ character, modifiers: [twoBoneIk({ name: 'reach', ...options })] });
  return { crowd, ids: crowd.spawnMany(count, transform), reach: crowd.modifier('reach') };
}

const scaledArm = (scale, limbScale = [1, 1, 1]) =>
  chainOf([
    { translation: [0.2, 0.1, 0], rotation: turn([1, 0, 0], -Math.PI / 2).toArray(), scale },
    { translation: [0.1, 0.3, 0], rotation: turn([1, 2, 3], 1).toArray(), scale: limbScale },
    { translation: [0, 0.4, 0], rotation: turn([1, 0, 0.3], 0.7).toArray() },
    [0, 0.3, 0],
  ]);

test.each([
  ['a Z-up rig', scaledArm([1, 1, 1]), 1],
  ['a 100x rig', scaledArm([100, 100, 100]), 1],
  ['a rig in centimetres', scaledArm([0.01, 0.01, 0.01]), 1],
  ['a mirrored rig', scaledArm([-1, 1, 1]), 1],
  ['a limb that is itself mirrored', scaledArm([1, 1, 1], [2, -2, 2]), 1],
  ['a scaled character', scaledArm([1, 1, 1]), 7],
])(
  'hits reachable targets within 1e-4 of the limb, and points at others, on %s',
  async (_, character, scale) => {
    const random = seededRandom(3);
    const transform = { position: [0.1, 0.2, -0.3], rotation: randomRotation(random), scale };
    const { crowd, ids, reach } = await reaching(character, { tip: 'j3' }, 200, transform);
    const before = await pose(crowd, ids[0]);
    const [upper, lower] = [before.line('j1', 'j2').length(), before.line('j2', 'j3').length()];
    const distances = Array.from(ids, () => upper - lower + random() * 3 * lower);
    const lines = distances.map(() => randomDirection(random));
    const along = (index, distance) => before.at('j1').addScaledVector(lines[index], distance);
    reach.setTarget(ids, flat(distances.map((distance, index) => along(index, distance))));
    (await pose(crowd, ids)).forEach((after, index) => {
      const nearest = along(index, Math.min(distances[index], upper + lower));
      expect(after.at('j3').distanceTo(nearest)).toBeLessThan(1e-4 * (upper + lower));
      expect(stretchBetween(before, after)).toBeLessThan(1e-4);
    });
  },
);

test('a scaled skeleton: rotations change, lengths and scales do not', async () => {
  const random = seededRandom(5);
  const stretched = () => ({
    translation: [0, 1, 0],
    rotation: randomRotation(random, 0.5),
    scale: [0, 1, 2].map(() => 0.85 + 0.3 * random()),
  });
  const character = chainOf(Array.from({ length: 7 }, stretched));
  const { crowd, ids, reach } = await reaching(character, { root: 'j2', middle: 'j4', tip: 'j6' }, 50);
  const before = await pose(crowd, ids[0]);
  const span = before.line('j2', 'j6').length();
  const targets = Array.from(ids, () => before.at('j2').addScaledVector(randomDirection(random), span * 0.6));
  reach.setTarget(ids, flat(targets));
  (await pose(crowd, ids)).forEach((after, i) => {
    expect(after.at('j6').distanceTo(targets[i])).toBeLessThan(1e-4 * span);
    expect(stretchBetween(before, after)).toBeLessThan(1e-4);
    for (const between of ['j3', 'j5'])
      expect(maxDifference(after.local(between).elements, before.local(between).elements)).toBeLessThan(1e-4);
  });
});

test('a target on the animated tip keeps the animated pose', async () => {
  const { crowd, ids, reach } = await reaching(arm, { tip: 'j2' });
  const before = await pose(crowd, ids[0]);
  reach.setTarget(ids, before.at('j2').toArray());
  expect(maxDifference((await pose(crowd, ids[0])).numbers, before.numbers)).toBeLessThan(1e-5);
});

test('the pole orbits: the hinge follows the bend plane', async () => {
  const { crowd, ids, reach } = await reaching(arm, { tip: 'j2' }, 24);
  const sides = Array.from(ids, (_, i) =>
    vector([0, 0, 1]).applyQuaternion(turn([1, 0, 0], (i * Math.PI) / 12)),
  );
  reach.setTarget(ids, [1.2, 0, 0]);
  reach.setTarget(ids, flat(sides.map((side) => side.clone().setX(-3))), { target: 'pole' });
  (await pose(crowd, ids)).forEach((after, i) => {
    expect(after.at('j1').distanceTo(sides[i].clone().multiplyScalar(0.8).setX(0.6))).toBeLessThan(1e-5);
    const normal = after.line('j0', 'j1').cross(after.line('j1', 'j2')).normalize();
    for (const joint of ['j0', 'j1'])
      expect(after.axis(joint, [1, 0, 0]).distanceTo(normal)).toBeLessThan(1e-4);
  });
});

test("the target sweeps through the pole's direction: the tip stays on it", async () => {
  const { crowd, ids, reach } = await reaching(arm, { tip: 'j2', pole: { position: [0, 0, 5] } }, 41);
  const targets = Array.from(ids, (_, i) => new Vector3((i - 20) ** 3 * 1e-5, 0, 1.5));
  reach.setTarget(ids, flat(targets));
  (await pose(crowd, ids)).forEach((after, i) =>
    expect(after.at('j2').distanceTo(targets[i])).toBeLessThan(2e-4),
  );
});

test.each([
  ['an ordinary limb', arm],
  ['a straight limb', chainOf([[0, 0, 0], [0, 1, 0], [0, 1, 0]])],
  ['a folded limb', chainOf([[0, 0, 0], [0, 1, 0], [0, -1, 0]])],
  ['an upper bone of zero length', chainOf([[0, 0, 0], [0, 0, 0], [0, 1, 0]])],
  ['a lower bone of zero length', chainOf([[0, 0, 0], [0, 1, 0], [0, 0, 0]])],
  ['a limb of zero length', chainOf([[0, 0, 0], [0, 0, 0], [0, 0, 0]])],
  ['a scale of zero', chainOf([{ scale: [0, 0, 0] }, [0, 1, 0], [0, 1, 0]])],
  ['a flat scale', chainOf([[0, 0, 0], { translation: [0, 1, 0], scale: [1, 0, 1] }, [0, 1, 0]])],
])('degenerate targets give finite poses on %s', async (_, character) => {
  const targets = [[0, 0, 0], [0, 1, 0], [0, -1, 0], [0, 2, 0], [0, -2, 0], [1e-30, 0, 0], [3e38, -3e38, 3e38]];
  const { crowd, ids, reach } = await reaching(character, { tip: 'j2', softness: 0.1 }, targets.length);
  reach.setTarget(ids, targets.flat());
  expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
  reach.setTarget(ids, targets.flat(), { target: 'pole' });
  reach.setRotation(ids, [0, 1, 0, 0]);
  expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
}); // prettier-ignore

test('softness eases into full stretch, and leaves nearer targets exact', async () => {
  const { crowd, ids, reach } = await reaching(arm, { tip: 'j2', softness: 0.1 }, 5);
  reach.setTarget(
    ids,
    [1.7, 1.8, 1.9, 2, 9].flatMap((x) => [x, 0, 0]),
  );
  const reached = (await pose(crowd, ids)).map((after) => after.at('j2').x);
  const expected = [1.7, 1.8, 2 - 0.2 * Math.exp(-0.5), 2 - 0.2 / Math.E, 2];
  expect(maxDifference(reached, expected)).toBeLessThan(1e-4);
});

test.each([[[1, 1, 1]], [[-2, 2, 2]]])(
  'the tip takes a given rotation, or keeps its own, at scale %j',
  async (scale) => {
    const transform = { rotation: turn([0, 1, 0], 2).toArray() };
    const { crowd, ids, reach } = await reaching(
      scaledArm(scale),
      { tip: 'j3', keepTipRotation: true },
      2,
      transform,
    );
    const before = await pose(crowd, ids[0]);
    const wanted = turn([1, -1, 2], 2.5);
    reach.setTarget(
      ids,
      before
        .at('j1')
        .add(vector([0.2, 0.2, 0.2]))
        .toArray(),
    );
    reach.setRotation(ids[1], wanted.toArray());
    const [kept, given] = await pose(crowd, ids);
    expect(kept.rotation('j3').angleTo(before.rotation('j3'))).toBeLessThan(1e-3);
    expect(given.rotation('j3').angleTo(wanted)).toBeLessThan(1e-3);
  },
);

test.each([{}, { unit: 100, orientation: [Math.PI / 2, 0, 0] }])(
  "a humanoid's straight knee bends forward and its elbow backward: %j",
  async (options) => {
    const { character } = humanoidRig(options);
    const modifiers = ['LeftFoot', 'RightHand'].map((tip) => twoBoneIk({ name: tip, tip }));
    const crowd = await gpu.crowd({ character, modifiers });
    const id = crowd.spawn();
    const before = await pose(crowd, id);
    crowd
      .modifier('LeftFoot')
      .setTarget(id, before.at('LeftFoot').lerp(before.at('LeftUpperLeg'), 0.3).toArray());
    crowd
      .modifier('RightHand')
      .setTarget(id, before.at('RightHand').lerp(before.at('RightUpperArm'), 0.3).toArray());
    const after = await pose(crowd, id);
    const moved = (joint) =>
      after.at(joint).sub(before.at(joint)).normalize().dot(before.line('LeftFoot', 'LeftToes').normalize());
    expect(moved('LeftLowerLeg')).toBeGreaterThan(0.5);
    expect(moved('RightLowerArm')).toBeLessThan(-0.5);
  },
);
