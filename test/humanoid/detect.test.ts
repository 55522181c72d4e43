import { createSkeleton, humanoidProfile, loadCharacter, mapBones } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { boneDoubts } from '../../src/retarget/detect-humanoid.js';
import { disguiseRig } from '../support/disguise-rig.js';
import { bothSides, humanoidRig, REST_POSES, RIG_SCHEMES } from '../support/humanoid-rig.js';
import { seededRandom } from '../support/random.js';
import { GltfBuilder } from '../import/support/gltf-builder.js';
import { jointsOf } from '../retarget/skeleton-edits.js';

const SCHEMES = Object.keys(RIG_SCHEMES);
const BUILDS = [{}, { leg: 0.55, arm: 0.8, width: 1.4 }, { leg: 1.2, shin: 1.2, arm: 1.2, width: 0.8 }];
const still = (options) => humanoidRig({ duration: 0, ...options });
const detected = (skeleton) =>
  Object.fromEntries([...skeleton.humanoid].map(([bone, joint]) => [bone, skeleton.names[joint]]));
const without = (bones, pattern) =>
  Object.fromEntries(Object.entries(bones).filter(([bone]) => !pattern.test(bone)));

test("the profile has 56 bones, and requires VRM's 15 but for the hands", () => {
  const limbs = ['UpperArm', 'LowerArm', 'UpperLeg', 'LowerLeg', 'Foot'];
  expect(new Set(humanoidProfile.bones.map(({ name }) => name)).size).toBe(56);
  expect(humanoidProfile.bones.filter(({ required }) => required).map(({ name }) => name)).toEqual([
    ...['Hips', 'Spine', 'Head'],
    ...['Left', 'Right'].flatMap((side) => limbs.map((bone) => side + bone)),
  ]);
});

describe.each(SCHEMES)('the %s scheme', (scheme) => {
  const variants = Object.keys(REST_POSES).flatMap((restPose, i) =>
    BUILDS.map((proportions, k) => ({
      scheme,
      restPose,
      proportions,
      randomAxes: true,
      seed: i * 3 + k,
      unit: 10 ** (i - 1),
      orientation: [(k * Math.PI) / 2, i, 0],
    })),
  );

  test('maps in any pose, build, unit and orientation', () => {
    for (const options of variants) {
      const { character, bones } = still(options);
      expect(detected(character.skeleton)).toEqual(bones);
    }
  });

  if (RIG_SCHEMES[scheme].namesOnly) return;
  test('maps by shape when the names mean nothing', () => {
    // Eyes and jaws go by name. So does a pelvis that is not where the thighs hang from.
    const byNameOnly = scheme === 'biped' ? /Eye|Jaw|Hips|Spine|Chest/ : /Eye|Jaw/;
    // A flat figure without toes shows no front, and is taken to face +Z.
    const facing = ['minimal', 'roblox'].includes(scheme) && { orientation: [0, 0, 0] };
    for (const options of variants) {
      const { character, bones } = still({ ...options, ...facing, meaninglessNames: true });
      expect(without(detected(character.skeleton), byNameOnly)).toEqual(without(bones, byNameOnly));
    }
  });
});

test.each([false, true])(
  'a file gets the same bones as createSkeleton, with meaningless names: %s',
  async (meaninglessNames) => {
    const { skeleton } = still({ meaninglessNames }).character;
    const joints = jointsOf(skeleton);
    const gltf = new GltfBuilder();
    joints.forEach(({ name, translation, rotation }, joint) => {
      const children = joints.flatMap(({ parent }, child) => (parent === joint ? [child] : []));
      gltf.add('nodes', { name, translation, rotation, children });
    });
    const loaded = (await loadCharacter(gltf.glb())).skeleton;
    expect(loaded.humanoid.size).toBeGreaterThanOrEqual(15);
    expect(detected(loaded)).toEqual(detected(skeleton));
    expect(loaded.boneSearch !== undefined).toBe(meaninglessNames);
    expect(() => structuredClone(loaded)).not.toThrow();
  },
);

test.each([
  ['a namespace', (name) => `Scene|ARMY_01:${name}`],
  ['a prefix that names a body part', (name) => `Legolas_${name}`],
  ['numbered suffixes', (name, i) => `${name}_0${i}`],
  ['capitals', (name) => name.toUpperCase()],
  ['no separators', (name) => name.replaceAll('_', '')],
])('names may have %s', (_, rename) => {
  const { character, bones } = still({ scheme: 'unreal' });
  const renamed = createSkeleton({
    joints: jointsOf(character.skeleton).map((joint, i) => ({ ...joint, name: rename(joint.name, i) })),
  });
  for (const [bone, name] of Object.entries(bones))
    expect(renamed.joint(`humanoid:${bone}`)).toBe(character.skeleton.joint(name));
});

