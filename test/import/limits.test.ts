import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { writeBvh } from './support/bvh-writer.js';
import { compressedArm, splitGlb } from './support/compressed.js';
import { arm, encode, primitiveOf, toGlb } from './support/gltf-builder.js';
import { serve } from './support/places.js';
import { failure } from './support/posed.js';

const zeros = (gltf, type, count) => gltf.add('accessors', { type, count, componentType: 5126 });
const copies = (count, item) => Array(count).fill(item);

test.each([
  ['keys', (gltf) => (gltf.json.animations[0].samplers[0].input = zeros(gltf, 'SCALAR', 1e9))],
  ['keys', (gltf) => (gltf.json.animations[0].samplers[0].output = zeros(gltf, 'VEC4', 1e8))],
  ['vertices', (gltf) => (primitiveOf(gltf).attributes.POSITION = zeros(gltf, 'VEC3', 1e9))],
  ['triangles', (gltf) => (primitiveOf(gltf).indices = zeros(gltf, 'SCALAR', 1e9))],
  ['bytes of decoded data', (gltf) => (gltf.json.skins[0].inverseBindMatrices = zeros(gltf, 'MAT4', 1e9))],
  [
    'seconds in a clip',
    (gltf) => gltf.animation('year', [[0, 'scale', [0, 365 * 86400], [1, 1, 1, 2, 2, 2]]]),
  ],
  ['morphs', (gltf) => (primitiveOf(gltf).targets = copies(5000, {}))],
  [
    'morph offsets',
    (gltf) =>
      Object.assign(primitiveOf(gltf), {
        attributes: { POSITION: zeros(gltf, 'VEC3', 1e5) },
        targets: copies(4000, {}),
      }),
  ],
  ['clips', (gltf) => (gltf.json.animations = copies(10_001, {}))],
  ['nodes', (gltf) => Object.assign(gltf.json, { nodes: copies(100_001, {}), scenes: [] })],
  [
    'joints',
    (gltf) => (gltf.json.nodes[1].children = copies(17_000, {}).map((node) => gltf.add('nodes', node))),
  ],
])('a small glTF that claims too many %s is refused', async (limit, change) => {
  const gltf = arm();
  change(gltf);
  await expect(loadCharacter(gltf.glb())).rejects.toMatchObject(
    failure('limit-exceeded', `${limit}, and the limit is`),
  );
});

test('a count with no data behind it is refused', async () => {
  const gltf = arm();
  gltf.json.accessors[primitiveOf(gltf).attributes.POSITION].count = 3000;
  await expect(loadCharacter(gltf.glb())).rejects.toMatchObject(failure('invalid-file', /runs past the end/));
});

test('meshopt data that claims to unpack into gigabytes is refused', async () => {
  const { json, binary } = splitGlb(await compressedArm('meshopt'));
  for (const view of json.bufferViews) view.extensions.EXT_meshopt_compression.count = 3e9;
  await expect(loadCharacter(toGlb(json, binary))).rejects.toMatchObject(
    failure('limit-exceeded', /decoded data/),
  );
});

test.each([0, 1])('a node cycle through node %i is refused', async (child) => {
  const gltf = arm();
  gltf.json.nodes[0].children = child === 0 ? [1] : [];
  gltf.json.nodes[1].children = [child];
  await expect(loadCharacter(gltf.glb())).rejects.toMatchObject(
    failure('invalid-file', /is its own ancestor/),
  );
});

test.each([
  ['Frames: 1000000000', 'Frames: 4', 'limit-exceeded', /frames/],
  ['Frame Time: 1e7', 'Frame Time: 0.125', 'limit-exceeded', /seconds in a clip/],
  ['Frames: 100000', 'Frames: 4', 'invalid-file', /ends before frame 5/],
])('a BVH with "%s" is refused', (claim, truth, code, message) =>
  expect(loadCharacter(encode(writeBvh().replace(truth, claim)))).rejects.toMatchObject(
    failure(code, message),
  ),
);

test('a download that announces too many bytes is refused before they come', async () => {
  const { url } = await serve({
    '/a.glb': (response) => response.writeHead(200, { 'content-length': 2 ** 31 }).write('g'),
  });
  await expect(loadCharacter(url('/a.glb'))).rejects.toMatchObject(
    failure('limit-exceeded', /bytes of file/),
  );
});

test('warnings are capped', async () => {
  const gltf = arm();
  gltf.json.extensionsUsed = Array.from({ length: 500 }, (_, i) => `EXT_${i}`);
  const { warnings } = await loadCharacter(gltf.glb());
  expect([warnings.length, warnings.at(-1)]).toEqual([101, '400 more warnings are not listed.']);
});
