import { createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { failure } from '../import/support/posed.js';

test('the order is kept, except that a parent moves before its first child', () => {
  const skeleton = createSkeleton({
    joints: [
      { name: 'hand', parent: 'arm' },
      { name: 'prop' },
      { name: 'arm', parent: 3 },
      { name: 'root', parent: -1 },
    ],
  });
  expect([skeleton.names, [...skeleton.parents]]).toEqual([
    ['root', 'arm', 'hand', 'prop'],
    [-1, 0, 1, -1],
  ]);
});

test('the rest pose has defaults, and unit rotations', () => {
  const { rest } = createSkeleton({
    joints: [{ name: 'a', rotation: [0, 5, 0, 0] }],
    morphs: [{ name: 'm', weight: 0.5 }],
  });
  expect(Object.values(rest).map((values) => [...values])).toEqual([
    [0, 0, 0],
    [0, 1, 0, 0],
    [1, 1, 1],
    [0.5],
  ]);
});

test("a joint's own name wins over a humanoid bone's, unless the prefix is given", () => {
  const skeleton = createSkeleton({
    joints: [{ name: 'Head' }, { name: '__proto__' }],
    humanoid: { Head: '__proto__' },
  });
  expect(['Head', 'humanoid:Head', '__proto__'].map((name) => skeleton.joint(name))).toEqual([0, 1, 1]);
  expect(skeleton.findJoint('constructor')).toBe(-1);
  expect(() => skeleton.joint('head')).toThrow(/Did you mean "Head"/);
});

test('a morph is found by name, by node and name, or through an expression', () => {
  const skeleton = createSkeleton({
    joints: [{ name: 'a' }],
    morphs: ['face', 'teeth'].map((node) => ({ name: 'open', node })),
    expressions: new Map([['gasp', [{ morph: 0, weight: 0.5 }]]]),
  });
  const found = (name) => skeleton.morph(name).flatMap(({ morph, weight }) => [morph, weight]);
  expect(['open', 'teeth/open', 'gasp'].map(found)).toEqual([
    [0, 1, 1, 1],
    [1, 1],
    [0, 0.5],
  ]);
});

test.each([
  [/at least one joint/, []],
  [/no other joint has/, [{ name: 'a' }, { name: 'a' }]],
  [
    /its own ancestor/,
    [
      { name: 'a', parent: 'b' },
      { name: 'b', parent: 'a' },
    ],
  ],
  [/from -1 to 0, not 1/, [{ name: 'a', parent: 1 }]],
  [/translation of "a".*NaN/, [{ name: 'a', translation: [0, NaN, 0] }]],
  [/a quaternion/, [{ name: 'a', rotation: [0, 0, 0, 0] }]],
  [/unknown option "position"/, [{ name: 'a', position: [0, 0, 0] }]],
])('refuses with %s', (message, joints) => {
  expect(() => createSkeleton({ joints })).toThrow(
    expect.objectContaining(failure('invalid-argument', message)),
  );
});
