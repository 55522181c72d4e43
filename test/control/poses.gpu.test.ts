import {
  add2,
  blend2,
  blendSpace1D,
  clip,
  createCharacter,
  createClip,
  oneShot,
  stateMachine,
  sub2,
} from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints, toThreeClip } from '../support/random-rig.js';
import { biped, skeleton, yaw } from './rig.js';

const gpu = useEngine();
const rig = randomRig({ seed: 5, clipCount: 3 });
const TOLERANCE = 2e-3;

async function posed(graph, seconds, character = rig.character, options = {}) {
  const crowd = await gpu.crowd({ character, graph, ...options });
  const id = crowd.spawn();
  gpu.engine.update(seconds);
  return { crowd, id, joints: await crowd.readJoints(id) };
}

test('a synced blend, and then a fade that the GPU carries on alone, match three.js', async () => {
  const move = blendSpace1D('x', [
    [-1, clip('clip0')],
    [1, clip('clip1')],
  ]);
  const graph = stateMachine({
    states: { move, a: clip('clip0'), b: clip('clip2') },
    transitions: [{ from: 'a', to: 'b', fade: 1 }],
  });
  const { crowd, id, joints } = await posed(graph, 1.125 * 1.4);
  const halves = [0, 1].map((i) => ({ clip: rig.clips[i], time: 0.4 * rig.clips[i].duration, weight: 0.5 }));
  expect(maxDifference(joints, threeJoints(rig.joints, halves))).toBeLessThan(TOLERANCE);

  crowd.travel(id, 'a');
  gpu.engine.update(0.2);
  crowd.travel(id, 'b');
  gpu.engine.update(0);
  gpu.engine.update(0.3);
  const fading = [
    { clip: rig.clips[0], time: 0.5, weight: 0.7 },
    { clip: rig.clips[2], time: 0.3, weight: 0.3 },
  ];
  expect(maxDifference(await crowd.readJoints(id), threeJoints(rig.joints, fading))).toBeLessThan(TOLERANCE);
  expect(gpu.engine.stats.ticked).toBe(0);
});

test('a masked one-shot in mid-fade matches three.js given clips split by joint', async () => {
  const masked = ['joint1', 'joint4', 'joint5'];
  const graph = oneShot('shot', clip('clip0'), clip('clip1'), { fadeIn: 0.5, mask: { joints: masked } });
  const { crowd, id } = await posed(graph, 0.1);
  crowd.oneShot('shot').fire(id);
  gpu.engine.update(0.3);
  const part = (source, inside) => ({
    ...source,
    name: source.name + inside,
    tracks: source.tracks.filter(({ joint }) => masked.includes(joint) === inside),
  });
  const expected = threeJoints(rig.joints, [
    { clip: part(rig.clips[0], false), time: 0.4 },
    { clip: part(rig.clips[0], true), time: 0.4, weight: 0.4 },
    { clip: part(rig.clips[1], true), time: 0.3, weight: 0.6 },
  ]);
  expect(maxDifference(await crowd.readJoints(id), expected)).toBeLessThan(TOLERANCE);
});

test("an additive layer on its first frame matches three.js's additive clip; sub2 undoes add2", async () => {
  const { character, joints, clips } = randomRig({ seed: 6, stretch: 0 });
  const layered = add2(0.6, clip('clip0'), clip('clip1'), { reference: 'firstFrame' });
  const additive = THREE.AnimationUtils.makeClipAdditive(toThreeClip(clips[1]));
  const base = { clip: clips[0], time: 0.7 };
  const expected = threeJoints(joints, [base, { clip: additive, time: 0.7, weight: 0.6 }]);
  expect(maxDifference((await posed(layered, 0.7, character)).joints, expected)).toBeLessThan(TOLERANCE);
  const undone = await posed(sub2(0.6, layered, clip('clip1'), { reference: 'firstFrame' }), 0.7, character);
  expect(maxDifference(undone.joints, threeJoints(joints, [base]))).toBeLessThan(TOLERANCE);
});

test('base 90° about X, additive 90° about Y, base unlike the reference: the order is base, then offset', async () => {
  const about = (x, y, z) => new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(x, y, z), Math.PI / 2);
  const reference = about(0, 0, 1);
  const poses = { base: about(1, 0, 0), reference, offset: reference.clone().multiply(about(0, 1, 0)) };
  const clips = Object.entries(poses).map(([name, q]) =>
    createClip({
      name,
      skeleton,
      tracks: [{ joint: 'chest', path: 'rotation', times: [0], values: q.toArray() }],
    }),
  );
  const character = createCharacter({ skeleton, clips });
  // The arm lies along +X. Turned about Y it points to -Z, and that turned about X points to +Y.
  for (const graph of [
    add2(1, clip('base'), clip('offset'), { reference: { clip: 'reference' } }),
    add2(1, clip('base'), sub2(1, clip('offset'), clip('reference'))),
  ]) {
    const { joints } = await posed(graph, 0, character);
    expect(maxDifference(jointPosition(joints, skeleton.joint('arm')), [0, 1.7, 0])).toBeLessThan(1e-3);
  }
});

test('root motion is drawn once: by a tick, or by the GPU between ticks', async () => {
  for (const graph of [blend2(0, clip('walk'), clip('idle')), clip('idle', { velocity: [0, 0, 1.2] })]) {
    const { crowd, id } = await posed(graph, 0, biped(), { rootMotion: true });
    crowd.setTransform(id, { rotation: yaw(Math.PI / 2) });
    gpu.engine.update(2.5);
    gpu.engine.update(0.5);
    const hips = jointPosition(await crowd.readJoints(id), skeleton.joint('hips'));
    expect(maxDifference([...hips, ...crowd.position(id)], [3.6, 1, 0, 3.6, 0, 0])).toBeLessThan(1e-3);
  }
});

test('a restored snapshot poses as it did, and a clip swapped in shows at once', async () => {
  const clips = rig.character.clips.clone();
  const { crowd, id, joints } = await posed(clip('clip0'), 0.4, rig.character, { clips });
  const saved = crowd.snapshot();
  crowd.despawn(id);
  gpu.engine.update(5);
  crowd.restore(saved);
  gpu.engine.update(0);
  expect(await crowd.readJoints(id)).toEqual(joints);
  clips.set('clip0', clips.get('clip2'));
  gpu.engine.update(0);
  expect(
    maxDifference(await crowd.readJoints(id), threeJoints(rig.joints, [{ clip: rig.clips[2], time: 0.6 }])),
  ).toBeLessThan(TOLERANCE);
});
