// Whatever is done to a file, loading gives a sound character or an error about the file.
import { createClip, createMesh, loadCharacter, PhalanxError } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { writeBvh } from './support/bvh-writer.js';
import { compressedArm, splitGlb } from './support/compressed.js';
import { fbxArm, ramp } from './support/fbx-builder.js';
import { int, writeAscii, writeBinary } from './support/fbx-writer.js';
import { arm, encode, PNG, primitiveOf, toGlb, translation } from './support/gltf-builder.js';
import { vrm0, vrm1, vrma } from './support/vrm-builder.js';

const ROUNDS = Number(process.env.PHALANX_MUTATIONS ?? 400);
const ODD_VALUES = [
  undefined,
  null,
  -1,
  0,
  1,
  2,
  3,
  7,
  0.5,
  1e9,
  3e38,
  1e300,
  '',
  '__proto__',
  'VEC2',
  'MAT4',
  'CUBICSPLINE',
  5121,
  true,
  [],
  [0],
  {},
];
const ODD_WORDS = [
  '',
  '{',
  '}',
  '\n',
  'JOINT',
  'ROOT',
  'End Site',
  'MOTION',
  'CHANNELS',
  'Xscale',
  '0',
  '-1',
  '9',
  '1e9',
  '3e38',
  '1e-40',
  'NaN',
  '__proto__',
];

const pick = (random, list) => list[Math.floor(random() * list.length)];

function everything() {
  const gltf = arm();
  const sparse = {
    count: 1,
    indices: { bufferView: gltf.view(Uint8Array.of(2)), componentType: 5121 },
    values: { bufferView: gltf.view(Float32Array.of(7, 8, 9)) },
  };
  gltf.add('textures', {
    source: gltf.add('images', { bufferView: gltf.view(PNG) }),
    sampler: gltf.add('samplers', { wrapS: 33071 }),
  });
  Object.assign(primitiveOf(gltf), {
    mode: 5,
    indices: gltf.accessor('SCALAR', Uint16Array.of(0, 1, 2, 0)),
    targets: [{ POSITION: gltf.add('accessors', { type: 'VEC3', componentType: 5126, count: 3, sparse }) }],
    material: gltf.add('materials', { emissiveFactor: [1, 1, 1], emissiveTexture: { index: 0 } }),
  });
  gltf.add('nodes', { matrix: translation(1, 2, 3), mesh: 0, weights: [1], children: [0] });
  gltf.animation('smile', [[2, 'weights', [0, 1], [0, 0, 0, 0, 1, 0], 'CUBICSPLINE']]);
  return gltf;
}

function slots(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slots(value[key])]);
}

function mutateGlb(random, glb) {
  const { json, binary } = splitGlb(glb);
  const inExtensions = slots(json.extensions);
  for (let edits = 1 + Math.floor(random() * 3); edits > 0; edits--) {
    const choice = random();
    const [owner, key] = pick(random, inExtensions.length > 0 && random() < 0.5 ? inExtensions : slots(json));
    if (choice < 0.15) binary[Math.floor(random() * binary.length)] = pick(random, [0, 1, 0x7f, 0x80, 0xff]);
    else if (choice < 0.5 && typeof owner[key] === 'number') owner[key] = Math.floor(random() * 20);
    else owner[key] = structuredClone(pick(random, ODD_VALUES));
  }
  const bytes = toGlb(json, binary);
  if (random() < 0.05) bytes[Math.floor(random() * 28)] = random() * 256;
  return random() < 0.03 ? bytes.slice(0, random() * bytes.length) : bytes;
}

function mutateBvh(random, text) {
  const words = text.split(/(\s+)/);
  for (let edits = 1 + Math.floor(random() * 2); edits > 0; edits--) {
    words[Math.floor(random() * words.length)] = pick(random, random() < 0.7 ? ODD_WORDS : words);
  }
  return encode(words.slice(0, random() < 0.1 ? random() * words.length : undefined).join(''));
}

