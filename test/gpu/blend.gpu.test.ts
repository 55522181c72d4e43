import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { maskSide } from '../../src/blend-list/layout.js';
import { useDevice } from '../support/device.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints, toThreeClip } from '../support/random-rig.js';
import { runBlendLists } from './blend-list-runner.js';

const gpu = useDevice();

const permutations = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, i) => permutations(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));

/** A mesh bound at rest, so that the joints get real bind frames. */
function withSkin({ skeleton, character }) {
  const mesh = createMesh({
    skeleton,
    positions: [0, 0, 0, 1, 0, 0, 0, 1, 0],
    joints: [0, 1, 2],
    weights: [1, 1, 1],
  });
  return createCharacter({ skeleton, meshes: [mesh], clips: character.clips });
}

/** Unconnected joints, and for each name a still clip that gives them all one translation or rotation. */
function stillClips(path, valueByClip, jointCount = 1) {
  const joints = Array.from({ length: jointCount }, (_, joint) => ({ name: `joint${joint}` }));
  const skeleton = createSkeleton({ joints });
  const clips = Object.entries(valueByClip).map(([name, values]) =>
    createClip({ name, skeleton, tracks: joints.map((_, joint) => ({ joint, path, times: [0], values })) }),
  );
  return createCharacter({ skeleton, clips });
}

const about = (axis, degrees) =>
  new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(...axis), (degrees * Math.PI) / 180);
const degreesAboutZ = (matrix) => (Math.atan2(matrix[1], matrix[0]) * 180) / Math.PI;

describe.each([
  ['an evenly scaled rig', 0],
  ['a stretched rig', 0.2],
])('%s', (_, stretch) => {
  test('two clips blend as in three.js', async () => {
    for (let seed = 1; seed <= 4; seed++) {
      const rig = randomRig({ seed, stretch });
      const weights = [0.1, 0.25, 0.5, 0.8];
      const blendLists = weights.map((weight) => [
        { clip: 'clip0', time: 0.3, weight },
        { clip: 'clip1', time: 0.7, weight: 1 - weight },
      ]);
      const poses = await runBlendLists(gpu.device, withSkin(rig), blendLists);
      blendLists.forEach((entries, i) => {
        const layers = entries.map((entry, clip) => ({ ...entry, clip: rig.clips[clip] }));
        expect(maxDifference(poses[i], threeJoints(rig.joints, layers))).toBeLessThan(3e-3);
      });
    }
  });

  test('two additive layers stack as in three.js', async () => {
    const rig = randomRig({ seed: 7, clipCount: 3, stretch });
    const restClip = toThreeClip({
      name: 'rest',
      duration: 1,
      tracks: rig.joints.flatMap((joint) =>
        ['translation', 'rotation', 'scale'].map((path) => ({
          joint: joint.name,
          path,
          times: [0],
          values: joint[path],
        })),
      ),
    });
    const additive = (clip) => THREE.AnimationUtils.makeClipAdditive(toThreeClip(clip), 0, restClip);
    const entries = [
      { clip: 'clip2', time: 0.9, weight: 0.4, layer: 2 },
      { clip: 'clip0', time: 0.3 },
      { clip: 'clip1', time: 0.6, weight: 0.7, layer: 1 },
    ];
    const [pose] = await runBlendLists(gpu.device, withSkin(rig), [entries]);
    const layers = [
      { clip: rig.clips[0], time: 0.3 },
      { clip: additive(rig.clips[1]), time: 0.6, weight: 0.7 },
      { clip: additive(rig.clips[2]), time: 0.9, weight: 0.4 },
    ];
    expect(maxDifference(pose, threeJoints(rig.joints, layers))).toBeLessThan(3e-3);
  });
});

test('hazard: weights 0.4, 0.5 and 0.1 give one pose in every order, where clips lack tracks and lie far apart', async () => {
  const { character } = randomRig({ clipCount: 3, swing: Math.PI, jointCount: 40 });
  const entries = [0.4, 0.5, 0.1].map((weight, clip) => ({ clip: `clip${clip}`, time: 0.4, weight }));
  const [first, ...others] = await runBlendLists(gpu.device, character, permutations(entries));
  for (const pose of others) expect(pose).toEqual(first);
});

