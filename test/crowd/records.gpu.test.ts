import { createCharacter, createSkeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { grownRowCapacity } from '../../src/gpu/buffers/growing-buffer.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { readFloats } from '../support/read-floats.js';
import { signpost, stick } from './fixtures.js';

const gpu = useEngine();
const POINT = [0.3, -0.7, 1.1];
const WIDTH = 20;
let pipeline;

/** By slot: what a shader reads of each character in a new pose, through the drawing functions. */
async function seenByShader({ drawing }) {
  const { device, engine } = gpu;
  engine.update(0);
  const code = `${drawing.wgsl} ${drawing.previousWgsl}
    @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
    @group(0) @binding(1) var<storage, read> phalanxPreviousPalette: array<vec4f>;
    @group(0) @binding(2) var<storage, read> lists: array<u32>;
    @group(0) @binding(3) var<storage, read_write> seen: array<array<vec4f, ${WIDTH / 4}>>;
    @group(0) @binding(4) var<storage, read> phalanxMorphs: array<vec4f>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let record = lists[${drawing.list(0).recordsAt} + id.x];
      let vertex = PhalanxVertex(vec3f(${POINT}), vec3f());
      let pose = phalanxPose(record);
      seen[phalanxSlot(record)] = array<vec4f, ${WIDTH / 4}>(
        vec4f(phalanxPlace(record, vec3f(), vertex).position, f32(phalanxIsHidden(record, 1))),
        vec4f(phalanxPreviousPlace(record, vec3f(), vertex).position, f32(phalanxHasMorphs(pose))),
        phalanxTint(record),
        phalanxUserData(record),
        vec4f(phalanxPreviousTint(record).xyz, f32(pose)),
      );
    }`;
  pipeline ??= device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const [{ palette, previousPalette = palette, lists, maxInstances: count }] = drawing.pages;
  const floats = await readFloats(device, pipeline, [palette, previousPalette, lists], count, count * WIDTH);
  return Array.from({ length: count }, (_, slot) => {
    const part = (first, length) => [...floats.slice(slot * WIDTH + first, slot * WIDTH + first + length)];
    const [isHidden, hasMorphs, pose] = [3, 7, 19].map((at) => floats[slot * WIDTH + at]);
    const looks = { tint: part(8, 4), userData: part(12, 4), isHidden };
    return {
      point: part(0, 3),
      previousPoint: part(4, 3),
      looks,
      previousTint: part(16, 3),
      hasMorphs,
      pose,
    };
  });
}

const ROTATION = new THREE.Quaternion(0.1, -0.5, 0.3, 0.8).normalize();

function placedByThree(position, scale) {
  const scales = new THREE.Vector3().setScalar(scale);
  const matrix = new THREE.Matrix4().compose(new THREE.Vector3(...position), ROTATION, scales);
  return new THREE.Vector3(...POINT).applyMatrix4(matrix).toArray();
}

test('a header places a vertex as three.js does, in both of its forms, and across the change of form', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.drawing.keepPreviousPose();
  const scales = [1, 2.5, 1e-3];
  const ids = scales.map((scale) =>
    crowd.spawn({ position: [1, 2, 3], rotation: ROTATION.toArray(), scale }),
  );
  const expectPlaced = async (position, previousPosition) => {
    const seen = await seenByShader(crowd);
    scales.forEach((scale, slot) => {
      expect(maxDifference(seen[slot].point, placedByThree(position, scale))).toBeLessThan(2e-6);
      expect(maxDifference(seen[slot].previousPoint, placedByThree(previousPosition, scale))).toBeLessThan(
        2e-6,
      );
    });
  };
  await expectPlaced([1, 2, 3], [1, 2, 3]);

  const stretch = [-1, 2, 0.5];
  const skeleton = createSkeleton({ name: 'mirror', joints: [{ name: 'tip', scale: stretch }] });
  const parents = await gpu.crowd({ character: createCharacter({ skeleton, meshes: [] }) });
  const child = crowd.spawn();
  crowd.attach(child, parents, parents.spawn(), 'tip');
  crowd.setTransform(child, { position: [1, 2, 3], rotation: ROTATION.toArray() });
  for (const id of ids) crowd.setTransform(id, { position: [1, 2, 4] });
  await expectPlaced([1, 2, 4], [1, 2, 3]);
  const stretched = placedByThree([1, 2, 3], 1).map((value, axis) => value * stretch[axis]);
  expect(maxDifference((await seenByShader(crowd))[crowd.slot(child)].point, stretched)).toBeLessThan(1e-5);
});

