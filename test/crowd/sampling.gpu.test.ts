import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints } from '../support/random-rig.js';

const gpu = useEngine();

/** The model-space joints of one clip at each of some times. */
async function posesAt(character, name, times, loop = 'none') {
  const crowd = await gpu.crowd({ character });
  const ids = times.map((time) => {
    const id = crowd.spawn();
    crowd.play(id, name, { loop });
    crowd.seek(id, time);
    return id;
  });
  gpu.engine.update(0);
  return Promise.all(ids.map((id) => crowd.readJoints(id, { space: 'model' })));
}

function oneJoint(track, clipOptions = {}) {
  const skeleton = createSkeleton({ joints: [{ name: 'joint' }] });
  const clip = createClip({ name: 'clip', skeleton, tracks: [{ joint: 'joint', ...track }], ...clipOptions });
  return createCharacter({ skeleton, clips: [clip] });
}

const angleAboutZ = (matrix) => Math.atan2(matrix[1], matrix[0]);
const aboutZ = (angle) => [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)];

test.each([
  ['linear keys', {}],
  ['step keys', { interpolation: 'step' }],
  ['keys up to half a turn apart', { swing: Math.PI }],
  ['a skeleton of one joint', { jointCount: 1 }],
])('%s match three.js, under non-uniform scale', async (_, options) => {
  const times = [0, 0.06, 0.125, 0.2, 0.5, 0.77, 1];
  for (let seed = 1; seed <= 5; seed++) {
    const { character, joints, clips } = randomRig({ seed, ...options });
    const poses = await posesAt(character, 'clip0', times);
    times.forEach((time, i) =>
      expect(maxDifference(poses[i], threeJoints(joints, [{ clip: clips[0], time }]))).toBeLessThan(2e-3),
    );
  }
});

test('a skeleton of 1,024 joints matches three.js', async () => {
  const { character, joints, clips } = randomRig({ jointCount: 1024, stretch: 0.02, branching: 0.1 });
  const [pose] = await posesAt(character, 'clip0', [0.4]);
  expect(maxDifference(pose, threeJoints(joints, [{ clip: clips[0], time: 0.4 }]))).toBeLessThan(3e-3);
});

test('vertices match three.js whether their joints were bound at rest, nearly so, elsewhere or not at all', async () => {
  const rig = randomRig({ jointCount: 25, stretch: 0, swing: 0.5, branching: 0.5 });
  const joints = rig.joints.map((joint, i) => ({ ...joint, scale: Array(3).fill([1, 1.2, -0.8][i % 3]) }));
  const skeleton = createSkeleton({ joints });
  const matrixOf = (pose, joint) => new Matrix4().fromArray(pose, joint * 16);
  const departures = [
    new Matrix4(),
    new Matrix4().makeTranslation(1e-7, 0, 0),
    new Matrix4().makeTranslation(0, 0.05, 0),
    new Matrix4().makeScale(1.5, 1.5, 1.5),
    new Matrix4().makeRotationX(1),
  ];
  const bound = joints.map((_, joint) => joint).filter((joint) => joint % 7 !== 2);
  const rest = threeJoints(joints, []);
  const inverseBinds = bound.map((joint, i) =>
    matrixOf(rest, joint)
      .multiply(departures[i % 5])
      .invert(),
  );
  const point = [0.1, 0.2, 0.3];
  const mesh = createMesh({
    skeleton,
    positions: bound.flatMap(() => point),
    joints: bound.map((_, i) => i),
    weights: bound.map(() => 1),
    skin: { joints: bound, inverseBinds: inverseBinds.flatMap(({ elements }) => elements) },
  });
  const clips = [createClip({ ...rig.clips[0], skeleton })];
  const crowd = await gpu.crowd({ character: createCharacter({ skeleton, meshes: [mesh], clips }) });
  const id = crowd.spawn();
  crowd.play(id, 'clip0');
  crowd.seek(id, 0.25);
  gpu.engine.update(0);

  const pose = threeJoints(joints, [{ clip: rig.clips[0], time: 0.25 }]);
  const expected = bound.flatMap((joint, i) =>
    new Vector3(...point).applyMatrix4(matrixOf(pose, joint).multiply(inverseBinds[i])).toArray(),
  );
  expect(maxDifference(await crowd.readJoints(id), pose)).toBeLessThan(1e-4);
  expect(maxDifference(await crowd.readVertices(id), expected)).toBeLessThan(1e-4);
});

test.each([0, 1e-5])(
  'a part that rests at scale %s is where it belongs once a clip shows it',
  async (hidden) => {
    const joints = [
      { name: 'root' },
      { name: 'holder', parent: 'root', translation: [0.3, 1.7, 0], scale: [hidden, hidden, hidden] },
      { name: 'blade', parent: 'holder', translation: [0, 0.5, 0] },
      { name: 'tip', parent: 'blade', translation: [0, 0.5, 0] },
    ];
    const skeleton = createSkeleton({ joints });
    const heights = [0, 1, 1.4];
    const mesh = createMesh({
      skeleton,
      positions: heights.flatMap((y) => [0, y, 0]),
      joints: [0, 1, 2],
      weights: [1, 1, 1],
      skin: {
        joints: [0, 2, 3],
        inverseBinds: heights.flatMap((y) => new Matrix4().makeTranslation(0, -y, 0).elements),
      },
    });
    const tracks = [{ joint: 'holder', path: 'scale', times: [0], values: [1, 1, 1] }];
    const clips = [createClip({ name: 'show', skeleton, duration: 1, tracks })];
    const crowd = await gpu.crowd({ character: createCharacter({ skeleton, meshes: [mesh], clips }) });
    const id = crowd.spawn();
    crowd.play(id, 'show');
    gpu.engine.update(0);
    expect(maxDifference(await crowd.readVertices(id), [0, 0, 0, 0.3, 2.2, 0, 0.3, 2.7, 0])).toBeLessThan(
      1e-4,
    );
  },
);

