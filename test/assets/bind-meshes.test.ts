import { createCharacter, createClip, createMesh, createSkeleton, loadCharacter } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { characterShape } from '../../src/bake/rig/character-shape.js';
import { layOutPalette } from '../../src/bake/rig/palette-layout.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import {
  A_POSE,
  BODY,
  disguise,
  garmentAt,
  randomDisguise,
  randomPose,
  skinned,
  worstGap,
} from './disguise.js';

const ALL = BODY.map(([name]) => name);
const SHIRT = ['Hips', 'Spine', 'Spine1', 'LeftArm', 'LeftForeArm', 'RightArm', 'RightForeArm'];
const CAPE = [['Cape', 'Spine1', 0, 0.15, -0.1], ['Cape1', 'Cape', 0, -0.4, -0.05], ['CapeEnd', 'Cape1', 0, -0.4, 0]]; // prettier-ignore
const POSE = randomPose(1);
const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);

const paletteSize = (character) => layOutPalette(characterShape(character)).entries.length;

function dress(garments, body = disguise({ name: 'body' })) {
  const meshes = [body.garment(ALL, { name: 'skin' }), ...garments];
  return createCharacter({ skeleton: body.skeleton, meshes, clips: [body.clip([POSE])] });
}

/** How far mesh `index` is from where the joints should carry it. */
const errorOf = (character, index, joints, rows = BODY) =>
  worstGap(skinned(character.meshes[index], character.clips.get('motion')), garmentAt(joints, POSE, rows));

test('a garment in other units, axes and names moves with the body, and adds nothing to it', () => {
  for (const seed of SEEDS) {
    const body = disguise(randomDisguise(seed));
    const space = new Matrix4()
      .makeRotationX((seed % 3) * (Math.PI / 2))
      .scale(new Vector3().setScalar(seed % 2 ? 100 : 1));
    const character = dress([disguise({ ...randomDisguise(seed + 100), space }).garment(ALL)], body);
    expect(errorOf(character, 1, ALL), `seed ${seed}`).toBeLessThan(1e-4);
    expect(character.skeleton).toBe(body.skeleton);
    expect(paletteSize(character), `seed ${seed}`).toBe(body.skeleton.jointCount);
    expect(character.warnings).toEqual([]);
  }
});

test('a garment in an A-pose fits a body in a T-pose, with all of its joints or some', () => {
  for (const seed of SEEDS) {
    const only = seed % 2 ? SHIRT.concat('LeftHand', 'RightHand') : undefined;
    const shirt = disguise({ ...randomDisguise(seed + 100), rest: A_POSE, only }).garment(SHIRT);
    const character = dress([shirt], disguise(randomDisguise(seed)));
    expect(errorOf(character, 1, SHIRT), `seed ${seed}`).toBeLessThan(1e-4);
    expect(paletteSize(character), `seed ${seed}`).toBe(character.skeleton.jointCount + 4);
    expect(character.warnings).toEqual([]);
  }
});

test.each([
  ['any bind pose, on the same axes', { rest: randomPose(7) }, ALL],
  ['a bind pose with only a wrist bent', { rest: { LeftHand: [0, 0, 1] } }, ALL],
  ['a bone with another roll', { axes: { LeftArm: [1, 0, 0] } }, ALL],
  ['one bone, with other axes', { axes: 3, unit: 100, only: ['Head'] }, ['Head']],
  ['one bone at the origin', { only: ['Head'], space: new Matrix4().makeTranslation(0, -1.57, 0) }, ['Head']],
])('binds %s', (_, options, joints) => {
  expect(errorOf(dress([disguise(options).garment(joints)]), 1, joints)).toBeLessThan(1e-4);
});

