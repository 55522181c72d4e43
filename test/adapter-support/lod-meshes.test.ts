import { expect, test } from 'vitest';
import { lodMeshes } from '../../src/adapter-support/lod-meshes.js';

/** One triangle, whose every position is `x`. */
const batch = (level, material, x, extra = {}) => ({
  level,
  material,
  positions: new Float32Array(9).fill(x),
  normals: new Float32Array(9),
  joints: new Uint16Array(12).fill(x),
  weights: new Float32Array(12),
  parts: new Uint32Array(3).fill(x),
  indices: Uint32Array.of(2, 1, 0),
  ...extra,
});

test('the levels of a material become ranges of one mesh, unless only some have normals', () => {
  const [skin, steel] = [{ name: 'skin' }, { name: 'steel' }];
  const batches = [
    batch(0, skin, 1),
    batch(0, steel, 2),
    batch(1, steel, 3, { normals: undefined }),
    batch(2, skin, 4, { colors: new Float32Array(12).fill(0.5), morphRanges: new Uint32Array(6).fill(7) }),
  ];
  const meshes = lodMeshes({ batches });
  expect(meshes.map(({ ranges }) => ranges.map(({ level }) => level))).toEqual([[0, 2], [0], [1]]);

  const [{ ranges, indices, position, joints, partAndLevel, color, morphRange, uv }] = meshes;
  expect(ranges[1]).toEqual({ level: 2, part: 4, firstIndex: 3, indexCount: 3 });
  expect([...indices]).toEqual([2, 1, 0, 5, 4, 3]);
  const vertex = (at) => [
    position.values[at * 3],
    joints.values[at * 4],
    color.values[at * 4],
    morphRange.values[at * 2 + 1],
  ];
  expect([vertex(2), vertex(3)]).toEqual([
    [1, 1, 0xffff, 0],
    [4, 4, 0x8000, 7],
  ]);
  expect([...partAndLevel.values]).toEqual([1, 0, 1, 0, 1, 0, 4, 2, 4, 2, 4, 2]);
  expect(uv).toBeUndefined();
});
