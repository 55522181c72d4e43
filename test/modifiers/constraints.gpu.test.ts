import {
  boneOverride,
  convertTransform,
  copyTransform,
  createCharacter,
  createClip,
  limitAngularVelocity,
  twistDisperser,
} from 'phalanx-gpu';
import { Matrix4, Quaternion } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { AWKWARD_SCALES, chainOf, crowdWith, parts, pose, straightChain, turn } from './posing.js';

const gpu = useEngine();
const [X, Y, Z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]; // prettier-ignore
const product = (...turns) => turns.reduce((all, each) => all.multiply(each), new Quaternion());
const expectTurn = (actual, expected) => expect(actual.angleTo(expected)).toBeLessThan(1.5e-3);
const expectVector = (actual, expected) =>
  expect(maxDifference(actual.toArray(), expected)).toBeLessThan(1e-3);

/** The pose of a character held at `held`, by joint and path, with and without the modifier. */
async function posedWith({ skeleton }, held, modifier) {
  const tracks = Object.entries(held).flatMap(([joint, paths]) =>
    Object.entries(paths).map(([path, value]) => ({ joint, path, times: [0], values: [...value] })),
  );
  const clips = [createClip({ name: 'held', skeleton, tracks })];
  const { crowd, ids, handle } = await crowdWith(gpu, createCharacter({ skeleton, clips }), modifier, 2);
  crowd.play(ids, 'held');
  handle.setActive(ids[0], false);
  const [before, after] = await pose(crowd, ids);
  return { before, after };
}

const [restA, restB] = [turn([1, 2, 0], 0.5), turn([0, 1, 3], -0.8)];
const pair = () =>
  chainOf(
    [[0, 0, 0]],
    [
      { name: 'a', parent: 'j0', translation: [1, 0, 0], rotation: restA.toArray(), scale: [2, 2, 2] },
      { name: 'b', parent: 'j0', translation: [0, 2, 0], rotation: restB.toArray(), scale: [3, 3, 3] },
    ],
  );
const [swing, twist, ownSwing, ownTwist] = [turn([1, 0, 1], 0.6), turn(Y, 0.9), turn(X, -0.3), turn(Y, 0.2)];
const moved = {
  a: { translation: [1.5, 0.25, -1], rotation: product(restA, swing, twist), scale: [4, 1, 2] },
  b: { translation: [0, 3, 0], rotation: product(restB, ownSwing, ownTwist), scale: [6, 6, 6] },
};
const receiver = async (modifier) => parts((await posedWith(pair(), moved, modifier)).after.local('b'));

describe('copyTransform', () => {
  const all = { from: 'a', to: 'b', translation: true, scale: true };
  test.each([
    ['the offset from rest', {}, [0.5, 2.25, -1], product(restB, swing, twist), [6, 1.5, 3]],
    ['the value', { relative: false }, [1.5, 0.25, -1], moved.a.rotation, [4, 1, 2]],
    ['on top', { additive: true }, [0.5, 3.25, -1], product(moved.b.rotation, swing, twist), [12, 3, 6]],
    [
      'half',
      { amount: 0.5 },
      [0.25, 2.625, -0.5],
      product(restB, swing, twist).slerp(moved.b.rotation, 0.5),
      [6, 3.75, 4.5],
    ],
    [
      'one axis, inverted',
      { translation: '-x', rotation: '-y', scale: '-y' },
      [-0.5, 3, 0],
      product(restB, ownSwing, turn(Y, -0.9)),
      [6, 6, 6],
    ],
    [
      'two axes',
      { translation: 'yz', rotation: 'xz', scale: '-xz' },
      [0, 2.25, -1],
      product(restB, swing, ownTwist),
      [1.5, 6, 3],
    ],
    [
      'a mirror image',
      { translation: false, rotation: 'x-y-z', scale: false },
      [0, 3, 0],
      product(restB, turn([1, 0, -1], 0.6), turn(Y, -0.9)),
      [6, 6, 6],
    ],
  ])('copies %s', async (_, options, position, rotation, scale) => {
    const result = await receiver(copyTransform({ ...all, ...options }));
    expectVector(result.position, position);
    expectTurn(result.rotation, rotation);
    expectVector(result.scale, scale);
  });
});

describe('convertTransform', () => {
  const convert = (from, to, options) => {
    const scalar = (joint, [channel, axis, ...range]) => ({ joint, channel, axis, range });
    return receiver(convertTransform({ from: scalar('a', from), to: scalar('b', to), ...options }));
  };

  test('maps each channel onto another', async () => {
    expectVector((await convert(['rotation', 'y', 0, 1.8], ['scale', 'z', 1, 2])).scale, [6, 6, 4.5]);
    expectVector((await convert(['scale', 'x', 3, -1], ['translation', 'y', 0, 8])).position, [0, 4, 0]);
    const { rotation } = await convert(['translation', 'x', 0, 1], ['rotation', 'y', 0, -2]);
    expectTurn(rotation, product(restB, ownSwing, turn(Y, -1)));
  });

  test('clamps, steps on an empty range, adds, and reads plain values', async () => {
    const height = async (from, options) =>
      (await convert(from, ['translation', 'y', 10, 20], options)).position.y;
    expect(await height(['translation', 'x', -2, -1])).toBeCloseTo(22, 3);
    expect(await height(['translation', 'x', 0.4, 0.4])).toBeCloseTo(22, 3);
    expect(await height(['translation', 'x', 0.6, 0.6], { additive: true })).toBeCloseTo(13, 3);
    expect(await height(['translation', 'x', 0, 2], { relative: false })).toBeCloseTo(17.5, 2);
  });
});