test('a character that plays nothing is at rest', async () => {
  const { character, joints } = randomRig();
  const crowd = await gpu.crowd({ character });
  const id = crowd.spawn();
  gpu.engine.update(0.3);
  expect(maxDifference(await crowd.readJoints(id), threeJoints(joints, []))).toBeLessThan(1e-5);
});

test('hazard: a cubic rotation between keys is a unit quaternion, with tangents scaled by the interval', async () => {
  // Over 2 s from no turn back to no turn, leaving at 1 and arriving at -1 per second in z. Midway, z is 0.5 and w is 1.
  const values = [0, 0, 0, 0, ...aboutZ(0), 0, 0, 1, 0, 0, 0, -1, 0, ...aboutZ(0), 0, 0, 0, 0];
  const [pose] = await posesAt(
    oneJoint({ path: 'rotation', interpolation: 'cubic', times: [0, 2], values }),
    'clip',
    [1],
  );
  expect(angleAboutZ(pose)).toBeCloseTo(2 * Math.atan(0.5), 2);
  expect(Math.hypot(pose[0], pose[1], pose[2])).toBeCloseTo(1, 5);
});

test('hazard: a looping clip of duration 0 is a constant pose', async () => {
  const crowd = await gpu.crowd({
    character: oneJoint({ path: 'translation', times: [0], values: [1, 2, 3] }),
  });
  const id = crowd.spawn();
  crowd.play(id, 'clip');
  for (const dt of [0, 0.1, 1000]) {
    gpu.engine.update(dt);
    expect(jointPosition(await crowd.readJoints(id), 0)).toEqual([1, 2, 3]);
  }
});

test('hazard: keys at 0, 1, 2 and 3 s end on the true last pose', async () => {
  const character = oneJoint({
    path: 'translation',
    times: [0, 1, 2, 3],
    values: [0, 0, 0, 1, 0, 0, 5, 0, 0, 2, 0, 0],
  });
  const poses = await posesAt(character, 'clip', [2.5, 3]);
  expect(
    maxDifference(
      poses.map((pose) => pose[12]),
      [3.5, 2],
    ),
  ).toBeLessThan(1e-5);
});

test('a track that starts late and ends early holds its nearest key', async () => {
  const character = oneJoint(
    { path: 'translation', times: [1, 2], values: [1, 0, 0, 3, 0, 0] },
    { duration: 4 },
  );
  const poses = await posesAt(character, 'clip', [0, 0.9, 1.5, 3.9]);
  expect(
    maxDifference(
      poses.map((pose) => pose[12]),
      [1, 1, 2, 3],
    ),
  ).toBeLessThan(1e-5);
});

test('a joint that spins through several turns keeps its speed', async () => {
  const times = Array.from({ length: 13 }, (_, key) => key / 4);
  const character = oneJoint({ path: 'rotation', times, values: times.flatMap((time) => aboutZ(time * 8)) });
  const probes = [0.1, 0.39, 0.4, 0.81, 1.6, 2.93];
  (await posesAt(character, 'clip', probes)).forEach((pose, i) => {
    expect(
      maxDifference([pose[0], pose[1]], [Math.cos(probes[i] * 8), Math.sin(probes[i] * 8)]),
    ).toBeLessThan(1e-3);
  });
});

test('seeking finds the right keys where they are bunched together', async () => {
  const times = [0, ...Array.from({ length: 200 }, (_, key) => 5 + key / 1000), 10];
  const character = oneJoint({
    path: 'translation',
    interpolation: 'step',
    times,
    values: times.flatMap((_, key) => [key / 100, 0, 0]),
  });
  const poses = await posesAt(character, 'clip', [4.99, 5, 5.0105, 5.1234, 9, 10]);
  expect(
    maxDifference(
      poses.map((pose) => pose[12] * 100),
      [0, 1, 11, 124, 200, 201],
    ),
  ).toBeLessThan(0.02);
});

test.each([
  ['repeat', 0.25],
  ['pingPong', 0.75],
  ['none', 1],
])('a clip in %s mode is at the right time after 101.25 lengths', async (loop, expected) => {
  const crowd = await gpu.crowd({
    character: oneJoint({ path: 'translation', times: [0, 1], values: [0, 0, 0, 1, 0, 0] }),
  });
  const id = crowd.spawn();
  crowd.play(id, 'clip', { loop });
  gpu.engine.update(0);
  for (let step = 0; step < 5; step++) gpu.engine.update(20.25);
  expect((await crowd.readJoints(id))[12]).toBeCloseTo(expected, 4);
});