test("a converter's pivot nodes are not bones", () => {
  const { character, bones } = still({ scheme: 'mixamo' });
  const { names } = character.skeleton;
  const joints = jointsOf(character.skeleton).flatMap(({ name, parent, translation, rotation }) => [
    { name: `${name}_$AssimpFbx$_Translation`, parent: names[parent], translation },
    { name: `${name}_$AssimpFbx$_PreRotation`, parent: `${name}_$AssimpFbx$_Translation`, rotation },
    { name, parent: `${name}_$AssimpFbx$_PreRotation` },
  ]);
  expect(detected(createSkeleton({ joints }))).toEqual(bones);
});

test("a mirrored model's left is the side that is now on its left", () => {
  const joints = jointsOf(still({ scheme: 'unreal' }).character.skeleton);
  joints[0].scale = [-1, 1, 1];
  expect(detected(createSkeleton({ joints }))).toMatchObject({
    LeftFoot: 'foot_r',
    RightIndexDistal: 'index_03_l',
  });
});

test("the file's own names win, unless the humanoid bone is asked for", () => {
  const joints = jointsOf(still({ scheme: 'smpl' }).character.skeleton);
  const skeleton = createSkeleton({
    joints: joints.map((joint) => ({
      ...joint,
      name: joint.name.replace('m_avg_L_', 'Left').replace('m_avg_R_', 'Right'),
    })),
  });
  expect(skeleton.names[skeleton.joint('LeftShoulder')]).toBe('LeftShoulder');
  expect(skeleton.names[skeleton.joint('humanoid:LeftShoulder')]).toBe('LeftCollar');
  expect(skeleton.names[skeleton.joint('LeftUpperArm')]).toBe('LeftShoulder');
  expect(() => skeleton.joint('LeftFeet')).toThrow('Did you mean "LeftFoot"?');
});

test('a given map is used as it is', () => {
  const skeleton = createSkeleton({
    joints: jointsOf(still({}).character.skeleton),
    humanoid: { Head: 'mixamorig:Neck' },
  });
  expect(detected(skeleton)).toEqual({ Head: 'mixamorig:Neck' });
});

test.each([false, true])(
  'a body on all fours is not a humanoid (meaningless names: %s)',
  (meaninglessNames) => {
    const down = {
      LeftUpperLeg: [-1.57, 0, 0],
      RightUpperLeg: [-1.57, 0, 0],
      LeftUpperArm: [0, -1.57, 0],
      RightUpperArm: [0, 1.57, 0],
    };
    const { skeleton } = still({ restPose: { Hips: [1.57, 0, 0], ...down }, meaninglessNames }).character;
    expect(skeleton.humanoid.size).toBe(0);
    expect(mapBones(skeleton).missingBones).toContain('LeftUpperArm');
    expect(still({ restPose: down, meaninglessNames }).character.skeleton.humanoid.size).toBeGreaterThan(50);
  },
);

test.each([0, 1, 2, 3])('a quadruped is not a humanoid with +Z up either, facing direction %i', (turns) => {
  const restPose = { Hips: [1.57, 0, 0], ...bothSides({ UpperLeg: [-1.57, 0, 0], UpperArm: [0, -1.57, 0] }) };
  for (const meaninglessNames of [false, true]) {
    const orientation = [Math.PI / 2, (turns * Math.PI) / 2, 0];
    const options = { scheme: 'minimal', restPose, orientation, meaninglessNames, proportions: { arm: 1.5 } };
    const { skeleton } = still(options).character;
    expect(skeleton.humanoid.size).toBe(0);
    expect(boneDoubts(skeleton)).toEqual([expect.stringContaining('rests on all fours')]);
  }
});

test('someone who rests in mid-crawl is a humanoid, if the names are plain', () => {
  const restPose = {
    Hips: [1.5, 0, 0],
    ...{ LeftUpperLeg: [-1.9, 0, 0], RightUpperLeg: [-1.2, 0, 0] },
    ...{ LeftUpperArm: [0, -1.4, 0.3], RightUpperArm: [0, 1.6, 0] },
  };
  const { character, bones } = still({ restPose });
  expect(detected(character.skeleton)).toEqual(bones);
});

test('plain names are enough where every offset is zero', () => {
  const { character, bones } = still({ scheme: 'roblox' });
  const joints = jointsOf(character.skeleton).map(({ name, parent }) => ({ name, parent }));
  expect(detected(createSkeleton({ joints }))).toEqual(bones);
});

test.each(['mixamo', 'unreal', 'biped', 'cat'])('%s arms without wrists keep their fingers', (scheme) => {
  const fingerCounts = [1, 2, 3, 4, 5, 6].map((seed) => {
    const { character, bones } = disguiseRig(still({ scheme }).character, { seed, disguises: ['noWrists'] });
    expect(detected(character.skeleton)).toEqual(bones);
    return Object.keys(bones).filter((bone) => bone.endsWith('Distal')).length;
  });
  expect(new Set(fingerCounts)).toEqual(new Set([0, 10]));
});

