import { createCharacter, createSkeleton, followPose, loadCharacter, retarget, twoBoneIk } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { lookAt } from '../crowd/fixtures.js';
import { goingInto, GROUND_POSES, thickLegged } from '../retarget/kneeling.js';
import { clown, strider } from '../retarget/stride.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { boundingDiagonal, maxDifference, maxDistance } from '../support/numbers.js';

const gpu = useEngine();
const BONES = [
  'Hips',
  'Head',
  ...['Left', 'Right'].flatMap((side) => ['LowerArm', 'Hand', 'LowerLeg', 'Foot'].map((bone) => side + bone)),
];

async function bonePositions(crowd, id) {
  const matrices = await crowd.readJoints(id, {
    space: 'model',
    joints: BONES.map((bone) => `humanoid:${bone}`),
  });
  return matrices.filter((_, at) => at % 16 >= 12 && at % 16 < 15);
}

/** The farthest that a follower's bone, or whatever `read` gives, is from where the same clip, retargeted beforehand, puts it. As a share of its size. */
async function errorAgainstRetarget(source, target, clip, read = bonePositions) {
  target.clips.add('baked', (await retarget(source, target, { clips: [clip] })).clips);
  const leaders = await gpu.crowd({ character: source });
  const followers = await gpu.crowd({ character: target, modifiers: [followPose({ leaders })] });
  const keys = source.clips
    .get(clip)
    .tracks.reduce((most, { times }) => (times.length > most.length ? times : most), []);
  const pairs = [0, 0.1, 0.2, 0.35, 0.5, 0.6, 0.75, 0.9].map((share) => {
    const time = keys[Math.floor(share * keys.length)];
    const [leader, live, baked] = [
      leaders.spawn({ position: [9, 0, 9] }),
      followers.spawn(),
      followers.spawn(),
    ];
    leaders.play(leader, clip, { time });
    followers.play(baked, `baked/${clip}`, { time });
    followers.modifier('followPose').set(live, 'leader', leader);
    return [live, baked];
  });
  gpu.engine.update(0);
  const errors = pairs.map(async (ids) => {
    const [live, baked] = await Promise.all(ids.map((id) => read(followers, id)));
    return maxDistance(live, baked) / boundingDiagonal(baked);
  });
  return Math.max(...(await Promise.all(errors)));
}

test.each([
  ['mixamo', 'unreal'],
  ['unreal', 'rigify'],
])('a %s leader moves a %s follower as retargeted clips do', async (from, to) => {
  const source = humanoidRig({ scheme: from, unit: 100, randomAxes: true }).character;
  const target = humanoidRig({
    scheme: to,
    seed: 2,
    randomAxes: true,
    proportions: { leg: 0.6, shin: 1.2 },
    duration: 0,
  }).character;
  expect(await errorAgainstRetarget(source, target, 'motion')).toBeLessThan(2e-3);
});

test.each([
  ['mixamo', 'minimal'],
  ['minimal', 'minimal'],
  ['minimal', 'looseFeet'],
  ['mixamo', 'unreal'],
])("a %s leader keeps a %s follower's long shoes where retargeted clips do", async (from, to) => {
  const vertices = (crowd, id) => crowd.readVertices(id);
  expect(
    await errorAgainstRetarget(strider(from).character, clown(to).character, 'motion', vertices),
  ).toBeLessThan(2e-3);
});

test.each([
  ['on one knee', 'unreal'],
  ['on one knee', 'looseFeet'],
  ['on the heels', 'unreal'],
  ['lying on the back', 'minimal'],
])('a leader that is %s keeps thick %s legs out of the ground, as retargeted clips do', async (pose, to) => {
  const vertices = (crowd, id) => crowd.readVertices(id);
  const [source, target] = [goingInto(GROUND_POSES[pose]), thickLegged(to)];
  expect(await errorAgainstRetarget(source.character, target.character, 'motion', vertices)).toBeLessThan(
    2e-3,
  );
});

test('a leader whose rest pose is turned leads a stooped follower straight ahead', async () => {
  const motion = (time) => ({ travel: [0, 0, 5 * time] });
  const source = humanoidRig({ restPose: { Hips: [0, 1.48, 0] }, motion, duration: 1 });
  const target = humanoidRig({
    scheme: 'unreal',
    restPose: { Spine: [0.35, 0, 0], Chest: [0.3, 0, 0] },
    duration: 0,
  });
  const leaders = await gpu.crowd({ character: source.character });
  const followers = await gpu.crowd({ character: target.character, modifiers: [followPose({ leaders })] });
  const [leader, follower] = [leaders.spawn(), followers.spawn()];
  leaders.play(leader, 'motion', { time: 0.8 });
  followers.modifier('followPose').set(follower, 'leader', leader);
  gpu.engine.update(0);
  const ankle = await followers.readJoints(follower, { space: 'model', joints: ['humanoid:LeftFoot'] });
  expect(maxDistance(ankle.subarray(12, 15), [0.09, 0.08, 4])).toBeLessThan(0.005);
});

test('a follower with long legs steps down as far as a retargeted clip does', async () => {
  const source = humanoidRig({ motion: (time) => ({ travel: [0, -time, 0] }), duration: 1 });
  const target = humanoidRig({ scheme: 'unreal', duration: 0, proportions: { leg: 2 } });
  expect(await errorAgainstRetarget(source.character, target.character, 'motion')).toBeLessThan(2e-3);
});