test.each([
  ['tint', 'userData', 'isHidden'],
  ['userData', 'isHidden', 'tint'],
  ['isHidden', 'tint', 'userData'],
])('columns come into use in any order: %s, %s, %s', async (...order) => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.drawing.keepPreviousPose();
  const ids = crowd.spawnMany(11);
  const plain = { tint: [1, 1, 1, 1], userData: [0, 0, 0, 0], isHidden: 0 };
  const changed = { tint: [0.5, 0.25, 2, 0.75], userData: [1, -2, 3, 4], isHidden: 1 };
  const set = {
    tint: (id) => crowd.setTint(id, changed.tint),
    userData: (id) => crowd.setUserData(id, changed.userData),
    isHidden: (id) => crowd.setPartVisible(id, 'arm', false),
  };
  const expected = Array.from(ids, () => ({ ...plain }));
  await seenByShader(crowd);
  for (const [step, column] of order.entries()) {
    const previousTints = expected.map(({ tint }) => tint.slice(0, 3));
    for (const slot of [step, 9]) {
      set[column](ids[slot]);
      expected[slot][column] = changed[column];
    }
    const seen = await seenByShader(crowd);
    expect(seen.map(({ looks }) => looks)).toEqual(expected);
    expect(seen.map(({ previousTint }) => previousTint)).toEqual(previousTints);
  }
});

test('a tint takes 16 bytes a character, and user data as many more', async () => {
  const crowd = await gpu.crowd({ character: stick() });
  const ids = crowd.spawnMany(1000);
  const bytesPerCharacter = () => {
    for (let pose = 0; pose < 2; pose++) gpu.engine.update(0);
    return gpu.engine.stats.memory.total / 1000;
  };
  const plain = bytesPerCharacter();
  crowd.setTint(ids, [1, 0, 0]);
  expect(bytesPerCharacter() - plain).toBeCloseTo(16, 0);
  crowd.setUserData(ids[0], [1, 0, 0, 0]);
  expect(bytesPerCharacter() - plain).toBeCloseTo(32, 0);
});

test('a pose says whether a morph is active, whether a clip or the game sets it, and a curve does not count', async () => {
  const crowd = await gpu.crowd({ character: signpost(), curves: ['heat'] });
  const [, growing, set, overruled, hot] = crowd.spawnMany(5);
  crowd.play([growing, overruled], 'grow', { fade: 0 });
  crowd.setMorph(set, 'tall', -0.5);
  crowd.setMorph(overruled, 'tall', 0);
  crowd.setCurve(hot, 'heat', 1);
  gpu.engine.update(0.5);
  const flags = async () => (await seenByShader(crowd)).map(({ hasMorphs }) => hasMorphs);
  expect(await flags()).toEqual([0, 1, 1, 0, 0]);
  crowd.play(growing, 'raise', { fade: 0 });
  expect(await flags()).toEqual([0, 0, 1, 0, 0]);
});

test('a wave of 32 stores a joint to 12 cache lines, the fewest that hold it, and growth moves no pose', async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.spawnMany(32);
  const poses = async () => (await seenByShader(crowd)).map(({ pose }) => pose).sort((a, b) => a - b);
  const wave = await poses();
  const rows = wave.flatMap((pose) => [pose, pose + 1, pose + 2]);
  expect([new Set(rows).size, new Set(rows.map((row) => Math.floor(row / 8))).size]).toEqual([96, 12]);
  crowd.spawnMany(45);
  expect((await poses()).slice(0, 32)).toEqual(wave);
});

test('a table that grows row by row to a million has under 4% to spare, after few copies', () => {
  let [capacity, copies] = [0, 0];
  for (; capacity < 1e6; copies++) capacity = grownRowCapacity(capacity, capacity + 1);
  expect(grownRowCapacity(999_999, 1e6)).toBeLessThan(1.04e6);
  expect(copies).toBeLessThan(100);
});
