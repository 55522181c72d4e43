import { packBatch } from 'phalanx-gpu/geometry';
import { expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';

/** Reads an attribute as the WebGPU specification says that a vertex shader does. */
function fetch({ shape, surface, wgsl }, name, vertex) {
  const location = Number(new RegExp(String.raw`@location\((\d+)\) ${name}:`).exec(wgsl)[1]);
  const { data, layout } = [shape, surface].find((each) => each.layout.attributes.some(isAt(location)));
  const { format, offset } = layout.attributes.find(isAt(location));
  const [, kind, bits, size = 1] = /^([a-z]+)(\d+)(?:x(\d))?$/.exec(format);
  const read = `get${{ float: 'Float', snorm: 'Int' }[kind] ?? 'Uint'}${bits}`;
  const scale = { unorm: 2 ** bits - 1, snorm: 2 ** (bits - 1) - 1 }[kind] ?? 1;
  const view = new DataView(data.buffer, vertex * layout.arrayStride + offset);
  return Array.from({ length: size }, (_, at) => view[read]((at * bits) / 8, true) / scale);
}
const isAt = (location) => (attribute) => attribute.shaderLocation === location;
const sum = (values) => values.reduce((a, b) => a + b);

function randomBatch({
  count = 201,
  influences = 4,
  maxJoint = 255,
  uvScale = 1,
  normalLength = 1,
  distance = 0,
}) {
  const random = seededRandom(19);
  const numbers = (length, scale = 1) => Array.from({ length }, () => random() * scale);
  const perVertex = (Type, make) => Type.from(Array.from({ length: count }, make).flat());
  return {
    positions: perVertex(Float32Array, () => numbers(3).map((value) => value + distance)),
    normals: perVertex(Float32Array, () => {
      const direction = numbers(3).map((value) => value - 0.5);
      return direction.map((value) => (value / Math.hypot(...direction)) * normalLength);
    }),
    uvs: perVertex(Float32Array, () => numbers(2, uvScale)),
    colors: perVertex(Float32Array, () => numbers(4)),
    joints: perVertex(Uint16Array, () => numbers(4, maxJoint + 1)),
    weights: perVertex(Float32Array, () => {
      const shares = numbers(influences).sort((a, b) => b - a);
      return [0, 1, 2, 3].map((at) => (shares[at] ?? 0) / sum(shares));
    }),
    morphRanges: undefined,
    parts: perVertex(Uint32Array, () => numbers(1, 0x10000)),
    indices: Uint32Array.from({ length: count - (count % 3) }, (_, at) => count - 1 - at),
  };
}

test.each([
  ['a rigid mesh', { influences: 1 }, [20, 20]],
  ['two influences', { influences: 2 }, [24, 20]],
  ['three influences', { influences: 3 }, [28, 20]],
  ['a large skeleton, far off', { maxJoint: 4000, distance: 1e5 }, [32, 20]],
  ['tiled uvs', { uvScale: -500 }, [28, 24]],
  ['short normals', { normalLength: 1e-4 }, [28, 24]],
])('%s: a shader reads what the batch holds', (_, options, strides) => {
  const batch = randomBatch(options);
  const packed = packBatch(batch);
  expect([packed.shape.layout.arrayStride, packed.surface.layout.arrayStride]).toEqual(strides);
  const worstError = (name, values, width) => {
    const errors = Array.from(batch.parts, (_, vertex) => {
      const fetched = fetch(packed, name, vertex);
      return [...values.subarray(vertex * width, (vertex + 1) * width)].map(
        (value, at) => value - (fetched[at] ?? 0),
      );
    });
    return Math.max(...errors.flat().map(Math.abs));
  };
  expect(worstError('position', batch.positions, 3)).toBe(0);
  expect(worstError('joints', batch.joints, 4)).toBe(0);
  expect(worstError('part', batch.parts, 1)).toBe(0);
  expect(worstError('normal', batch.normals, 3) / (options.normalLength ?? 1)).toBeLessThan(2e-5);
  expect(worstError('uv', batch.uvs, 2)).toBeLessThan(2e-5);
  expect(worstError('color', batch.colors, 4)).toBeLessThan(2e-5);
  if (options.influences === 1) return;
  expect(worstError('weights', batch.weights, 4)).toBeLessThan(3e-5);
  for (const vertex of batch.parts.keys()) expect(sum(fetch(packed, 'weights', vertex))).toBeCloseTo(1, 12);
});

test('a uv on the edge of a texel stays in that texel', () => {
  const uvs = Float32Array.from({ length: 2048 }, (_, at) => at / 2048);
  const packed = packBatch({ ...randomBatch({ count: 1024 }), uvs });
  const texels = Array.from({ length: 1024 }, (_, vertex) => fetch(packed, 'uv', vertex)).flat();
  expect(texels.map((value) => Math.floor(value * 2048))).toEqual([...uvs.keys()]);
});

test.each([
  [0xffff, 'uint16'],
  [0x10001, 'uint32'],
])('%i vertices take %s indices, in whole words', (count, format) => {
  const indices = Uint32Array.of(count - 1, 0, 1);
  const arrays = {
    positions: new Float32Array(count * 3),
    joints: new Uint16Array(count * 4),
    weights: new Float32Array(count * 4),
  };
  const packed = packBatch({ ...arrays, parts: new Uint32Array(count), indices });
  expect([packed.indexFormat, packed.indices.byteLength % 4]).toEqual([format, 0]);
  expect([...packed.indices.subarray(0, 3)]).toEqual([...indices]);
});

test('packBatch refuses what is not a batch', () => {
  expect(() => packBatch({ batches: [] })).toThrow('packBatch: batch must be one of geometry.batches');
});
