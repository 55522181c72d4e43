import { createClip, createHeightfield, createMesh, createSkeleton } from 'phalanx-gpu';
import { Euler, Matrix4 } from 'three';
import { expect, test } from 'vitest';
import { yaw } from '../control/rig.js';
import { MAKERS, NUMBERS, THREE_VECTORS } from './hosts.js';

const CORNERS = [[0, 0, 0], [1, 0, 0], [1, 2, 0], [0, 2, 3]]; // prettier-ignore
const BINDS = [1, 2].map((y) => new Matrix4().makeTranslation(0, -y, 0.5).elements);

function build(make) {
  const list = (kind, items) => (make === NUMBERS ? items.flat() : items.map(make[kind]));
  const skeleton = createSkeleton({
    joints: [
      { name: 'root', translation: make.vector3([1, 2, 3]), rotation: make.quaternion(yaw(1)) },
      { name: 'tip', parent: 'root', scale: make.vector3([1, 2, 4]) },
    ],
    morphs: ['bulge'],
  });
  const { tracks } = createClip({
    name: 'move',
    skeleton,
    tracks: [
      { joint: 'root', path: 'translation', times: [0, 1, 2, 3], values: list('vector3', CORNERS) },
      { joint: 'tip', path: 'rotation', times: [0, 1], values: list('quaternion', [yaw(1), yaw(2)]) },
    ],
  });
  const mesh = createMesh({
    skeleton,
    positions: list('vector3', CORNERS),
    normals: list(
      'vector3',
      CORNERS.map(() => [0, 0.6, 0.8]),
    ),
    uvs: list(
      'vector2',
      CORNERS.map(([x, y]) => [x, y]),
    ),
    colors: list('color', CORNERS),
    indices: [0, 1, 2, 0, 2, 3],
    joints: [0, 0, 1, 1],
    weights: [1, 1, 1, 1],
    skin: { joints: ['root', 'tip'], inverseBinds: list('matrix', BINDS) },
    morphTargets: [
      { morph: 'bulge', positions: list('vector3', CORNERS), normals: list('vector3', CORNERS) },
    ],
    material: {
      baseColor: make === NUMBERS ? [1, 0.5, 0, 1] : make.color([1, 0.5, 0]),
      emissive: make.color([0, 0.25, 1]),
    },
  });
  const ground = createHeightfield({ heights: [0, 1, 2, 3], columns: 2, origin: make.vector2([-5, 7]) });
  return { rest: skeleton.rest, tracks, mesh: { ...mesh, skeleton: undefined }, ground };
}

test.each(MAKERS)('the builders make the same assets from %s as from numbers', (_, make) => {
  expect(build(make)).toEqual(build(NUMBERS));
});

test('the builders refuse objects of the wrong kind or number', () => {
  const { vector3, color } = THREE_VECTORS;
  const skeleton = createSkeleton({ joints: [{ name: 'root' }], morphs: ['bulge'] });
  const points = CORNERS.map(vector3);
  const clipOf = (track) => () =>
    createClip({ name: 'bad', skeleton, tracks: [{ times: [0, 1, 2], ...track }] });
  expect(() => createSkeleton({ joints: [{ name: 'root', rotation: new Euler() }] })).toThrow(
    /rotation of "root".*Euler/,
  );
  // Four vectors are as many numbers as three quaternions.
  expect(clipOf({ joint: 'root', path: 'rotation', values: points })).toThrow(/or a Quaternion/);
  expect(clipOf({ morph: 'bulge', values: points[1] })).toThrow(/must be 3 numbers, not \{ x: 1/);
  const colors = CORNERS.slice(1).map(color);
  expect(() => createMesh({ skeleton, joint: 0, positions: points, colors })).toThrow(
    /colors must be .* a list of 4/,
  );
  expect(() => createHeightfield({ heights: [0, 0, 0, 0], columns: 2, origin: points[0] })).toThrow(
    /or a Vector2/,
  );
});
