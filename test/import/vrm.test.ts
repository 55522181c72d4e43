import { VRMHumanoidLoaderPlugin, VRMSpringBoneLoaderPlugin } from '@pixiv/three-vrm';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadCharacter, retarget } from 'phalanx-gpu';
import { Euler, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { jointPosition, loadWithThree, near } from './support/posed.js';
import { vrm0, vrm1, vrma } from './support/vrm-builder.js';

const DEGREE = Math.PI / 180;
const nameOf = ({ skeleton }, bone) => skeleton.names[skeleton.joint(`humanoid:${bone}`)];

test.each([
  ['0.x', vrm0],
  ['1.0', vrm1],
])('VRM %s faces +Z, and its bones have the profile names', async (version, build) => {
  const character = await loadCharacter(build().glb());
  expect(character.vrm.version).toBe(version);
  expect(jointPosition(character, 'LeftHand')).toEqual(near([0.8, 1.4, 0]));
  expect(['LeftThumbMetacarpal', 'LeftThumbProximal'].map((bone) => nameOf(character, bone))).toEqual([
    'n_thumb1',
    'n_thumb2',
  ]);
});

describe('VRM 0.x', () => {
  test('an expression goes by its 1.0 name, its preset and its own name', async () => {
    const { skeleton } = await loadCharacter(vrm0().glb());
    const joy = [
      { morph: 0, weight: 1 },
      { morph: 1, weight: 0.5 },
    ];
    expect(['happy', 'joy', 'Joy'].map((name) => skeleton.morph(name))).toEqual([joy, joy, joy]);
    expect(['__proto__', 'grin'].map((name) => skeleton.morph(name))).toEqual([
      [{ morph: 1, weight: 0.25 }],
      [{ morph: 0, weight: 1 }],
    ]);
  });

  test('a forked spring becomes chains with 7 cm tails, and Unity vectors become right-handed', async () => {
    const { vrm, warnings } = await loadCharacter(vrm0().glb());
    const link = (joint) => ({
      joint,
      stiffness: 2,
      drag: 0.3,
      gravity: 1,
      gravityDirection: [-1, 0, 0],
      radius: 0.02,
    });
    expect(vrm.springs).toEqual([
      { name: 'hair', colliders: [0], joints: [link('n_hair'), link('n_hairA')], tail: near([0, -0.07, 0]) },
      { name: 'hair', colliders: [0], joints: [link('n_hairB')], tail: near([0.07, 0, 0]) },
    ]);
    expect(vrm.colliders).toEqual([
      { joint: 'n_head', shape: 'sphere', offset: [1, 2, -3], radius: 0.1, inside: false },
    ]);
    expect(vrm.lookAt).toMatchObject({
      type: 'bone',
      offset: [0, 0.1, -0.05],
      up: { input: 45 * DEGREE, output: 9 * DEGREE },
    });
    expect([vrm.meta, warnings]).toEqual([{ title: 'Test' }, []]);
  });
});

describe('VRM 1.0', () => {
  test('expressions and gaze', async () => {
    const { skeleton, vrm } = await loadCharacter(vrm1().glb());
    expect([...skeleton.expressions]).toEqual([
      ['happy', [{ morph: 1, weight: 0.75 }]],
      ['blink', []],
      ['constructor', [{ morph: 0, weight: 1 }]],
    ]);
    expect(vrm.lookAt).toMatchObject({
      type: 'expression',
      up: { input: 45 * DEGREE, output: 0.5 },
      down: { output: 1 },
    });
  });

  test('springs, with extended colliders in place of their fallbacks', async () => {
    const { vrm, warnings } = await loadCharacter(vrm1().glb());
    expect(vrm.colliders).toEqual([
      { joint: 'n_head', shape: 'capsule', offset: [0, 0, 0], tail: [0, 1, 0], radius: 0.1, inside: false },
      { joint: 'n_hips', shape: 'sphere', offset: [0, 0, 0], radius: 2, inside: true },
      { joint: 'n_hips', shape: 'plane', offset: [0, 0, 0], normal: [0, 1, 0] },
    ]);
    expect(vrm.springs).toMatchObject([
      {
        center: 'n_hips',
        colliders: [0, 2],
        joints: [{ joint: 'n_hair', stiffness: 3, drag: 0.5 }, { joint: 'n_hairA' }],
      },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/collider with no node/)]);
  });

  test('a constraint comes after those that it reads, and a cycle is left out', async () => {
    const gltf = vrm1();
    const aim = { joint: 'n_hairB', source: 'n_leftHand', type: 'aim', axis: [0, -1, 0], weight: 1 };
    expect((await loadCharacter(gltf.glb())).vrm.constraints).toEqual([
      aim,
      { joint: 'n_thumb2', source: 'n_hairB', type: 'rotation', weight: 1 },
      { joint: 'n_thumb1', source: 'n_thumb2', type: 'roll', axis: [1, 0, 0], weight: 0.5 },
    ]);
    const thumb = gltf.json.nodes.findIndex(({ name }) => name === 'n_thumb1');
    gltf.json.nodes[thumb + 1].extensions.VRMC_node_constraint.constraint.rotation.source = thumb;
    const { vrm, warnings } = await loadCharacter(gltf.glb());
    expect([vrm.constraints, warnings.filter((warning) => /cycle/.test(warning)).length]).toEqual([[aim], 2]);
  });
});

