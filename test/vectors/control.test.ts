import { blendSpace2D, clip, parseGraph } from 'phalanx-gpu';
import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { toNumbers } from '../../src/common/vectors.js';
import { checkTransform } from '../../src/control/transform.js';
import { round, solo, yaw } from '../control/rig.js';
import { BABYLON_VECTORS, HOSTS, MAKERS, THREE_VECTORS } from './hosts.js';

const POINTS = [
  [1, 2, 3],
  [4, 5, 6],
  [7, 8, 9],
];
const ROTATIONS = [0.5, 1, 2].map(yaw);

describe.each(MAKERS)('%s', (_, make) => {
  test('spawn, setTransform and teleport take one value, one for all, or one per id', () => {
    const { crowd } = solo();
    const id = crowd.spawn({
      position: make.vector3([1e5 + 0.001, 2, 3]),
      rotation: make.quaternion(yaw(1)),
      scale: make.vector3([2, 2.000001, 2]),
    });
    expect([crowd.position(id), crowd.scale(id)]).toEqual([[1e5 + 0.001, 2, 3], 2]);
    expect(crowd.rotation(id).map(round)).toEqual(yaw(1).map(round));

    const ids = crowd.spawnMany(3, { position: POINTS.map(make.vector3), scale: [1, 2, 3] });
    expect(crowd.position(ids)).toEqual(POINTS.flat());
    crowd.setTransform(ids, { position: make.vector3([0, 1, 0]), rotation: ROTATIONS.map(make.quaternion) });
    expect(crowd.position(ids)).toEqual([0, 1, 0, 0, 1, 0, 0, 1, 0]);
    expect(crowd.rotation(ids).map(round)).toEqual(ROTATIONS.flat().map(round));
    expect(crowd.scale(ids[2])).toBe(3);
    crowd.teleport(ids, { position: POINTS.flat(), scale: [4, 5, 6].map((s) => make.vector3([s, s, s])) });
    expect([crowd.position(ids[1]), crowd.scale(ids[1])]).toEqual([POINTS[1], 5]);
  });

  test("play's velocity moves a character", () => {
    const { crowd, id } = solo({ rootMotion: true });
    crowd.play(id, 'idle', { velocity: make.vector3([0.5, 0, 2]) });
    crowd.advance(1);
    expect(crowd.position(id).map(round)).toEqual([0.5, 0, 2]);
  });

  test('graph builders store plain numbers', () => {
    const graph = blendSpace2D(
      ['x', 'z'],
      [
        [make.vector2([0, 1]), clip('walk', { velocity: make.vector3([0, 0, 2]) })],
        [[1, 0], clip('run', { velocity: 'auto' })],
      ],
    );
    expect(parseGraph(graph).root.points).toEqual([
      [[0, 1], { type: 'clip', clip: 'walk', velocity: [0, 0, 2] }],
      [[1, 0], { type: 'clip', clip: 'run', velocity: 'auto' }],
    ]);
  });
});

test.each(HOSTS)('position and rotation write to the objects of %s', (_, make) => {
  const { crowd } = solo();
  const ids = crowd.spawnMany(3, { position: POINTS.flat(), rotation: ROTATIONS.flat() });
  const out = make.vector3([0, 0, 0]);
  expect(crowd.position(ids[1], out)).toBe(out);
  expect(make.read(out)).toEqual(POINTS[1]);
  const list = ROTATIONS.map(() => make.quaternion([0, 0, 0, 1]));
  expect(crowd.rotation(ids, list).flatMap(make.read)).toEqual(crowd.rotation(ids));

  expect(() => crowd.position(ids, out)).toThrow(/a list of 3 Vector3s/);
  expect(() => crowd.rotation(ids[0], out)).toThrow(/or a Quaternion, not \{ x: 4, y: 5, z: 6 \}/);
  expect(() => crowd.position(ids, [out, out, list[0]])).toThrow(/a list of 3 Vector3s/);
  expect(make.read(out)).toEqual(POINTS[1]);
});

test("a three.js object's Euler angles follow a rotation that is written to it", () => {
  const { crowd } = solo();
  const object = new THREE.Object3D();
  crowd.rotation(crowd.spawn({ rotation: yaw(1) }), object.quaternion);
  expect(object.rotation.y).toBeCloseTo(1);
});

const { vector2, vector3, quaternion, color } = THREE_VECTORS;
test.each([
  [
    { rotation: new THREE.Euler(0, 1, 0) },
    /rotation must be .*Quaternion.*Euler.*not \{ x: 0, y: 1, z: 0, order: XYZ \}/,
  ],
  [{ rotation: BABYLON_VECTORS.vector3([0, 1, 0]) }, /rotation must be .*Quaternion.*Euler/],
  [{ rotation: quaternion([0, 0, 0, 0]) }, /rotation must be a quaternion/],
  [{ position: new THREE.Euler() }, /position must be 3 numbers or a Vector3/],
  [{ position: vector2([1, 2]) }, /position must be 3 numbers or a Vector3, not \{ x: 1, y: 2 \}/],
  [{ position: quaternion([0, 0, 0, 1]) }, /position must be 3 numbers or a Vector3/],
  [{ position: color([1, 1, 1]) }, /position must be 3 numbers or a Vector3/],
  [{ position: new THREE.Object3D() }, /position must be 3 numbers or a Vector3, not an object/],
  [{ position: vector3([0, NaN, 0]) }, /position\[1\] must be a finite number/],
  [{ position: { x: 1, y: '2', z: 3 } }, /position\[1\] must be a finite number, not "2"/],
  [{ position: [null, 0, 0] }, /position\[0\] must be a finite number, not null/],
  [{ position: POINTS.slice(1).map(vector3) }, /one value or a list of 3, not a list of 2/],
  [{ position: [vector3(POINTS[0]), undefined, 1] }, /each item of position must be/],
  [{ position: POINTS }, /position must be one flat list of numbers/],
  [{ scale: vector3([1, 2, 3]) }, /scale must be the same along x, y and z/],
  [{ scale: vector3([0, 0, 0]) }, /scale must be a finite number from/],
])('mistake %# is refused, and changes nothing', (transform, message) => {
  const { crowd } = solo();
  const ids = crowd.spawnMany(3, { position: POINTS.flat() });
  for (const call of [
    () => crowd.setTransform(ids, { position: [0, 0, 0], ...transform }),
    () => crowd.spawnMany(3, transform),
  ]) {
    expect(call).toThrow(
      expect.objectContaining({ code: 'invalid-argument', message: expect.stringMatching(message) }),
    );
  }
  expect([crowd.position(ids), crowd.count]).toEqual([POINTS.flat(), 4]);
});

test('numbers are not copied', () => {
  for (const position of [[1, 2, 3], new Float32Array(3)]) {
    const transform = { position, scale: [2] };
    expect(checkTransform('spawn', transform, 1)).toBe(transform);
    expect(toNumbers('spawn', 'position', position, 'vector3')).toBe(position);
  }
});