test('extra joints are appended under their parents, and the rest of the skeleton stays valid', () => {
  const rows = [...BODY, ...CAPE, ['Unused', 'Head', 0, 0.1, 0]];
  const joints = ['Spine1', 'Cape', 'Cape1'];
  for (const seed of SEEDS.slice(0, 10)) {
    const body = disguise(randomDisguise(seed));
    const character = dress(
      [disguise({ ...randomDisguise(seed + 100), prefix: '', rows }).garment(joints)],
      body,
    );
    const { skeleton } = character;
    expect(skeleton.names).toEqual([...body.skeleton.names, 'Cape', 'Cape1', 'CapeEnd']);
    expect(skeleton.humanoid).toEqual(body.skeleton.humanoid);
    expect(character.meshes.every((mesh) => mesh.skeleton === skeleton)).toBe(true);
    expect(errorOf(character, 0, ALL)).toBeLessThan(1e-4);
    expect(errorOf(character, 1, joints, rows)).toBeLessThan(1e-4);
    expect(paletteSize(character)).toBe(skeleton.jointCount);
  }
});

test('joints of one name in two garments, or in a garment and the body, stay apart', () => {
  const on = (parent, z) => [...BODY, ['Bone', parent, 0, 0, z], ['Bone1', 'Bone', 0, -0.2, 0]];
  const [hair, cape, tail] = [on('Head', -0.1), on('Spine1', -0.15), on('Hips', -0.2)];
  const joints = ['Bone', 'Bone1'];
  const [first, second] = [cape, tail].map((rows) => disguise({ name: 'garment.glb', rows }));
  for (const rows of [BODY, hair]) {
    const character = dress([first.garment(joints), second.garment(joints)], disguise({ rows }));
    expect(character.skeleton.jointCount).toBe(1 + rows.length + 4);
    expect(errorOf(character, 1, joints, cape)).toBeLessThan(1e-4);
    expect(errorOf(character, 2, joints, tail)).toBeLessThan(1e-4);
    expect(character.warnings.at(-1)).toMatch(
      /garment.glb adds joints whose names are taken: "Bone", "Bone1". They are now "Bone_/,
    );
    // A garment's own clip finds the garment's joint.
    const tracks = [{ joint: 'Bone', path: 'rotation', times: [0], values: [1, 0, 0, 0] }];
    character.clips.add('', [createClip({ name: 'wag', skeleton: second.skeleton, tracks })]);
    expect(character.clips.get('wag').tracks[0].target).toBe(character.skeleton.jointCount - 2);
  }
});

test("a rigid mesh's node adds no joint, and is not taken for the body's node of that name", () => {
  const rows = [...BODY, ['Hat', 'Head', 0, 0.2, 0.05]];
  const positions = [0.05, 0.02, 0, 0, 0.06, 0.01, 0.01, 0, 0.07];
  const hat = createMesh({ skeleton: disguise({ rows }).skeleton, name: 'Hat', joint: 'Hat', positions });
  for (const body of [
    disguise({ axes: 5, unit: 100 }),
    disguise({ rows: [...BODY, ['Hat', 'Head', 0, 0.1, 0]] }),
  ]) {
    const character = dress([hat], body);
    expect(character.skeleton).toBe(body.skeleton);
    expect(paletteSize(character)).toBe(body.skeleton.jointCount);
    expect(errorOf(character, 1, ['Hat'], rows)).toBeLessThan(1e-4);
  }
});