describe('twistDisperser', () => {
  const flipped = turn(X, Math.PI).toArray();
  const forearm = (scale) =>
    chainOf(
      [{ scale }, [0, 0, 0], { translation: [0, 1, 0], rotation: flipped }, [0, -3, 0]],
      [{ name: 'side', parent: 'j1', translation: [0, 3, 0], rotation: turn(Z, 1).toArray() }],
    );
  const held = { j3: { rotation: product(turn(Z, 0.5), turn(Y, -1.2)) } };

  test.each([
    ['evenly', { joints: ['j1', 'j2'] }, { j1: 0.4, j2: 0.8 }],
    ['by length', { joints: ['j1', 'j2', 'side'], spread: 'length' }, { j1: 0.15, j2: 0.75, side: 0.9 }],
    ['by name', { joints: { side: 0.5 } }, { j1: 0, j2: 0, side: 0.6 }],
  ])('spreads the twist %s, and moves no joint', async (_, options, angles) => {
    for (const scale of AWKWARD_SCALES) {
      const { before, after } = await posedWith(
        forearm(scale),
        held,
        twistDisperser({ source: 'j3', ...options }),
      );
      for (const [joint, angle] of Object.entries({ ...angles, j3: 0 })) {
        const expected = new Matrix4()
          .makeRotationY(angle * Math.sign(scale[0]))
          .multiply(before.matrix(joint));
        expect(maxDifference(after.matrix(joint).elements, expected.elements)).toBeLessThan(1e-3 * scale[1]);
      }
    }
  });
});

describe('boneOverride', () => {
  test.each(AWKWARD_SCALES.map((scale) => [scale]))(
    'sets a joint in each space at scale %j',
    async (scale) => {
      const character = chainOf([{ scale, rotation: restA.toArray() }, [0, 1, 0], [0, 1, 0]]);
      const transform = { position: [0.01, 0, 0.02], rotation: restB.toArray(), scale: 2 };
      const { crowd, id, handle } = await crowdWith(
        gpu,
        character,
        boneOverride({ joint: 'j1' }),
        1,
        transform,
      );
      for (const space of ['world', 'model', 'local']) {
        handle.setTarget(id, [0.3, 0.2, 0.1], { space });
        handle.setRotation(id, swing.toArray(), { space });
        const after = await pose(crowd, id, 0, { space: space === 'world' ? 'world' : 'model' });
        const { position, rotation } = parts(space === 'local' ? after.local('j1') : after.matrix('j1'));
        expectVector(position, [0.3, 0.2, 0.1]);
        expectTurn(rotation, swing);
      }
    },
  );

  test('is weighted by influence, and lasts one pose or until cleared', async () => {
    const modifier = boneOverride({ joint: 'j1', influence: 0.5 });
    const { crowd, id, handle, before } = await crowdWith(gpu, straightChain(2), modifier);
    handle.setTarget(id, [2, 1, 0]);
    handle.setRotation(id, turn(Z, 1).toArray(), { once: true });
    handle.set(id, 'scale', [3, 3, 3], { once: true });
    expectVector((await pose(crowd, id)).at('j2'), [1 - 2 * Math.sin(0.5), 1 + 2 * Math.cos(0.5), 0]);
    expectVector((await pose(crowd, id)).at('j2'), [1, 2, 0]);
    handle.setTarget(id, [6, 1, 0], { once: true });
    handle.setTarget(id, [4, 1, 0]);
    gpu.engine.update(0);
    expectVector((await pose(crowd, id)).at('j2'), [2, 2, 0]);
    handle.clearTarget(id);
    expect((await pose(crowd, id)).numbers).toEqual(before.numbers);
  });
});

test('limitAngularVelocity follows a jump at its speed, but not a teleport or an excluded joint', async () => {
  const modifiers = [
    ...['j0', 'j1', 'j2'].map((joint) => boneOverride({ name: joint, joint })),
    limitAngularVelocity({ joints: ['j1'], exclude: ['j2'], speed: 2 }),
  ];
  const crowd = await gpu.crowd({ character: straightChain(3), modifiers });
  const ids = crowd.spawnMany(3);
  gpu.engine.update(0);
  for (const joint of ['j0', 'j1', 'j2']) crowd.modifier(joint).setRotation(ids, turn(X, 1).toArray(), { space: 'local' });
  crowd.modifier('limitAngularVelocity').set(ids[1], 'speed', 4);
  crowd.teleport(ids[2], { position: [0, 0, 0] });
  for (const [dt, angles] of [[0.1, [0.2, 0.4, 1]], [0, [0.2, 0.4, 1]], [0.25, [0.7, 1, 1]]]) {
    (await pose(crowd, ids, dt)).forEach((after, i) => {
      expectTurn(parts(after.local('j1')).rotation, turn(X, angles[i]));
      for (const joint of ['j0', 'j2']) expectTurn(parts(after.local(joint)).rotation, turn(X, 1));
    });
  }
}); // prettier-ignore