test("a follower takes the leader's modifiers even when the leader is culled, and rests without one", async () => {
  const { character } = humanoidRig({ scheme: 'mixamo', duration: 0 });
  const leaders = await gpu.crowd({
    character,
    modifiers: [twoBoneIk({ name: 'reach', tip: 'humanoid:RightHand' })],
  });
  const followers = await gpu.crowd({ character, modifiers: [followPose({ leaders })] });
  const leader = leaders.spawn({ position: [0, 0, 500] });
  const [follower, half, free] = followers.spawnMany(3);
  const following = followers.modifier('followPose');
  following.set([follower, half], 'leader', leader);
  following.setInfluence(half, 0);
  leaders.modifier('reach').setTarget(leader, [-0.2, 1.3, 500.3]);
  gpu.engine.update(0, { views: [lookAt([0, 1, 4], [0, 1, 0])] });

  expect((await leaders.readCounts()).posed).toBe(0);
  const [led, rest] = [await bonePositions(leaders, leader), await bonePositions(followers, free)];
  expect(maxDistance(led, rest)).toBeGreaterThan(0.3);
  expect(maxDistance(await bonePositions(followers, follower), led)).toBeLessThan(1e-3);
  expect(maxDifference(await bonePositions(followers, half), rest)).toBeLessThan(1e-6);

  leaders.despawn(leader);
  gpu.engine.update(0);
  expect(maxDifference(await bonePositions(followers, follower), rest)).toBeLessThan(1e-6);
  expect(() => following.set(follower, 'leader', leader)).toThrow(
    expect.objectContaining({ code: 'stale-id' }),
  );
});

test('followers show in the same frame what a few leaders in a large crowd were told', async () => {
  const { character } = humanoidRig();
  const leaders = await gpu.crowd({ character });
  const followers = await gpu.crowd({ character, modifiers: [followPose({ leaders })] });
  const [told, follower] = [leaders.spawnMany(400).subarray(0, 20), followers.spawn()];
  followers.modifier('followPose').set(follower, 'leader', told[0]);
  leaders.play(leaders.ids(), 'motion');
  gpu.engine.update(0);
  const before = await bonePositions(leaders, told[0]);
  leaders.seek(told, 0.5);
  gpu.engine.update(0);
  const after = await bonePositions(leaders, told[0]);
  expect(maxDistance(after, before)).toBeGreaterThan(0.05);
  expect(maxDifference(await bonePositions(followers, follower), after)).toBeLessThan(5e-3);
});

test('a leader that is no humanoid is refused, with its missing bones', async () => {
  const leaders = await gpu.crowd({
    character: createCharacter({ skeleton: createSkeleton({ joints: [{ name: 'blob' }] }) }),
  });
  const { character } = humanoidRig({ duration: 0 });
  await expect(gpu.crowd({ character, modifiers: [followPose({ leaders })] })).rejects.toThrow(
    /not a humanoid.*Hips/,
  );
});

describeCorpus('following between real characters', () => {
  test.each(['threejs/RobotExpressive.glb', 'godot-vrm/Godette_vrm_v4.vrm', 'mesh2motion/human-male.glb'])(
    'the Knight leads %s',
    async (file) => {
      const [knight, target] = await Promise.all(
        ['kaykit/Knight.glb', file].map((path) => loadCharacter(corpusSource(path))),
      );
      expect(await errorAgainstRetarget(knight, target, 'Running_A')).toBeLessThan(5e-3);
    },
  );
});

test('a leader may hang on its own follower', async () => {
  const { character } = humanoidRig();
  const leaders = await gpu.crowd({ character });
  const followers = await gpu.crowd({ character, modifiers: [followPose({ leaders })] });
  const [leader, follower] = [leaders.spawn(), followers.spawn()];
  followers.modifier('followPose').set(follower, 'leader', leader);
  leaders.attach(leader, followers, follower, 'humanoid:Head');
  gpu.engine.update(0);
  const options = { space: 'model' };
  const [own, theirs] = [followers.readJoints(follower, options), leaders.readJoints(leader, options)];
  expect(maxDifference(await own, await theirs)).toBeLessThan(1e-3);
});

test('a follower may hang on its own leader', async () => {
  const { character } = humanoidRig();
  const leaders = await gpu.crowd({ character });
  const followers = await gpu.crowd({ character, modifiers: [followPose({ leaders })] });
  const [leader, follower] = [leaders.spawn(), followers.spawn()];
  followers.modifier('followPose').set(follower, 'leader', leader);
  followers.attach(follower, leaders, leader, 'humanoid:Head');
  gpu.engine.update(0);
  const counts = await Promise.all([leaders.readCounts(), followers.readCounts()]);
  expect(counts.map(({ posed }) => posed)).toEqual([1, 1]);
});

test('followers that are loaded from a snapshot follow their leaders again', async () => {
  const { character } = humanoidRig();
  const makePair = async () => {
    const leaders = await gpu.crowd({ character });
    return [leaders, await gpu.crowd({ character, modifiers: [followPose({ leaders })] })];
  };
  const [[leaders, followers], [loadedLeaders, loadedFollowers]] = [await makePair(), await makePair()];
  const [leader, follower] = [leaders.spawn(), followers.spawn()];
  leaders.play(leader, 'motion', { time: 0.5 });
  followers.modifier('followPose').set(follower, 'leader', leader);
  loadedFollowers.restore(followers.snapshot());
  loadedLeaders.restore(leaders.snapshot());
  gpu.engine.update(0);
  const [expected, actual] = [
    await bonePositions(leaders, leader),
    await bonePositions(loadedFollowers, follower),
  ];
  expect(maxDifference(actual, expected)).toBeLessThan(5e-3);
});