test("a morph follows the body's of that name, and any other is added, in the mesh's new space", () => {
  const body = disguise({ morphs: ['smile', 'fat', '0'] });
  const morphs = [{ name: 'fat', node: 'shirt' }, { name: 'hood', weight: 0.5 }, { name: '0', node: 'shirt' }]; // prettier-ignore
  const morphTargets = morphs.map((_, morph) => ({ morph, positions: [0, 0, 10, 0, 0, 0, 0, 0, 0] }));
  const space = new Matrix4().makeRotationX(Math.PI / 2).scale(new Vector3(100, 100, 100));
  const normals = [0, 0, 1, 0, 0, 1, 0, 0, 1];
  const { skeleton, meshes } = dress(
    [disguise({ morphs, space }).garment(['Spine'], { morphTargets, normals })],
    body,
  );
  expect(skeleton.morphs.map(({ name }) => name)).toEqual(['smile', 'fat', '0', 'hood', '0']);
  expect([...skeleton.rest.morphs]).toEqual([0, 0, 0, 0.5, 0]);
  expect(meshes[1].morphTargets.map(({ morph }) => morph)).toEqual([1, 3, 4]);
  expect(
    new Vector3(0, 0.1, 0).distanceTo(new Vector3().fromArray(meshes[1].morphTargets[0].positions)),
  ).toBeLessThan(1e-6);
  expect(new Vector3(0, 1, 0).distanceTo(new Vector3().fromArray(meshes[1].normals))).toBeLessThan(1e-6);
});

test("a garment binds whatever prefix its rig and the body's have", () => {
  const shirt = disguise({ prefix: 'Bip001 ', only: SHIRT }).garment(SHIRT);
  const character = dress([shirt], disguise({ prefix: 'bn_' }));
  expect(errorOf(character, 1, SHIRT)).toBeLessThan(1e-4);
  expect(character.warnings).toEqual([]);
});

test('a mesh that no bone of the body carries is refused', () => {
  const skeleton = createSkeleton({
    name: 'hat.glb',
    joints: [{ name: 'Armature' }, { name: 'Cone', parent: 0 }],
  });
  const hat = createMesh({ skeleton, name: 'Cone', joint: 'Cone', positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
  expect(() => dress([hat])).toThrow(
    /createCharacter: mesh "Cone" of hat.glb is bound to "Cone", and body has no such joint/,
  );
});

test('warns of other proportions, other names for limbs, and units that cannot be told', () => {
  const longArms = BODY.map(([name, parent, x, ...rest]) => [
    name,
    parent,
    /ForeArm/.test(name) ? x * 1.5 : x,
    ...rest,
  ]);
  expect(dress([disguise({ rows: longArms }).garment(SHIRT)]).warnings).toEqual([
    expect.stringMatching(/other proportions .* at "LeftForeArm", "RightForeArm"/),
  ]);
  expect(dress([disguise({ rows: longArms }).garment(['Head'])]).warnings).toEqual([]);
  const rename = (name) => name.replace('ForeArm', 'LowerArm');
  const renamed = BODY.map(([name, parent, ...offset]) => [rename(name), rename(parent), ...offset]);
  expect(dress([disguise({ rows: renamed }).garment(SHIRT.map(rename))]).warnings).toEqual([
    expect.stringMatching(/"LeftLowerArm", "RightLowerArm", which body has under other names/),
  ]);
  const space = new Matrix4().makeScale(1000, 1000, 1000);
  const huge = disguise({ only: ['Head'], space, unit: 1000, nodes: [] }).garment(['Head']);
  expect(dress([huge]).warnings).toEqual([expect.stringMatching(/far larger/)]);
});

describeCorpus('real files', () => {
  test('the parts of a second load of a file land where its own do', async () => {
    const [body, copy] = await Promise.all(
      [0, 1].map(() => loadCharacter(corpusSource('kaykit/Knight.glb'), { cache: false })),
    );
    const both = createCharacter({
      skeleton: body.skeleton,
      meshes: [...body.meshes, ...copy.meshes],
      clips: body.clips,
    });
    expect(both.skeleton).toBe(body.skeleton);
    expect(both.warnings).toEqual([]);
    expect(paletteSize(both)).toBe(paletteSize(body));
    const clip = body.clips.get('Running_A');
    body.meshes.forEach((mesh, index) => {
      const bound = both.meshes[body.meshes.length + index];
      expect(worstGap(skinned(bound, clip, 0.3), skinned(mesh, clip, 0.3))).toBeLessThan(1e-5);
    });
  });
});
