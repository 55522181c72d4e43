// Retargeting gives the same motion whatever tool a rig seems to come from.
import { createCharacter, createClip, createSkeleton, loadCharacter, retarget } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { jointPosition } from '../import/support/posed.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { disguiseRig } from '../support/disguise-rig.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { disguiseTrial } from './disguised.js';
import { degrees, observer } from './measure.js';
import { jointsOf } from './skeleton-edits.js';
import { strider } from './stride.js';

/** These remove what would tell the answer: a joint, the names, or the only pose in which the rig stands. */
const LOSSY = ['noWrists', 'meaninglessNames', 'bentRest', 'restAlongX'];
const EXACT = { position: 0.01, rotation: 1 };
const ESTIMATED = { position: 0.15, rotation: 25 };
const seeds = (count) => Array.from({ length: count }, (_, i) => i + 1);

function expectWithin(worst, bounds, seed) {
  const label = `seed ${seed}: ${worst.applied.join(', ')}`;
  expect(worst.position, label).toBeLessThan(bounds.position);
  expect(worst.rotation, `${worst.where}, ${label}`).toBeLessThan(bounds.rotation);
}

describe.each(['source', 'target'])('a disguised %s', (side) => {
  const [source, target] = [
    humanoidRig({ fps: 4 }).character,
    humanoidRig({ scheme: 'unreal', fps: 4, proportions: { leg: 0.8 } }).character,
  ];

  test('moves the same', async () => {
    const trial = await disguiseTrial(source, target, 'motion');
    for (const seed of seeds(10)) {
      const worst = await trial(side, { seed, without: LOSSY });
      expectWithin(worst, EXACT, seed);
      expect(worst.warnings).toEqual([]);
    }
  });

  test.each(['bentRest', 'restAlongX'])(
    'with %s and no skin moves nearly the same, with a warning',
    async (pose) => {
      const trial = await disguiseTrial(source, target, 'motion');
      for (const seed of seeds(4)) {
        const worst = await trial(side, {
          seed,
          always: [pose],
          without: [...LOSSY.filter((name) => name !== pose), 'jointAxes'],
        });
        expectWithin(worst, ESTIMATED, seed);
        expect(worst.warnings).toContainEqual(expect.stringContaining('rests in mid-action'));
      }
    },
  );

  test('without wrists moves the same, and lacks no bone', async () => {
    const trial = await disguiseTrial(source, target, 'motion');
    for (const seed of seeds(4))
      expectWithin(
        await trial(side, { seed, disguises: ['noWrists', 'jointAxes'] }),
        { ...EXACT, position: 0.03 },
        seed,
      );
  });
});

test('a forearm that holds the fingers points as the source forearm does, and twists with the hand', async () => {
  const source = humanoidRig({
    motion: () => ({ LeftLowerArm: [0, -1, 0], LeftHand: [1, 0, 0] }),
    duration: 0,
  });
  const plain = humanoidRig({ scheme: 'unreal', restPose: 'relaxed', duration: 0 });
  const { character, bones } = seeds(9)
    .map((seed) => disguiseRig(plain.character, { seed, disguises: ['noWrists'] }))
    .find((rig) => rig.bones.LeftIndexProximal);
  const { clips, report } = await retarget(source.character, character);
  expect(report.target).toMatchObject({ missingBones: [], bones: { LeftHand: null } });
  const theirs = observer(source.character.skeleton, source.bones).pose(
    source.character.clips.get('motion'),
    0,
  );
  const ours = observer(character.skeleton, bones).pose(clips.get('motion'), 0);
  for (const line of [
    ['LeftLowerArm', 'LeftMiddleProximal'],
    ['LeftIndexProximal', 'LeftLittleProximal'],
  ])
    expect(degrees(ours.line(...line), theirs.line(...line))).toBeLessThan(2);
});

test('feet that never rest flat are found flat from the steps', async () => {
  const source = strider('mixamo', { randomAxes: false }).character;
  const trial = await disguiseTrial(source, humanoidRig({ scheme: 'unreal', fps: 1 }).character, 'motion');
  expectWithin(await trial('source', { disguises: ['restAlongX'] }), { position: 0.05, rotation: 10 }, 1);
});