test('rotations about one axis blend to the weighted mean of their angles, across ±180° too', async () => {
  const angles = { a: 150, b: 190, c: 240 };
  const character = stillClips(
    'rotation',
    Object.fromEntries(
      Object.entries(angles).map(([name, angle]) => [name, about([0, 0, 1], angle).toArray()]),
    ),
  );
  const [pose] = await runBlendLists(gpu.device, character, [
    [
      { clip: 'a', weight: 0.6 },
      { clip: 'b', weight: 0.1 },
      { clip: 'c', weight: 0.3 },
    ],
  ]);
  expect(degreesAboutZ(pose) + 360).toBeCloseTo(0.6 * 150 + 0.1 * 190 + 0.3 * 240, 1);
});

test('a mask inside a fade inside a mask weighs each joint by the product of its mask entries', async () => {
  const character = stillClips('translation', { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] }, 3);
  const [outer, inner] = [
    [1, 0.5, 0],
    [0.25, 1, 1],
  ];
  // Outside the outer mask: x. Inside it, 40% x and 60% of: y, with z under the inner mask.
  const entries = [
    { mask: 0, weight: 0.8 },
    { mask: 1, weight: 0.5, side: maskSide(0, true) },
    { clip: 'x', side: maskSide(0, false) },
    { clip: 'x', weight: 0.4, side: maskSide(0, true) },
    { clip: 'y', weight: 0.6, side: maskSide(1, false) },
    { clip: 'z', weight: 0.6, side: maskSide(1, true) },
  ];
  const [pose] = await runBlendLists(gpu.device, character, [entries], { masks: [outer, inner] });
  const lerp = (a, b, t) => new THREE.Vector3().lerpVectors(a, b, t);
  const [x, y, z] = [new THREE.Vector3(1, 0, 0), new THREE.Vector3(0, 1, 0), new THREE.Vector3(0, 0, 1)];
  for (let joint = 0; joint < 3; joint++) {
    const expected = lerp(x, lerp(x, lerp(y, z, 0.5 * inner[joint]), 0.6), 0.8 * outer[joint]);
    expect(maxDifference(jointPosition(pose, joint), expected.toArray())).toBeLessThan(1e-6);
  }
});

test.each([1, 0.3, -1, 2.5])(
  'hazard: base 90° about X, additive 90° about Y at amount %f, applies on the right',
  async (amount) => {
    const character = stillClips('rotation', {
      base: about([1, 0, 0], 90).toArray(),
      add: about([0, 1, 0], 90).toArray(),
    });
    const [pose] = await runBlendLists(gpu.device, character, [
      [{ clip: 'base' }, { clip: 'add', weight: amount, layer: 1 }],
    ]);
    const expected = new THREE.Matrix4()
      .makeRotationX(Math.PI / 2)
      .multiply(new THREE.Matrix4().makeRotationY((amount * Math.PI) / 2));
    expect(maxDifference(pose, expected.elements)).toBeLessThan(1e-3);
  },
);

test.each([0, 4095.9, 7 * 86400])(
  'the GPU carries time, weights and the root forward from a blend list stamped at %f s',
  async (stampedAt) => {
    const rig = randomRig({ stretch: 0 });
    const entries = [
      { clip: 'clip0', time: 0.9, rate: 1, weight: 1, slope: -1 },
      { clip: 'clip1', time: 0.1, rate: -2, weight: 0, slope: 1 },
    ];
    const [pose] = await runBlendLists(gpu.device, rig.character, [entries], {
      stampedAt,
      elapsed: 0.25,
      velocity: [4, 0, -2],
      turnRate: 2,
    });
    const layers = [
      { clip: rig.clips[0], time: 0.15, weight: 0.75 },
      { clip: rig.clips[1], time: 0.85, weight: 0.25 },
    ];
    const expected = threeJoints(rig.joints, layers, (root) => {
      root.position.set(1, 0, -0.5);
      root.rotation.y = 0.5;
    });
    expect(maxDifference(pose, expected)).toBeLessThan(3e-3);
  },
);
