import * as P from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { CurveSlots } from '../../src/bake/curves/curve-slots.js';
import { ModifierProgram } from '../../src/modifiers/stack/modifier-program.js';
import { Stack } from '../../src/modifiers/stack/stack.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { rawErrors } from './wrong-values.js';

const { character } = humanoidRig({ duration: 0 });
const [X, Y, Z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]; // prettier-ignore
const [root, middle, tip] = ['LeftUpperArm', 'LeftLowerArm', 'LeftHand'];
const axes = { forward: Z, up: Y };
const point = { position: X, space: 'model' };
const onJoint = { joint: 'Head', offset: X };
const chain = {
  ...{
    root,
    tip,
    tipOffset: X,
    target: point,
    iterations: 4,
    tolerance: 0.01,
    start: 'warm',
    limitsFrom: 'rest',
  },
  limit: { cone: 1, twist: 1 },
  limits: { [middle]: { hinge: Y, min: 0, max: 1 } },
};
const scalar = (joint) => ({ joint, axis: 'x', channel: 'rotation', range: [0, 1] });
const field = { heights: [0, 0, 0, 1], columns: 2, cellSize: 1, origin: [0, 0] };
const leg = { root: 'LeftUpperLeg', middle: 'LeftLowerLeg', tip: 'LeftFoot', bend: Z, sole: [X, Y, Z] };
const tuning = { stiffness: [1, 2], damping: 0.5, gravity: 1, gravityDirection: Y, limit: 1, radius: 0.01 };
const springs = {
  ...{ ...tuning, preset: 'cape', center: 'Hips', tail: X, gusts: 0, maxSteps: 2, mode: 'animated' },
  ...{ teleportDistance: 1, unit: 1, wind: X },
  chains: [
    'Head',
    { root, tip, colliders: ['ball', 1] },
    { joints: ['RightUpperArm', { joint: 'RightLowerArm', damping: 0.1 }] },
  ],
  colliders: [
    { name: 'ball', shape: 'sphere', joint: 'Hips', offset: X, radius: 0.1, inside: false },
    { shape: 'capsule', tail: X, radius: 0.1 },
    { shape: 'plane', normal: Y },
  ],
};

test.each([
  [
    'aim',
    {
      joint: tip,
      axis: X,
      upAxis: Y,
      origin: X,
      chain: [root, middle],
      maxAngle: 1,
      target: point,
      pole: onJoint,
    },
  ],
  [
    'boneOverride',
    {
      joint: tip,
      target: onJoint,
      boundsMargin: 1,
      name: 'a',
      active: true,
      influence: 1,
      lod: true,
      follows: ['Head'],
    },
  ],
  ['breathing', { ...axes, chest: 'Chest', neck: 'Neck', depth: 0.01, rate: 0.3 }],
  ['ccdIk', chain],
  [
    'correctiveShapes',
    {
      influenceCurve: 'bent',
      shapes: [{ joint: middle, axis: 'x', from: [0, 0, 0, 1], range: [0, 1], curve: 'bent' }],
    },
  ],
  ['fabrikIk', chain],
  ['jacobianIk', { root: 'Spine', damping: 0.1, tips: ['RightHand', { tip, weight: 1, target: point }] }],
  ['convertTransform', { from: scalar(root), to: scalar(tip), additive: true, relative: true }],
  [
    'copyTransform',
    {
      from: [root],
      to: [tip],
      amount: 1,
      additive: true,
      relative: true,
      rotation: 'xy',
      scale: true,
      translation: true,
    },
  ],
  [
    'footPlacement',
    {
      ground: field,
      legs: [leg, 'RightFoot'],
      pelvis: 'Hips',
      align: 1,
      bodyTilt: 0,
      floor: 0,
      maxSlope: 1,
      maxStep: 1,
      smoothing: 0,
    },
  ],
  [
    'standOnGround',
    { ground: { wgsl: 'fn groundHeight(at: vec2f) -> f32 { return 0; }', buffers: () => ({}) }, range: 1 },
  ],
  ['lean', { ...axes, joints: { Spine: 1 } }],
  ['limitAngularVelocity', { joints: [root], exclude: [tip], speed: 1 }],
  [
    'lookAt',
    { ...axes, joints: ['Neck', 'Head'], eyeOffset: Y, pitch: [-1, 1], yaw: 1, smoothing: 0, target: point },
  ],
  ['proportions', { groups: { arm: [root] }, feet: ['LeftFoot'] }],
  ['splineIk', { root, tip, tipOffset: X, points: [point, onJoint], tilt: [0, 0] }],
  ['springBones', springs],
  ['twistDisperser', { source: tip, joints: [middle], spread: 'even' }],
  [
    'twoBoneIk',
    { root, middle, tip, bend: Z, keepTipRotation: true, softness: 0, target: point, pole: onJoint },
  ],
])('%s and its set-up throw only PhalanxErrors', async (factory, options) => {
  const { skeleton } = character;
  const setUp = async (given) =>
    new Stack([new ModifierProgram(P[factory](given), character, new CurveSlots(skeleton))], skeleton);
  expect(await rawErrors(setUp, [options])).toEqual([]);
});

test('defineModifier throws only PhalanxErrors', async () => {
  const definition = { kind: 'mine', options: ['size'], setup: () => ({}) };
  const define = (given) => P.defineModifier(given)({ size: 1 });
  expect(await rawErrors(define, [definition])).toEqual([]);
});
