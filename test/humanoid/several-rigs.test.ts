import { createCharacter, createClip, createSkeleton, loadCharacter, mapBones, retarget } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { inspect } from '../../src/cli/inspect.js';
import { boneDoubts } from '../../src/retarget/detect-humanoid.js';
import { GltfBuilder } from '../import/support/gltf-builder.js';
import { jointsOf } from '../retarget/skeleton-edits.js';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';

/** A scene with one armature for each set of options, called A, B and so on. Their joints' names end in that letter. */
function scene(...rigs) {
  const joints = [{ name: 'Scene', parent: -1 }];
  const truths = rigs.map((options, index) => {
    const letter = 'ABC'[index];
    const { character, bones } = humanoidRig({ duration: 0, ...options });
    const armature = joints.push({ name: letter, parent: 0, translation: [2 * index, 0, 0] }) - 1;
    for (const joint of jointsOf(character.skeleton))
      joints.push({ ...joint, name: `${joint.name}_${index}`, parent: armature + 1 + joint.parent });
    const limbs = Object.entries(bones).filter(([bone]) => /Hips|Head|Arm|Hand|Leg|Foot/.test(bone));
    return Object.fromEntries(limbs.map(([bone, name]) => [bone, `${name}_${index}`]));
  });
  return { joints, truths };
}

/** @param moved The name of a joint to animate. */
function toGlb(joints, moved) {
  const gltf = new GltfBuilder();
  joints.forEach(({ name, translation, rotation }, joint) => {
    const children = joints.flatMap(({ parent }, child) => (parent === joint ? [child] : []));
    gltf.add('nodes', { name, translation, rotation, children });
  });
  gltf.add('skins', { joints: [...joints.keys()] });
  const node = joints.findIndex(({ name }) => name === moved);
  if (moved) gltf.animation('nod', [[node, 'rotation', [0, 1], [0, 0, 0, 1, 0.6, 0, 0, 0.8]]]);
  return gltf.glb();
}

const PAIRS = {
  'the same names': [{}, {}],
  'different names and sizes': [{ scheme: 'minimal' }, { scheme: 'unreal', unit: 2 }],
  'loose feet': [{ scheme: 'looseFeet' }, { scheme: 'looseFeet' }, { scheme: 'biped' }],
  'no names': [{ meaninglessNames: true }, { meaninglessNames: true, scheme: 'vroid', seed: 2 }],
};

test.each(Object.keys(PAIRS))('rigs with %s are not mixed, and the bone map chooses one', (kind) => {
  const { joints, truths } = scene(...PAIRS[kind]);
  const skeleton = createSkeleton({ name: 'pair', joints });
  expect(mapBones(skeleton).bones).toMatchObject(truths[0]);
  expect(boneDoubts(skeleton)[0]).toMatch(
    /^It has \d humanoid rigs. The bones are those of "A", and not of "B"/,
  );
  for (const truth of truths) {
    for (const overrides of [{ Hips: truth.Hips }, { LeftFoot: truth.LeftFoot }]) {
      expect(mapBones(skeleton, { overrides }).bones).toMatchObject(truth);
      expect(boneDoubts(skeleton, overrides)).toEqual([]);
    }
  }
});

test('a file uses the rig that is animated, and says so once', async () => {
  const { joints, truths } = scene({}, {});
  const character = await loadCharacter(toGlb(joints, truths[1].Head));
  expect(mapBones(character).bones).toMatchObject(truths[1]);
  expect(character.warnings).toEqual([expect.stringContaining('those of "B", and not of "A"')]);
  expect(inspect(character).warnings).toEqual(character.warnings);
});

test('the option rig takes an armature or any of its joints', async () => {
  const { joints, truths } = scene({}, { scheme: 'unreal' });
  for (const rig of ['B', truths[1].LeftHand]) {
    const character = await loadCharacter(toGlb(joints), { rig });
    expect(character.skeleton.joint('humanoid:Hips')).toBe(character.skeleton.joint(truths[1].Hips));
    expect([character.warnings, boneDoubts(character.skeleton)]).toEqual([[], []]);
  }
  for (const rig of ['Scene', 'Dancer']) {
    await expect(loadCharacter(toGlb(joints), { rig })).rejects.toMatchObject({
      code: 'unknown-name',
      message: expect.stringContaining(`no rig "${rig}". Known: "A", "B".`),
    });
  }
});

test('one rig of a file is retargeted onto the other', async () => {
  const { joints, truths } = scene({}, { scheme: 'unreal' });
  const file = await loadCharacter(toGlb(joints, truths[0].Head));
  const { clips, boneMap } = await retarget(file, file, { boneMap: { target: { Hips: truths[1].Hips } } });
  expect(boneMap).toMatchObject({ source: truths[0], target: truths[1] });
  expect([...clips][0].tracks.map(({ target }) => file.skeleton.names[target])).toContain(truths[1].Head);
});

test("a rider who is a child of another rig's joint is a rig of its own", () => {
  const { joints, truths } = scene({}, { scheme: 'minimal' });
  joints.find(({ name }) => name === 'B').parent = truths[0].Head;
  const skeleton = createSkeleton({ joints });
  for (const truth of truths)
    expect(mapBones(skeleton, { overrides: { Hips: truth.Hips } }).bones).toMatchObject(truth);
});

test.each([0, 1])('an animal is not mixed with the humanoid at place %i', (place) => {
  const restPose = { Hips: [1.57, 0, 0], ...bothSides({ UpperLeg: [-1.57, 0, 0], UpperArm: [0, -1.57, 0] }) };
  for (const [human, animal] of [
    ['synty', 'unreal'],
    ['unreal', 'synty'],
  ]) {
    const { joints, truths } = scene(
      ...[{ scheme: animal, restPose }].toSpliced(place, 0, { scheme: human }),
    );
    const skeleton = createSkeleton({ joints });
    expect(mapBones(skeleton).bones).toMatchObject(truths[place]);
    expect(boneDoubts(skeleton)).toEqual([]);
  }
});

test("a first-person view's arms are not the body's", () => {
  const { joints, truths } = scene({}, {});
  const armsOnly = joints
    .map((joint) => ({ ...joint, parent: joints[joint.parent]?.name }))
    .filter(({ name }) => !/(Leg|Foot|Toe).*_0$/.test(name));
  expect(mapBones(createSkeleton({ joints: armsOnly })).bones).toMatchObject(truths[1]);
});

test('a source uses the rig that its clips move, and the report says so', async () => {
  const { joints, truths } = scene({}, {});
  const skeleton = createSkeleton({ name: 'pair', joints });
  const nod = (joint, end) => ({ joint, path: 'rotation', times: [0, 1], values: [0, 0, 0, 1, ...end] });
  const tracks = [nod(truths[0].Head, [0, 0, 0, 1]), nod(truths[1].Head, [0.6, 0, 0, 0.8])];
  const source = createCharacter({ skeleton, clips: [createClip({ name: 'nod', skeleton, tracks })] });
  const { boneMap, report } = await retarget(source, source);
  expect(boneMap).toMatchObject({ source: truths[1], target: truths[0] });
  expect(report.warnings.slice(0, 2)).toEqual([
    expect.stringMatching(/^The source, pair: It has 2 humanoid rigs. The bones are those of "B"/),
    expect.stringMatching(/^The target, pair: .* those of "A"/),
  ]);
});
