import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { PNG, TRIANGLE, translation, turn } from '../import/support/gltf-builder.js';
import { failure, near, ourVertices } from '../import/support/posed.js';

const skeleton = createSkeleton({
  joints: [
    { name: 'shoulder', translation: [0, 2, 0] },
    { name: 'elbow', parent: 'shoulder', translation: [1, 0, 0], scale: [2, 2, 2] },
    ...['a', 'b', 'c'].map((name) => ({ name })),
  ],
  morphs: ['bulge', { name: 'twin', node: 'left' }, { name: 'twin', node: 'right' }],
});
const bend = createClip({
  name: 'bend',
  skeleton,
  tracks: [{ joint: 'elbow', path: 'rotation', times: [0], values: turn([0, 0, 1], 90) }],
});
const posed = (mesh, clip) =>
  ourVertices(createCharacter({ skeleton, meshes: [mesh] }), clip, 0).flatMap((vertex) => vertex.toArray());
const skinned = { skeleton, positions: TRIANGLE, joints: [0, 1, 1], weights: [1, 1, 1] };
const rigid = { skeleton, positions: TRIANGLE, joint: 'elbow' };

test('a skinned mesh is bound at rest, and follows its joints from there', () => {
  expect(posed(createMesh(skinned))).toEqual(near(TRIANGLE));
  expect(posed(createMesh(skinned), bend)).toEqual(near([0, 0, 0, 3, 2, 0, 2, 1, 0]));
});

test("a rigid mesh is in its joint's space", () => {
  expect(posed(createMesh(rigid), bend)).toEqual(near([1, 2, 0, 1, 4, 0, -1, 2, 0]));
});

test('a skin chooses joints, and may give their inverse binds', () => {
  const skin = { joints: ['elbow', 0], inverseBinds: [...translation(0, 0, 1), ...translation(0, 0, 0)] };
  expect(posed(createMesh({ ...skinned, skin }))).toEqual(near([1, 2, 2, 1, 2, 0, 0, 3, 0]));
});

test("meshes share the default skin, or another mesh's", () => {
  expect(createMesh(skinned).skin).toBe(createMesh(skinned).skin);
  const { skin } = createMesh({ ...skinned, skin: { joints: [1, 0] } });
  expect(createMesh({ ...skinned, skin }).skin).toBe(skin);
});

test('repeated joints are merged before the heaviest four are kept and scaled to 1', () => {
  const thrice = (values) => [...values, ...values, ...values];
  const mesh = createMesh({
    ...skinned,
    joints: thrice([0, 1, 2, 3, 4, 0]),
    weights: thrice([4, 2, 1, 6, 4, 4]),
  });
  expect([...mesh.joints]).toEqual(thrice([0, 3, 4, 1]));
  expect([...mesh.weights]).toEqual(near(thrice([0.4, 0.3, 0.2, 0.1])));
  expect([...mesh.extraInfluences.joints]).toEqual(thrice([2, 0, 0, 0]));
  expect([...mesh.extraInfluences.weights]).toEqual(near(thrice([1 / 21, 0, 0, 0])));
});

test('data is copied, and what is left out takes its default', () => {
  const positions = Float32Array.from(TRIANGLE);
  const mesh = createMesh({
    ...rigid,
    positions,
    colors: TRIANGLE,
    material: { metallic: 1, roughness: undefined, baseColorTexture: { bytes: PNG, mimeType: 'image/png' } },
    morphTargets: [{ morph: 'right/twin', positions }],
  });
  positions.fill(9);
  expect([[...mesh.positions], [...mesh.indices]]).toEqual([TRIANGLE, [0, 1, 2]]);
  expect([...mesh.colors]).toEqual([0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1]);
  expect(mesh.material).toMatchObject({ metallic: 1, roughness: 0.8, baseColor: [1, 1, 1, 1] });
  expect(mesh.morphTargets).toEqual([{ morph: 2, positions: Float32Array.from(TRIANGLE) }]);
});

test.each([
  [/Did you mean "normals"/, { ...rigid, normal: [] }],
  [/a Skeleton/, { ...rigid, skeleton: {} }],
  [/three numbers for each vertex/, { ...rigid, positions: [0, 0] }],
  [/positions\[4\] must be a finite number, not NaN/, { ...rigid, positions: TRIANGLE.with(4, NaN) }],
  [/uvs must be 6 numbers/, { ...rigid, uvs: [0, 0] }],
  [/from 0 to 2, not 3/, { ...rigid, indices: [0, 1, 3] }],
  [/three for each triangle/, { ...rigid, indices: [0, 1] }],
  [/nothing ties it/, { skeleton, positions: TRIANGLE }],
  [/takes no joints/, { ...skinned, joint: 0 }],
  [/same number for each/, { ...skinned, joints: [0, 1] }],
  [/from 0 to 4, not 5/, { ...skinned, joints: [0, 1, 5] }],
  [/at least 0, not -1/, { ...skinned, weights: [1, -1, 1] }],
  [/total weight of vertex 2/, { ...skinned, weights: [1, 1, 0] }],
  [
    /"flat" has a scale of 0/,
    {
      ...skinned,
      joints: [0, 0, 0],
      skeleton: createSkeleton({ joints: [{ name: 'flat', scale: [1, 0, 1] }] }),
    },
  ],
  [/exactly one morph/, { ...rigid, morphTargets: [{ morph: 'twin', positions: TRIANGLE }] }],
  [/material.baseColor must be 4 numbers/, { ...rigid, material: { baseColor: [1, 0, 0] } }],
  [/encoded image/, { ...rigid, material: { normalTexture: { bytes: 'a.png', mimeType: 'image/png' } } }],
])('refuses with %s', (message, options) => {
  expect(() => createMesh(options)).toThrow(expect.objectContaining(failure('invalid-argument', message)));
});

test('an unknown joint gets a suggestion', () => {
  expect(() => createMesh({ ...rigid, joint: 'elbw' })).toThrow(/Did you mean "elbow"/);
});