function everythingInFbx() {
  const file = fbxArm();
  const root = file.node('Root', { RotationPivot: [1, 2, 3], 'Lcl Scaling': [1, 2, 3], Flash: { user: 0 } });
  const mesh = file.mesh('Badge', {
    parent: root,
    InheritType: 2,
    GeometricScaling: [2, 2, 2],
    points: [
      [0, 0, 0],
      [2, 0, 0],
      [2, 2, 0],
      [1, 1, 0],
      [0, 2, 0],
    ],
    polygons: [[0, 1, 2, 3, 4]],
    materials: [0],
  });
  const smile = file.blendShape(mesh, 'smile', { 50: { 0: [1, 0, 0] }, 100: { 1: [0, 1, 0] } });
  file.texture(file.material(mesh, 'Tin', { Opacity: 0.5 }), 'DiffuseColor', 'tin.png', {
    content: PNG,
    Scaling: [2, 2, 1],
  });
  const layer = file.layer({ Weight: 50 });
  file.animate(layer, smile, 'DeformPercent', [
    [
      [0, 0, 'cubic', 5, 5],
      [0.5, 9, 'constant'],
      [1, 100],
    ],
  ]);
  file.animate(layer, root, 'Flash', [ramp(0, 1)]);
  file.animate(layer, file.cloth, 'DiffuseColor', [ramp(0, 1), 0, 0]);
  return file.records();
}

/** Changes, drops or repeats values and records, and now and then a byte of the file. */
function mutateFbx(random, original, write) {
  const records = structuredClone(original);
  const lists = (list) => [
    list,
    ...list.flatMap(([, values, children]) => [values ?? [], ...lists(children ?? [])]),
  ];
  for (let edits = 1 + Math.floor(random() * 4); edits > 0; edits--) {
    const list = pick(
      random,
      lists(records).filter(({ length }) => length > 0),
    );
    const at = Math.floor(random() * list.length);
    const number = pick(random, [-1, 0, 1, 2, 7, 0.5, 1e9, 3e38, 1e300, 1e-40, NaN]);
    if (Array.isArray(list[at]))
      list.splice(at, 1, ...pick(random, [[], [list[at], structuredClone(list[at])]]));
    else if (list[at] instanceof BigInt64Array) list[at][0] = pick(random, [-1n, 2n ** 36n, 2n ** 62n]);
    else if (ArrayBuffer.isView(list[at])) list[at][Math.floor(random() * list[at].length)] = number;
    else
      list[at] = pick(random, [
        number,
        number,
        int(1),
        '',
        '__proto__',
        BigInt(1000 + Math.floor(random() * 30)),
      ]);
  }
  const bytes = write(records);
  if (random() < 0.3) bytes[Math.floor(random() * bytes.length)] = random() * 256;
  return bytes;
}

/** The public builders refuse anything out of range, out of order or not finite. */
function rebuild({ skeleton, meshes, clips, vrm }) {
  for (const mesh of meshes) createMesh(mesh);
  for (const { name, duration, tracks } of clips) {
    const options = tracks.map(({ path, target, ...keys }) =>
      path === 'morph' ? { morph: target, ...keys } : { joint: target, path, ...keys },
    );
    createClip({ name, skeleton, duration, tracks: options });
  }
  const users = vrm
    ? [...vrm.colliders, ...vrm.constraints, ...vrm.springs.flatMap(({ joints }) => joints)]
    : [];
  for (const { joint } of users) skeleton.joint(joint);
}

test.each([
  ['glTF', () => everything().glb(), mutateGlb],
  ['meshopt', () => compressedArm('meshopt'), mutateGlb],
  ['Draco', () => compressedArm('draco'), mutateGlb],
  ['VRM 0.x', () => vrm0().glb(), mutateGlb],
  ['VRM 1.0', () => vrm1().glb(), mutateGlb],
  ['VRMA', () => vrma().glb(), mutateGlb],
  ['BVH', () => writeBvh({ sixChannels: true }), mutateBvh],
  [
    'binary FBX',
    everythingInFbx,
    (random, records) => mutateFbx(random, records, (all) => writeBinary(all, { deflate: random() < 0.1 })),
  ],
  [
    'ASCII FBX',
    everythingInFbx,
    (random, records) => mutateFbx(random, records, (all) => encode(writeAscii(all))),
  ],
])('mutated %s', async (_, build, mutate) => {
  const original = await build();
  const faults = [];
  let loaded = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    try {
      rebuild(await loadCharacter(mutate(seededRandom(seed), original)));
      loaded++;
    } catch (error) {
      const isAboutFile =
        error instanceof PhalanxError && error.message.startsWith('loadCharacter: character:');
      if (!isAboutFile) faults.push(`seed ${seed}: ${error.stack.slice(0, 400)}`);
    }
  }
  expect(faults.slice(0, 5)).toEqual([]);
  expect(loaded).toBeGreaterThan(ROUNDS / 50);
  expect(loaded).toBeLessThan(ROUNDS);
});
