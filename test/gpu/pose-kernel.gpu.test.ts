import { add2, blend2, clip, createCharacter, createMesh } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test, vi } from 'vitest';
import { drawnRecords, lookAt, readBuffer } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { randomRig, threeJoints } from '../support/random-rig.js';

const gpu = useEngine();

/** Updates, and returns how many dispatches that took. */
function countDispatches() {
  const dispatch = vi.spyOn(GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
  gpu.engine.update(0.1);
  const { length } = dispatch.mock.calls;
  dispatch.mockRestore();
  return length;
}

/** The characters that have the first `count` palette slots. */
async function slotsInPaletteOrder(crowd, count) {
  const { buffer } = crowd.poser.gpu.target.visibleList;
  const words = new Uint32Array(await readBuffer(gpu.device, buffer, 0, count * 16));
  return Array.from({ length: count }, (_, index) => words[index * 4] - 1);
}

test('a few characters with more than a cross-fade cost one dispatch, for as long as they have it', async () => {
  const { character, skeleton } = randomRig({ clipCount: 3, stretch: 0 });
  const mask = { subtrees: ['joint3'] };
  const base = blend2('third', blend2('second', clip('clip0'), clip('clip1')), clip('clip2'));
  const graph = add2('added', blend2('masked', base, clip('clip2'), { mask }), clip('clip1'));
  const crowd = await gpu.crowd({ character, graph });
  const ids = crowd.spawnMany(1100);
  // The second is plain. The last is no longer than a plain list, but has a layer.
  const amounts = [{}, { second: 0.4 }, { second: 0.4, third: 0.3 }, { masked: 0.8 }, { added: 0.5 }];
  const chosen = amounts.map((_, index) => ids[index * 250 + 1]);
  const setAmounts = (share) =>
    amounts.forEach((amount, index) => {
      for (const name in amount) crowd.parameter(name).set(chosen[index], amount[name] * share);
    });
  const expectPoses = async () => {
    for (const id of [...chosen, ids.at(-1)]) {
      const expected = skeleton.names.flatMap((joint) => [...crowd.jointMatrix(id, joint)]);
      expect(maxDifference(await crowd.readJoints(id), expected)).toBeLessThan(1e-3);
    }
  };

  gpu.engine.update(0);
  const plain = countDispatches();
  setAmounts(1);
  gpu.engine.update(0.1);
  expect(countDispatches()).toBe(plain + 1);
  await expectPoses();
  const general = chosen.slice(2).map((id) => crowd.slot(id));
  expect(await slotsInPaletteOrder(crowd, general.length)).toEqual(general);

  setAmounts(0);
  gpu.engine.update(0.1);
  expect(countDispatches()).toBe(plain);
  await expectPoses();
});

test('property: a dropped joint is at rest under its parent, whatever the clip does to its translation and scale', async () => {
  const local = (matrices, { parent }, joint) => {
    const matrix = (index) => new THREE.Matrix4().fromArray(matrices, index * 16);
    return (parent < 0 ? matrix(joint) : matrix(parent).invert().multiply(matrix(joint))).elements;
  };
  for (let seed = 1; seed <= 3; seed++) {
    const { skeleton, joints, clips, character } = randomRig({
      seed,
      jointCount: 24,
      stretch: 0.4,
      branching: 0.6,
    });
    const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
    const mesh = createMesh({ skeleton, positions, joints: [0, 1, 2], weights: [1, 1, 1] });
    const crowd = await gpu.crowd({
      character: createCharacter({ skeleton, meshes: [mesh], clips: character.clips }),
      animationLod: { joints: 0.05 },
    });
    const id = crowd.spawn();
    crowd.play(id, 'clip0');
    gpu.engine.update(0.3);
    const [posed, rest] = [threeJoints(joints, [{ clip: clips[0], time: 0.3 }]), threeJoints(joints, [])];

    const droppedCounts = [];
    for (const distance of [0, 10, 25, 1000]) {
      gpu.engine.update(0, { views: distance > 0 ? [lookAt([0, 0, distance], [0, 0, 0])] : [] });
      const record = (await drawnRecords(crowd)).get(0);
      const drawn = crowd.poser.data.layout.frames.flatMap(({ bind }, joint) => {
        const skinning = new THREE.Matrix4().set(
          ...record.subarray(28 + joint * 12, 40 + joint * 12),
          0,
          0,
          0,
          1,
        );
        return skinning.multiply(new THREE.Matrix4().fromArray(bind)).elements;
      });
      const isAs = (pose, joint) =>
        maxDifference(local(drawn, joints[joint], joint), local(pose, joints[joint], joint)) < 5e-3;
      const dropped = [...joints.keys()].filter((joint) => !isAs(posed, joint));
      expect(dropped.filter((joint) => !isAs(rest, joint))).toEqual([]);
      droppedCounts.push(dropped.length);
    }
    expect(droppedCounts[0]).toBe(0);
    expect(droppedCounts).toEqual(droppedCounts.toSorted((a, b) => a - b));
    expect(droppedCounts.at(-1)).toBeGreaterThan(10);
  }
});
