import { createCharacter, createMesh, loadCharacter, proportions } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { square, useStudio } from '../render/studio.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { chainOf, isFinitePose, pose, straightChain } from './posing.js';
import { walker } from './terrain.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const bone = (posed, from, to) => posed.line(`humanoid:${from}`, `humanoid:${to}`);
const lowestFoot = (posed) =>
  Math.min(...['Left', 'Right'].map((side) => posed.at(`humanoid:${side}Foot`).y));

/** The first character keeps the model's proportions. */
async function varied(character, clip, sets, options) {
  const crowd = await gpu.crowd({ character, modifiers: [proportions(options)] });
  const ids = [{}, ...sets].map((factors) => {
    const id = crowd.spawn({});
    for (const [group, factor] of Object.entries(factors))
      crowd.modifier('proportions').set(id, group, factor);
    return id;
  });
  if (clip) crowd.play(ids, clip, { fade: 0 });
  return { crowd, ids };
}

test.each([
  ['mixamo', {}],
  ['rigify', { randomAxes: true, unit: 100 }],
])('bones change length and keep their directions, and feet stay on the floor (%s)', async (scheme, rig) => {
  const sets = [
    { legs: 1.3, arms: 0.8 },
    { legs: 0.6, spine: 1.5 },
  ];
  const { crowd, ids } = await varied(walker({ scheme, ...rig }), 'motion', sets);
  const unit = rig.unit ?? 1;
  for (let frame = 0; frame < 4; frame++) {
    const [usual, ...others] = await pose(crowd, ids, 0.21);
    others.forEach((posed, index) => {
      for (const [group, from, to] of [
        ['legs', 'LeftUpperLeg', 'LeftLowerLeg'],
        ['legs', 'RightLowerLeg', 'RightFoot'],
        ['arms', 'LeftUpperArm', 'LeftHand'],
        ['spine', 'Spine', 'Chest'],
        ['none', 'LeftFoot', 'LeftToes'],
        ['none', 'LeftUpperArm', 'RightUpperArm'],
      ]) {
        const expected = bone(usual, from, to).multiplyScalar(sets[index][group] ?? 1);
        expect(bone(posed, from, to).distanceTo(expected)).toBeLessThan(1e-4 * unit);
      }
      expect(Math.abs(lowestFoot(posed) - lowestFoot(usual))).toBeLessThan(1e-4 * unit);
    });
  }
});

test('factors of 1, and an influence of 0, change nothing', async () => {
  const { crowd, ids } = await varied(walker(), 'motion', [{ legs: 2 }]);
  crowd.modifier('proportions').setInfluence(ids[1], 0);
  const [usual, off] = await pose(crowd, ids, 0.3);
  expect(maxDifference(usual.numbers, off.numbers)).toBeLessThan(1e-6);
});

test('a body that a long bone carries into view is drawn', async () => {
  const { skeleton } = straightChain(2);
  const meshes = [createMesh({ skeleton, ...square({ joint: 'j2', half: 0.5 }) })];
  const { add, shoot } = await openStudio();
  const modifiers = [proportions({ groups: { stalk: ['j0', 'j1'] } })];
  const crowd = await add({ character: createCharacter({ skeleton, meshes }), modifiers });
  const id = crowd.spawn({ position: [0, -16, 0] });
  expect((await shoot()).covered).toBe(0);
  crowd.modifier('proportions').set(id, 'stalk', 8);
  expect((await shoot()).covered).toBe(256);
});

test('a zero-length bone, a zero scale and a factor of 0 give finite poses', async () => {
  const character = chainOf([{ scale: [0, 0, 0] }, [0, 1, 0], [0, 0, 0], [0, -1, 0]]);
  const options = { groups: { stalk: ['j1', 'j2'] }, feet: ['j3'] };
  const { crowd, ids } = await varied(character, undefined, [{ stalk: 0 }, { stalk: 10 }], options);
  expect((await pose(crowd, ids)).every(isFinitePose)).toBe(true);
  expect(() => crowd.modifier('proportions').set(ids[0], 'stalk', -1)).toThrow(/stalk must be .* 0 to 10/);
});

test.each([
  [undefined, /not a humanoid/],
  [{ groups: { 'left leg': ['j0'] } }, /a group's name/],
  [{ groups: { a: ['j0'], b: ['j0'] } }, /"j0" is in two groups/],
  [{ groups: { a: ['j2'] } }, /no joint hangs on "j2"/],
])('it refuses %j', async (options, message) => {
  await expect(varied(straightChain(2), undefined, [], options)).rejects.toThrow(message);
});

describeCorpus('proportions on real characters', () => {
  test('feet that do not hang on the legs go with them, on a 100x rig', async () => {
    const robot = await loadCharacter(corpusSource('threejs/RobotExpressive.glb'));
    const { crowd, ids } = await varied(robot, 'Walking', [{ legs: 1.4 }]);
    for (let frame = 0; frame < 4; frame++) {
      const [usual, tall] = await pose(crowd, ids, 0.23);
      const gap = (posed) => posed.line('LowerLeg.L_end', 'Foot.L').length();
      expect(Math.abs(gap(tall) - gap(usual))).toBeLessThan(0.02);
      expect(lowestFoot(tall)).toBeCloseTo(lowestFoot(usual), 2);
      expect(tall.at('Head').y - usual.at('Head').y).toBeGreaterThan(0.4);
    }
  });
});
