import { createCharacter, createSkeleton } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { expectSound, rotationAt } from './fit-measures.js';
import { fit, fleshedHumanoid } from './fixtures.js';

const creature = (joints) =>
  createCharacter({
    skeleton: createSkeleton({
      name: 'bird',
      joints: joints.map(([name, parent, ...translation]) => ({ name, parent, translation })),
    }),
  });
const bird = creature([
  ['root', undefined, 0, 0, 0],
  ['body', 'root', 0, 1, 0],
  ['neck', 'body', 0, 0, 0.4],
  ['beak', 'neck', 0, 0, 0.3],
  ['thigh', 'body', 0.1, -0.1, 0],
  ['hock', 'thigh', 0, -0.4, -0.2],
  ['claw', 'hock', 0, -0.4, 0.2],
  ['target', 'root', 0.1, 0.1, 0],
]);
const human = fleshedHumanoid({ scheme: 'vroid' });
const named = ({ bodies }, name) => bodies.find((body) => body.name === name);

test('listed bodies are put parents first, and get capsules along their bones', () => {
  const model = fit(bird, {
    bodies: ['hock', 'neck', 'body', 'thigh', { joint: 'target', parent: 'hock' }],
    mass: 3,
  });
  expectSound(model, 3);
  expect(model.bodies.map(({ name, parent }) => [name, parent])).toEqual([
    ['body', -1],
    ['neck', 0],
    ['thigh', 0],
    ['hock', 2],
    ['target', 3],
  ]);
  expect(named(model, 'thigh').end).toEqual(named(model, 'hock').pivot);
  expect(named(model, 'neck').end[2]).toBeCloseTo(0.7);
});

test("'hinge' goes from straight to folded, the way that the joint is bent at rest", () => {
  const { limit } = named(fit(bird, { bodies: ['thigh', { joint: 'hock', limit: 'hinge' }] }), 'hock');
  const thigh = new Vector3(0, -0.4, -0.2);
  const shinAt = (share) => new Vector3(0, -0.4, 0.2).applyQuaternion(rotationAt(limit, [share, 0, 0]));
  expect(shinAt(-1).angleTo(thigh)).toBeCloseTo(0);
  expect(shinAt(1).angleTo(thigh)).toBeCloseTo(2.4);
  expect(shinAt(1).z).toBeGreaterThan(0);
  expect(limit.swing).toEqual([0, 0]);
});

test('a given hinge and a given cone are measured from rest', () => {
  const neckAt = (limit, shares) => {
    const model = fit(bird, { bodies: ['body', { joint: 'neck', limit }] });
    return new Vector3(0, 0, 1).applyQuaternion(rotationAt(named(model, 'neck').limit, shares));
  };
  const hinge = { hinge: new Vector3(0, 2, 0), min: -0.2, max: 1 };
  expect(neckAt(hinge, [-1, 0, 0]).x).toBeCloseTo(Math.sin(-0.2));
  expect(neckAt(hinge, [1, 0, 0]).x).toBeCloseTo(Math.sin(1));
  expect(neckAt({ cone: 0.8 }, [1, 0.6, 0.8]).z).toBeCloseTo(Math.cos(0.8));
});

test("changes to a humanoid's bodies leave the others as fitted", () => {
  const ends = [[0, 1.6, 0], [0, 1.9, 0]]; // prettier-ignore
  const bodies = { Head: { radius: 0.2, ends, mass: 10 }, LeftHand: false, RightToes: {} };
  const [usual, model] = [fit(human), fit(human, { bodies, mass: 100 })];
  expect(named(model, 'J_Bip_C_Head')).toMatchObject({ radius: 0.2, start: ends[0], end: ends[1], mass: 10 });
  expect(model.bodies.reduce((sum, { mass }) => sum + mass, 0)).toBeCloseTo(100);
  expect(named(model, 'J_Bip_L_Hand')).toBeUndefined();
  expect(model.bodies[named(model, 'J_Bip_R_ToeBase').parent].name).toBe('J_Bip_R_Foot');
  const { radius, start, limit } = named(usual, 'J_Bip_L_LowerLeg');
  expect(named(model, 'J_Bip_L_LowerLeg')).toMatchObject({ radius, start, limit });
});