/** A scheme's skeleton, after `change` has edited each joint. */
function edited(scheme, change) {
  const joints = jointsOf(still({ scheme }).character.skeleton);
  return createSkeleton({ joints: joints.map((joint) => ({ ...joint, ...change(joint) })) });
}

test('a hand or foot may have the wrong side, or a name that means nothing', () => {
  const renames = { 'wrist.R': 'wrist.L.001', 'foot.R': 'foot.L.001', 'wrist.L': 'Bone.007' };
  const renamed = edited('makeHuman', ({ name }) => ({ name: renames[name] ?? name }));
  expect(detected(renamed)).toMatchObject({
    RightHand: 'wrist.L.001',
    RightFoot: 'foot.L.001',
    LeftHand: 'Bone.007',
  });
  const loose = edited('looseFeet', ({ name }) => ({ name: name.replace('Foot', 'Bone') }));
  expect(detected(loose)).toMatchObject({ LeftFoot: 'Bone.L', RightFoot: 'Bone.R' });
});

test('a loose foot is found by its name, however short the legs', () => {
  const stubby = edited(
    'looseFeet',
    ({ name }) => name.startsWith('LowerLeg') && { translation: [0, -0.05, 0] },
  );
  expect(detected(stubby)).toMatchObject({ LeftLowerLeg: 'LowerLeg.L', LeftFoot: 'Foot.L' });
});

test('a skeleton that is refused is said to lack only the bones that it lacks', () => {
  const parents = {
    hips: -1,
    torso: 0,
    head: 1,
    'arm-left': 1,
    'arm-right': 1,
    'leg-left': 0,
    'leg-right': 0,
  };
  const joints = Object.entries(parents).map(([name, parent]) => ({ name, parent, translation: [0, 1, 0] }));
  expect(mapBones(createSkeleton({ joints })).missingBones).toEqual(
    ['Left', 'Right'].flatMap((side) => ['LowerArm', 'LowerLeg', 'Foot'].map((bone) => side + bone)),
  );
});

test('a guess is doubted only where the shape leaves room for another', () => {
  const doubtsOf = (options) => boneDoubts(still({ meaninglessNames: true, ...options }).character.skeleton);
  for (const scheme of ['mixamo', 'unreal', 'vroid']) expect(doubtsOf({ scheme }), scheme).toEqual([]);
  expect(doubtsOf({ scheme: 'minimal' })).toEqual([expect.stringMatching(/^Neither names nor toes/)]);
  const striding = doubtsOf({ restPose: { LeftUpperLeg: [-0.6, 0, 0] } });
  expect(striding).toContainEqual(expect.stringMatching(/legs, which start at "j.*does not stand straight/));
});

test('a humanoid is found among a thousand other joints', () => {
  const random = seededRandom(5);
  const { character, bones } = still({ meaninglessNames: true, scheme: 'unreal' });
  const joints = jointsOf(character.skeleton);
  while (joints.length < 1024) {
    const isStrandStart = joints.length % 6 === 1;
    const parent = isStrandStart ? (random() < 0.5 ? bones.Head : bones.Hips) : joints.at(-1).name;
    const spread = isStrandStart ? 0.25 : 0.02;
    joints.push({
      name: `s${joints.length}`,
      parent,
      translation: [(random() - 0.5) * spread, -0.05, (random() - 0.5) * spread],
    });
  }
  expect(without(detected(createSkeleton({ joints })), /Little/)).toEqual(without(bones, /Little/));
});

test('chains, stars, heaps and random trees are not humanoids', () => {
  const random = seededRandom(9);
  const shapes = [
    (i) => ({ parent: i - 1, translation: [0, 1, 0] }),
    (i) => ({ parent: i > 0 ? 0 : -1, translation: [Math.cos(i), 0, Math.sin(i)] }),
    (i) => ({ parent: i > 0 ? (i - 1) >> 1 : -1 }),
    () => ({ translation: [random(), random(), random()] }),
    (i) => ({
      parent: Math.max(i - 1 - Math.floor(random() * 4), i > 0 ? 0 : -1),
      translation: [random() - 0.5, random() - 0.5, random() - 0.5],
    }),
  ];
  for (const shape of shapes) {
    for (const length of [1, 2, 20, 30, 40, 65, 100, 1024]) {
      const joints = Array.from({ length }, (_, i) => ({
        name: i === 1 ? '__proto__' : `j${i}`,
        ...shape(i),
      }));
      expect(createSkeleton({ joints }).humanoid.size).toBe(0);
    }
  }
});
