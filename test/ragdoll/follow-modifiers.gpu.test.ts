// Ragdolls with other modifiers, and their bounds. Each set of modifiers is compiled anew, so these take long.
import {
  addCurves,
  boneOverride,
  correctiveShapes,
  createCharacter,
  createSkeleton,
  followPose,
  footPlacement,
  loadCharacter,
  lookAt,
  proportions,
  ragdoll,
  springBones,
} from 'phalanx-gpu';
import { OrthographicCamera, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { drawnRecords, viewOf } from '../crowd/fixtures.js';
import { drawnCurves } from '../curves/drawn-curves.js';
import { parts, pose } from '../modifiers/posing.js';
import { person } from '../root-motion/walker.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import {
  farthestApart,
  jointPositions,
  ragdollCrowd,
  run,
  runUntilAsleep,
  sharedHumanoid,
  vertexPositions,
} from './falling.js';
import { FOX_BODIES, HORSE_BODIES } from './horse-bodies.js';

const gpu = useEngine();

/** Springs are stepped by poses. */
function play(seconds) {
  for (let frame = 0; frame < seconds * 30; frame++) gpu.engine.update(1 / 30);
}

/** Throws a character so that it tumbles, and looks at its outermost vertex alone, at many moments. */
async function expectInBounds(crowd, scale = 1) {
  const id = crowd.spawn({ scale });
  gpu.engine.update(0);
  const height = Math.max(...(await vertexPositions(crowd, id)).map(({ y }) => y));
  const { name, mass } = crowd.ragdoll().bodies.reduce((a, b) => (b.pivot[1] > a.pivot[1] ? b : a));
  crowd.ragdoll().start(id, { velocity: [5, 9, 0], impulse: [0, 0, mass * 25 * height], joint: name });
  for (let moment = 0; moment < 20; moment++) {
    if (moment < 19) run(gpu.engine, 0.15);
    else await runUntilAsleep(crowd, id, 15);
    await gpu.engine.sync();
    const center = new Vector3(...crowd.position(id));
    const vertices = await vertexPositions(crowd, id);
    const outermost = vertices.reduce((a, b) => (b.distanceTo(center) > a.distanceTo(center) ? b : a));
    // The far plane lies just behind that vertex.
    const eye = outermost.clone().sub(center).setLength(1).add(outermost);
    const camera = new OrthographicCamera(-1, 1, 1, -1, 0.1, 1.001);
    gpu.engine.pose({ views: [viewOf(camera, eye.toArray(), center.toArray())] });
    expect([moment, (await crowd.readCounts()).drawn]).toEqual([moment, 1]);
  }
}

test("a ragdoll's curves hold until they are set, and corrective shapes follow its joints", async () => {
  const clips = sharedHumanoid().clips.clone();
  clips.set('walk', addCurves(clips.get('walk'), [{ name: 'flash', times: [0, 1], values: [0, 1] }]));
  const shapes = [{ joint: 'LeftUpperLeg', range: [0, Math.PI], curve: 'hip' }];
  const crowd = await ragdollCrowd(gpu, {}, { clips, modifiers: [correctiveShapes({ shapes }), ragdoll()] });
  const id = crowd.spawn();
  const hipRotation = async () => parts((await pose(crowd, id)).local('LeftUpperLeg')).rotation;
  const rest = await hipRotation();
  crowd.play(id, 'walk');
  gpu.engine.update(0.25);
  const walking = await hipRotation();
  crowd.ragdoll().start(id, { velocity: [2, 0, 0] });
  await runUntilAsleep(crowd, id);
  const fallen = await hipRotation();
  expect(fallen.angleTo(walking)).toBeGreaterThan(0.1);
  const hip = expect.closeTo(fallen.angleTo(rest) / Math.PI, 3);
  for (const flash of [0.25, 0.9]) {
    play(0.1);
    expect(crowd.curve(id, 'flash')).toBeCloseTo(flash, 5);
    expect(await drawnCurves(crowd, id)).toEqual({ flash: expect.closeTo(flash, 3), hip });
    crowd.setCurve(id, 'flash', 0.9);
  }
});

test('a humanoid is not culled while any vertex is in view', async () =>
  expectInBounds(await ragdollCrowd(gpu)));

test('a spring chain swings during the fall, and hangs down from the corpse', async () => {
  const own = person.names.map((name, joint) => ({
    name,
    parent: person.parents[joint] < 0 ? undefined : person.names[person.parents[joint]],
    translation: person.rest.translations.slice(joint * 3, joint * 3 + 3),
  }));
  const cord = ['Head', 'cord0', 'cord1', 'cord2'];
  const joints = [...own, ...cord.slice(1).map((name, i) => ({ name, parent: cord[i], translation: [0, -0.1, 0] }))]; // prettier-ignore
  const character = createCharacter({ skeleton: createSkeleton({ name: 'corded', joints }) });
  const springs = springBones({ chains: ['cord0'], stiffness: 0, gravity: 0.16, damping: 0.2 });
  const crowd = await gpu.crowd({ character, modifiers: [springs, ragdoll()] });
  const id = crowd.spawn();
  const direction = async () => {
    const [root, tip] = await jointPositions(crowd, id, ['cord0', 'cord2']);
    return tip.sub(root).normalize();
  };
  play(0.2);
  crowd.ragdoll().start(id, { velocity: [6, 3, 0] });
  play(0.3);
  expect((await direction()).x).toBeLessThan(-0.3);
  while (!crowd.ragdoll().isAsleep(id)) {
    expect(crowd.time).toBeLessThan(10);
    play(0.2);
    await gpu.engine.sync();
  }
  play(2);
  expect((await jointPositions(crowd, id, ['Head']))[0].y).toBeLessThan(0.4);
  expect((await direction()).y).toBeLessThan(-0.99);

  crowd.restore(crowd.snapshot());
  play(2);
  expect((await direction()).y).toBeLessThan(-0.99);
});