describe('of two rigs in one file', () => {
  const one = humanoidRig({ scheme: 'rigifyDeformOnly', duration: 0 });
  const own = jointsOf(one.character.skeleton);
  const copy = (suffix, offset, x) => [
    { name: `Armature${suffix}`, translation: [x, 0, 0] },
    ...own.map((joint) => ({ ...joint, name: joint.name + suffix, parent: joint.parent + 1 + offset })),
  ];
  const skeleton = createSkeleton({ joints: [...copy('', 0, 0), ...copy('_1', own.length + 1, 2)] });
  const second = { Hips: `${one.bones.Hips}_1` };
  const { character: walker } = humanoidRig({ fps: 4 });

  test('the bone map chooses the one that moves, and without it the report names both', async () => {
    expect((await retarget(walker, skeleton)).report.warnings).toContainEqual(
      expect.stringContaining('Armature_1'),
    );
    const { clips, report } = await retarget(walker, skeleton, { boneMap: { target: second } });
    expect(report.warnings.join()).not.toContain('Armature_1');
    const moved = clips.get('motion').tracks.map(({ target }) => skeleton.names[target]);
    expect(moved.length).toBeGreaterThan(10);
    expect(moved.filter((name) => !name.endsWith('_1'))).toEqual([]);
  });

  test('the bone map chooses the one that is read', async () => {
    const { clips } = await retarget(walker, skeleton, { boneMap: { target: second } });
    const back = (
      await retarget(clips, humanoidRig({ scheme: 'unreal', duration: 0 }).character, {
        boneMap: { source: second },
      })
    ).clips;
    const clip = back.get('motion');
    const hand = new Vector3(...jointPosition(clip, 'humanoid:LeftHand', clip, 1));
    expect(
      hand.distanceTo(
        new Vector3(...jointPosition(walker, 'humanoid:LeftHand', walker.clips.get('motion'), 1)),
      ),
    ).toBeLessThan(0.01);
  });
});

test('curves carry over', async () => {
  const { skeleton } = humanoidRig({ duration: 0 }).character;
  const clip = createClip({
    name: 'hit',
    skeleton,
    tracks: [],
    curves: [{ name: 'flash', times: [0, 1], values: [1, 0] }],
  });
  const source = createCharacter({ skeleton, clips: [clip] });
  const { clips } = await retarget(source, humanoidRig({ scheme: 'unreal', duration: 0 }).character);
  expect(clips.get('hit').curves).toEqual(clip.curves);
  expect(clip.curves).toHaveLength(1);
});

describeCorpus('a second wrist joint whose name says nothing', () => {
  const name = '1H_Melee_Attack_Chop';
  const renamed = { disguises: ['otherNames'] };
  const trialWith = async (hasMeshes) => {
    const { skeleton, meshes, clips } = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    const source = createCharacter({ skeleton, meshes: hasMeshes ? meshes : [], clips: [clips.get(name)] });
    return disguiseTrial(source, humanoidRig({ scheme: 'unreal', fps: 1 }).character, name);
  };

  test('bends the hand if it carries the skin', async () => {
    const worst = await (await trialWith(true))('source', renamed);
    expectWithin(worst, EXACT, 1);
    expect(worst.warnings).toEqual([]);
  });

  test('is reported if nothing shows what it carries', async () => {
    const { warnings } = await (await trialWith(false))('source', renamed);
    expect(warnings).toContainEqual(expect.stringMatching(/left out.*boneMap\.source\.RightHand/));
  });
});

test('a second wrist joint that carries the fingers bends the hand', async () => {
  const motion = () => ({ LeftHand: [0.6, 0, 0.8] });
  const plain = humanoidRig({ motion, duration: 0 });
  const joints = jointsOf(plain.character.skeleton);
  // The hand's joint keeps its tracks and its fingers. A new joint above it takes its name and its place.
  const hand = plain.character.skeleton.joint(plain.bones.LeftHand);
  const moved = (joint) => joint + Number(joint >= hand);
  const edited = joints.map((joint) => ({ ...joint, parent: moved(joint.parent) }));
  edited.splice(hand, 1, edited[hand], { name: 'extra', parent: hand });
  const skeleton = createSkeleton({ joints: edited });
  const own = plain.character.clips.get('motion');
  const tracks = own.tracks.map((track) => ({ ...track, target: moved(track.target) }));
  const source = createCharacter({ skeleton, clips: [{ ...own, skeleton, tracks }] });
  const target = humanoidRig({ scheme: 'unreal', duration: 0 });
  const { clips, boneMap } = await retarget(source, target.character);
  expect(boneMap.source.LeftHand).toBe(plain.bones.LeftHand);
  const [theirs, ours] = [
    observer(plain.character.skeleton, plain.bones).pose(own, 0),
    observer(target.character.skeleton, target.bones).pose(clips.get('motion'), 0),
  ].map((pose) => pose.line('LeftHand', 'LeftMiddleProximal'));
  expect(degrees(ours, theirs)).toBeLessThan(2);
});

describeCorpus('a disguised character with a skin', () => {
  test.each(['source', 'target'])('moves the same as a %s, in any rest pose', async (side) => {
    const load = async (file, name) => {
      const { skeleton, meshes, clips } = await loadCharacter(corpusSource(file));
      return createCharacter({ skeleton, meshes, clips: [clips.get(name)] });
    };
    const source = await load('quaternius/AnimationLibrary_Godot_Standard.gltf', 'Walk_Loop');
    const trial = await disguiseTrial(source, await load('kaykit/Knight.glb', 'Idle'), 'Walk_Loop');
    for (const seed of seeds(6))
      expectWithin(
        await trial(side, { seed, always: ['bentRest'], without: ['noWrists', 'meaninglessNames'] }),
        EXACT,
        seed,
      );
  });
});
