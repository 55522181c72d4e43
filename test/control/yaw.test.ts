import { Euler, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { solo } from './rig.js';

const close = (numbers) => numbers.map((value) => expect.closeTo(value, 9));
const fromEuler = (yaw, pitch = 0, roll = 0) =>
  new Quaternion().setFromEuler(new Euler(pitch, yaw, roll, 'YXZ'));
const rotations = (...yaws) => close(yaws.flatMap((yaw) => fromEuler(yaw).toArray()));

test('spawn, spawnMany, setTransform and teleport take one yaw for all, or one per id', () => {
  const { crowd } = solo();
  expect(crowd.rotation(crowd.spawn({ yaw: 0 }))).toEqual([0, 0, 0, 1]);
  const id = crowd.spawn({ position: new Vector3(1, 2, 3), yaw: Math.PI / 2, scale: 2 });
  const forward = new Vector3(0, 0, 1).applyQuaternion(crowd.rotation(id, new Quaternion()));
  expect(forward.toArray()).toEqual(close([1, 0, 0]));
  expect([crowd.position(id), crowd.scale(id)]).toEqual([[1, 2, 3], 2]);

  // Four yaws are as many numbers as one quaternion.
  const ids = crowd.spawnMany(4, { yaw: new Float64Array([1, 2, 3, -1]) });
  expect(crowd.rotation(ids)).toEqual(rotations(1, 2, 3, -1));
  crowd.setTransform(ids, { yaw: 0.5 });
  expect(crowd.rotation(ids)).toEqual(rotations(0.5, 0.5, 0.5, 0.5));
  crowd.teleport(ids, { yaw: [0, -2, 7, 1] });
  expect(crowd.rotation(ids)).toEqual(rotations(0, -2, 7, 1));
  expect(crowd.spawnMany(0, { yaw: [] })).toHaveLength(0);
});

test('yaw reads one number, a list, or into an array, from -π to π', () => {
  const { crowd } = solo();
  const ids = crowd.spawnMany(3, { yaw: [1, -3, 4] });
  const expected = close([1, -3, 4 - 2 * Math.PI]);
  expect(crowd.yaw(ids[0])).toBeCloseTo(1, 9);
  expect(crowd.yaw(ids)).toEqual(expected);
  expect(crowd.yaw([ids[1]])).toEqual(close([-3]));
  const out = new Float64Array(3);
  expect(crowd.yaw(ids, out)).toBe(out);
  expect([...out]).toEqual(expected);
  expect(crowd.yaw(ids[1], [])).toEqual(close([-3]));
});

test('a tilted character has the yaw of its Euler angles, also on its back and on its face', () => {
  const { crowd, id } = solo();
  const random = seededRandom(1);
  for (let i = 0; i < 100; i++) {
    const [yaw, pitch, roll] = [6, 3, 6].map((range) => (random() - 0.5) * range);
    for (const tilt of [[pitch, roll], [Math.PI / 2], [-Math.PI / 2]]) {
      crowd.setTransform(id, { rotation: Float32Array.from(fromEuler(yaw, ...tilt).toArray()) });
      expect(crowd.yaw(id)).toBeCloseTo(yaw, 4);
    }
  }
});

test('yaw includes root motion', () => {
  const { crowd, id, run } = solo({ rootMotion: { yaw: true } });
  crowd.setTransform(id, { yaw: 1 });
  crowd.play(id, 'curve');
  run(0.5);
  expect(crowd.yaw(id)).toBeCloseTo(1.35, 4);
});

test.each([
  [{ yaw: 1, rotation: [0, 0, 0, 1] }, 'give either yaw or rotation, not both'],
  [{ yaw: NaN }, 'yaw must be a finite number, not NaN'],
  [{ yaw: '1' }, 'yaw must be a finite number, not "1"'],
  [{ yaw: null }, 'yaw must be 2 numbers, not null'],
  [{ yaw: [1, Infinity] }, 'yaw[1] must be a finite number, not Infinity'],
  [{ yaw: [1, 2, 3] }, 'yaw must be 2 numbers, not [1, 2, 3]'],
])('%o is refused, and changes nothing', (transform, message) => {
  const { crowd } = solo();
  const ids = crowd.spawnMany(2, { yaw: 0.25 });
  const before = crowd.snapshot();
  const moved = { position: [1, 1, 1], ...transform };
  expect(() => crowd.setTransform(ids, moved)).toThrow(`setTransform: ${message}`);
  expect(() => crowd.spawnMany(2, moved)).toThrow(`spawnMany: ${message}`);
  expect(crowd.snapshot()).toEqual(before);
});

test('yaw refuses an output with too little room', () => {
  const { crowd } = solo();
  expect(() => crowd.yaw(crowd.spawnMany(2), new Float32Array(1))).toThrow(/^yaw: .*room for 2 numbers/);
});