test('humanoid bones in a list keep their human limits', () => {
  const model = fit(human, { bodies: ['Hips', 'LeftUpperLeg', 'LeftLowerLeg'] });
  expect(model.bodies[2].limit).toEqual(named(fit(human), 'J_Bip_L_LowerLeg').limit);
});

test('joints that all lie at one point still give finite bodies', () => {
  const heap = creature([['a', undefined, 0, 0, 0], ['b', 'a', 0, 0, 0], ['c', 'b', 0, 0, 0]]); // prettier-ignore
  expectSound(fit(heap, { bodies: ['a', 'b', 'c'] }));
});

const neck = (options) => ({ bodies: ['body', { joint: 'neck', ...options }] });

test.each([
  [{}, /bird is not a humanoid. Give `bodies` a list/],
  [{ bodies: { neck: {} } }, /bird is not a humanoid/],
  [{ bodies: 'body' }, /bodies must be a list of bodies, or changes by joint name/],
  [{ bodies: [] }, /one or more joint names/],
  [{ bodies: ['body', 'nek'] }, /no joint "nek" in bird. Did you mean "neck"/],
  [{ bodies: ['body', { joint: 'body' }] }, /"body" twice/],
  [{ bodies: ['body', {}] }, /must be a joint's name, not undefined/],
  [{ bodies: ['body', null] }, /bodies\[1\]: options must be an object/],
  [{ bodies: ['neck', 'thigh'] }, /neither "neck" nor "thigh" has a body above it/],
  [{ bodies: [{ joint: 'neck', parent: 'thigh' }, { joint: 'thigh', parent: 'neck' }] }, /form a loop/],
  [{ bodies: [{ joint: 'body', parent: 'neck' }, 'neck'] }, /"body" moves "neck", which cannot be its parent/],
  [{ bodies: [{ joint: 'body', limit: { cone: 1 } }] }, /"body" is the first body/],
  [{ bodies: ['body'], mass: NaN }, /mass must be a finite number/],
  [neck({ parent: 'thigh' }), /"thigh", which is not a body/],
  [neck({ radious: 1 }), /unknown option "radious". Did you mean "radius"/],
  [neck({ radius: 0 }), /the radius of "neck" must be a finite number above 0/],
  [neck({ radius: NaN }), /the radius of "neck"/],
  [neck({ mass: -1 }), /the mass of "neck"/],
  [neck({ mass: 70 }), /70 kg of 70 kg, which leaves none/],
  [neck({ ends: [[0, 0, 0]] }), /the ends of "neck" must be two points/],
  [neck({ ends: [[0, 0, 0], [0, NaN, 0]] }), /the ends of "neck"/],
  [neck({ limit: 'hinge' }), /"neck" is straight at rest/],
  [neck({ limit: 'ball' }), /must be 'hinge', { hinge, min, max } or { cone, twist }/],
  [neck({ limit: { hinge: [0, 0, 0] } }), /must be a direction/],
  [neck({ limit: { hinge: [1, 0, 0], min: 1, max: 0 } }), /max in the limit of "neck"/],
  [neck({ limit: { cone: 45 } }), /cone in the limit of "neck" must be a finite number from 0 to 2.1/],
])('%j is refused', (options, message) => {
  expect(() => fit(bird, options)).toThrow(message);
}); // prettier-ignore

test('over 32 bodies are refused', () => {
  const bodies = human.skeleton.names.slice(0, 33);
  expect(() => fit(human, { bodies })).toThrow('ragdoll: a ragdoll has 1 to 32 bodies, not 33.');
});