describe('VRMA', () => {
  const weightsAt = (clip, time) =>
    Object.fromEntries(
      clip.skeleton.morphs.map(({ name }, morph) => [name, sampleClip(clip, time).morphs[morph]]),
    );

  test('expressions become clamped morphs, and gaze both morphs and eye turns', async () => {
    const { skeleton, clips } = await loadCharacter(vrma().glb());
    const clip = clips.get('act');
    expect(skeleton.names.filter((name) => !name.startsWith('n_'))).toEqual(['LeftEye', 'RightEye']);
    expect([0.25, 0.75].map((time) => weightsAt(clip, time).happy)).toEqual(near([0.5, 1]));
    expect(weightsAt(clip, 1)).toMatchObject({
      lookLeft: expect.closeTo(0.5),
      lookRight: 0,
      lookDown: expect.closeTo(0.2),
      lookUp: 0,
    });
    const eye = new Quaternion().fromArray(sampleClip(clip, 1).rotations, skeleton.joint('RightEye') * 4);
    expect(new Euler().setFromQuaternion(eye, 'YXZ').toArray().slice(0, 3)).toEqual(
      near([2 * DEGREE, 5 * DEGREE, 0]),
    );
  });

  test.each([
    ['0.x', vrm0, 0.5],
    ['1.0', vrm1, 0.75],
  ])('it plays on VRM %s', async (_, build, squint) => {
    const avatar = await loadCharacter(build().glb());
    const [clip] = (await retarget(await loadCharacter(vrma().glb()), avatar)).clips;
    expect(jointPosition(avatar, 'LeftHand', clip, 1)).toEqual(near([0.2, 2, 0], 2));
    expect(weightsAt(clip, 1).squint).toBeCloseTo(squint);
  });
});

describeCorpus('VRM files', () => {
  test.each(corpusFiles(/\.vrm$|collider\.gltf$/))(
    '%s has the bones and springs that three-vrm finds',
    async (file) => {
      const path = corpusSource(file);
      const character = await loadCharacter(path, { cache: false });
      const { userData, parser } = await loadWithThree(readFileSync(path), {
        readBuffer: (uri) => readFileSync(join(dirname(path), uri)),
        plugins: [VRMHumanoidLoaderPlugin, VRMSpringBoneLoaderPlugin].map(
          (Plugin) => (parser) => new Plugin(parser),
        ),
      });
      const fileName = (object) => parser.json.nodes[parser.associations.get(object).nodes].name;
      const bones = Object.entries(userData.vrmHumanoid?.rawHumanBones ?? {});
      expect(
        new Map(
          [...character.skeleton.humanoid].map(([bone]) => [bone.toLowerCase(), nameOf(character, bone)]),
        ),
      ).toEqual(new Map(bones.map(([bone, { node }]) => [bone.toLowerCase(), fileName(node)])));

      const { springs, colliders } = character.vrm;
      const ours = springs.flatMap((spring) =>
        spring.joints
          .slice(0, spring.tail ? undefined : -1)
          .map(({ joint, stiffness, drag, radius }, link) => {
            const next = spring.joints[link + 1];
            const tail = next
              ? new Vector3()
                  .fromArray(character.skeleton.rest.translations, character.skeleton.joint(next.joint) * 3)
                  .toArray()
              : spring.tail;
            return [
              joint,
              [
                stiffness,
                drag,
                radius,
                ...tail,
                ...spring.colliders.flatMap((index) => colliders[index].offset),
              ],
            ];
          }),
      );
      const theirs = [...(userData.vrmSpringBoneManager?.joints ?? [])].map(
        ({ bone, settings, initialLocalChildPosition, colliderGroups }) => {
          const offsets = colliderGroups.flatMap((group) =>
            group.colliders.flatMap(({ shape }) => shape.offset.toArray()),
          );
          return [
            fileName(bone),
            near([
              settings.stiffness,
              settings.dragForce,
              settings.hitRadius,
              ...initialLocalChildPosition,
              ...offsets,
            ]),
          ];
        },
      );
      expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
    },
  );
});
