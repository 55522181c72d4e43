import { mat4, quat, quat2, vec3 } from 'gl-matrix';
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { expect, test } from 'vitest';
import { FINE_SKINNING_WGSL } from '../../src/adapter-support/packed-attributes.js';
import { turningSquares } from '../adapter-support/influences.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { readFloats } from '../support/read-floats.js';

const gpu = useEngine();
const POINT = [0.3, -0.7, 0.5];
const NORMAL = [0, 0.6, 0.8];
const WEIGHTS = [0.4, 0.3, 0.2, 0.1];

/** The position and the unit normal of one vertex, for each group of four joints. */
async function skinByDuals(poses) {
  const skeleton = createSkeleton({ joints: poses.map((_, at) => ({ name: `joint${at}` })) });
  const tracks = poses.flatMap((pose, at) =>
    Object.entries(pose).map(([path, values]) => ({ joint: `joint${at}`, path, times: [0], values })),
  );
  const mesh = createMesh({
    skeleton,
    positions: [0, 0, 0, 1, 0, 0, 0, 1, 0],
    joints: [0, 0, 0],
    weights: [1, 1, 1],
  });
  const clips = [createClip({ name: 'pose', skeleton, tracks })];
  const crowd = await gpu.crowd({ character: createCharacter({ skeleton, meshes: [mesh], clips }) });
  crowd.play(crowd.spawn(), 'pose');
  gpu.engine.update(0);
  const { drawing } = crowd;
  const joints = drawing.vertexData([{ ...mesh, joints: Uint16Array.from(poses.keys()) }]).meshes[0].joints;
  const code = `${drawing.wgsl}\n${FINE_SKINNING_WGSL}
    @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
    @group(0) @binding(1) var<storage, read> lists: array<u32>;
    @group(0) @binding(2) var<storage, read_write> results: array<vec4f>;
    @group(1) @binding(0) var<storage, read> phalanxMorphs: array<vec4f>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      var all = array<u32, ${joints.length}>(${joints});
      let joints = vec4u(all[id.x * 4], all[id.x * 4 + 1], all[id.x * 4 + 2], all[id.x * 4 + 3]);
      let bound = PhalanxVertex(vec3f(${POINT}), vec3f(${NORMAL}));
      let vertex = phalanxSkinDual(lists[${drawing.list(0).recordsAt}], joints, vec4f(${WEIGHTS}), bound);
      results[id.x * 2] = vec4f(vertex.position, 0);
      results[id.x * 2 + 1] = vec4f(normalize(vertex.normal), 0);
    }`;
  const { device } = gpu;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const [{ palette, lists }] = drawing.pages;
  const floats = await readFloats(device, pipeline, [palette, lists], poses.length / 4, poses.length * 2);
  return Array.from({ length: poses.length / 4 }, (_, at) => ({
    position: floats.slice(at * 8, at * 8 + 3),
    normal: floats.slice(at * 8 + 4, at * 8 + 7),
  }));
}

test("property: dual-quaternion skinning is gl-matrix's blend of the scaled vertex, mirrored or not", async () => {
  const random = seededRandom(3);
  const signed = (count) => Array.from({ length: count }, () => random() * 2 - 1);
  const scales = [
    [1, 1, 1],
    [0.01, 0.01, 0.01],
    [2, 0.5, 1],
    [1, -1, 1],
  ];
  const groups = Array.from({ length: 16 }, (_, at) =>
    WEIGHTS.map(() => ({
      rotation: quat.normalize([], signed(4)),
      translation: signed(3),
      scale: scales[at % 4],
    })),
  );
  const results = await skinByDuals(groups.flat());
  groups.forEach((group, at) => {
    const blend = Array(8).fill(0);
    group.forEach(({ rotation, translation }, i) => {
      const weight = WEIGHTS[i] * Math.sign(quat.dot(rotation, group[0].rotation));
      quat2.add(
        blend,
        blend,
        quat2.scale([], quat2.fromRotationTranslation([], rotation, translation), weight),
      );
    });
    const matrix = mat4.fromQuat2([], quat2.normalize([], blend));
    const [{ scale }] = group;
    const position = vec3.transformMat4([], vec3.multiply([], POINT, scale), matrix);
    const normal = vec3.transformQuat([], vec3.divide([], NORMAL, scale), quat.normalize([], blend));
    expect(vec3.distance(results[at].position, position)).toBeLessThan(2e-3);
    expect(vec3.angle(results[at].normal, normal)).toBeLessThan(2e-3);
  });
});

test('a joint that is scaled to nothing leaves the vertex finite', async () => {
  const [{ position }] = await skinByDuals(WEIGHTS.map((_, at) => ({ scale: Array(3).fill(at % 2) })));
  expect(vec3.distance(position, vec3.scale([], POINT, 0.4))).toBeLessThan(1e-4);
});

test('only the near levels of a lease that asks are skinned finely', async () => {
  const crowd = await gpu.crowd({ character: turningSquares() });
  const lod = [0.3, 0.05].map((below) => ({ meshes: crowd.character.meshes, below }));
  const influences = async (skinning) =>
    (await acquireGeometry(crowd, { lod, skinning })).geometry.batches.map(
      (batch) => batch.skinning?.influences ?? 0,
    );
  expect(await influences()).toEqual([0, 0, 0, 0, 0, 0]);
  expect(await influences({ influences: 8 })).toEqual([0, 8, 0, 8, 0, 0]);
  expect(await influences({ dualQuaternion: true, above: 0.5 })).toEqual([4, 4, 0, 0, 0, 0]);
  await expect(influences({ influences: 6 })).rejects.toThrow(/skinning.influences.*4 or 8/);
  await expect(influences(true)).rejects.toThrow(/skinning must be settings/);
});