test('proportions, foot placement and lookAt shape the start, and do not move the corpse', async () => {
  const ground = { heights: [-2, 2, -2, 2], columns: 2, cellSize: 40, origin: [-20, -20] };
  const modifiers = [
    proportions(),
    footPlacement({ ground, lock: true }),
    lookAt({ joints: ['humanoid:Neck', 'humanoid:Head'] }),
    ragdoll({ ground }),
  ];
  const crowd = await ragdollCrowd(gpu, {}, { modifiers });
  const id = crowd.spawn();
  crowd.modifier('proportions').set(id, 'legs', 1.3);
  crowd.modifier('lookAt').setTarget(id, [9, 2, 3]);
  crowd.play(id, 'walk');
  play(0.5);
  const standing = await jointPositions(crowd, id);
  const shin = async () => {
    const [knee, ankle] = await jointPositions(crowd, id, ['humanoid:LeftLowerLeg', 'humanoid:LeftFoot']);
    return knee.distanceTo(ankle);
  };
  const length = await shin();
  crowd.ragdoll().start(id, { velocity: [0, 0, 2] });
  gpu.engine.update(0);
  expect(farthestApart(standing, await jointPositions(crowd, id))).toBeLessThan(1e-3);
  await runUntilAsleep(crowd, id);
  const lying = await jointPositions(crowd, id);
  expect(await shin()).toBeCloseTo(length, 3);
  const bodies = await jointPositions(crowd, id, crowd.ragdoll().bodies.map(({ name }) => name)); // prettier-ignore
  for (const { x, y } of bodies) expect(Math.abs(y - x / 10 - 0.2)).toBeLessThan(0.22);
  crowd.modifier('lookAt').setTarget(id, [-9, 2, -3]);
  play(1);
  expect(farthestApart(lying, await jointPositions(crowd, id))).toBeLessThan(1e-3);

  // Modifiers fade out with distance, and the corpse must not sink or stand up when they do.
  const far = viewOf(new OrthographicCamera(-900, 900, 900, -900, 1, 99), [0, 9, 9], [0, 0, 0]);
  const hipsRow = async (views) => {
    for (let frame = 0; frame < 3; frame++) gpu.engine.update(0.5, { views });
    const at = 28 + crowd.character.skeleton.joint('humanoid:Hips') * 12;
    return [...(await drawnRecords(crowd)).get(0).subarray(at, at + 12)];
  };
  expect(await hipsRow([far])).toEqual((await hipsRow([])).map((value) => expect.closeTo(value, 3)));
});

test('a follower takes the pose of a fallen leader, and a fallen driver moves its target', async () => {
  const leaders = await ragdollCrowd(gpu);
  const modifiers = [followPose({ leaders }), boneOverride({ joint: 'humanoid:Head' })];
  const followers = await gpu.crowd({ character: sharedHumanoid(), modifiers });
  const [leader, follower, driven] = [leaders.spawn(), followers.spawn(), followers.spawn()];
  followers.modifier('followPose').set(follower, 'leader', leader);
  leaders.drive(leader, followers, driven, 'boneOverride', { rotation: false });
  leaders.ragdoll().start(leader, { velocity: [3, 2, 0], impulse: [0, 0, 40], joint: 'humanoid:Head' });
  const joints = leaders.ragdoll().bodies.map(({ name }) => name);
  for (const wait of [() => run(gpu.engine, 0.5), () => runUntilAsleep(leaders, leader)]) {
    await wait();
    await gpu.engine.sync();
    gpu.engine.update(0);
    const own = await jointPositions(leaders, leader, joints, 'model');
    expect(farthestApart(own, await jointPositions(followers, follower, joints, 'model'))).toBeLessThan(0.01);
    const [head] = await jointPositions(followers, driven, ['humanoid:Head']);
    expect(head.distanceTo(new Vector3(...leaders.position(leader)))).toBeLessThan(1e-3);
  }
});

describeCorpus('ragdolls of corpus characters', () => {
  test.each([
    ['mesh2motion/horse-animations.glb', HORSE_BODIES],
    ['khronos/Fox.glb', FOX_BODIES, 0.01],
    ['kaykit/Knight.glb'],
  ])('%s is not culled while any vertex is in view', async (path, bodies, scale) => {
    const character = await loadCharacter(corpusSource(path));
    await expectInBounds(await gpu.crowd({ character, modifiers: [ragdoll({ bodies })] }), scale);
  });

  test("a VRM's hair follows its head, and swings", async () => {
    const character = await loadCharacter(corpusSource('godot-vrm/Godette_vrm_v4.vrm'));
    const crowds = [];
    for (const modifiers of [[...character.modifiers, ragdoll()], [ragdoll()]])
      crowds.push(await gpu.crowd({ character, modifiers }));
    const ids = crowds.map((crowd) => crowd.spawn());
    play(0.2);
    crowds.forEach((crowd, i) => crowd.ragdoll().start(ids[i], { velocity: [5, 3, 0] }));
    const bodies = crowds[0].ragdoll().bodies.map(({ name }) => name);
    const apart = async (joints) =>
      farthestApart(...(await Promise.all(crowds.map((crowd, i) => jointPositions(crowd, ids[i], joints)))));
    play(0.3);
    expect(await apart(bodies)).toBeLessThan(0.005);
    expect(await apart()).toBeGreaterThan(0.02);
    expect(await apart()).toBeLessThan(0.6);
    await runUntilAsleep(crowds[0], ids[0]);
    play(1.5);
    for (const { y } of await jointPositions(crowds[0], ids[0])) expect(y).toBeLessThan(0.7);
  });
});
