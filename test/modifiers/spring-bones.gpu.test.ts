import { createCharacter, createClip, createMesh, createSkeleton, springBones } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { FRONT, square, useStudio } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import { maxDifference, maxDistance } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import {
  chainOf,
  flat,
  isFinitePose,
  pose,
  randomDirection,
  read,
  stretchBetween,
  turn,
  vector,
} from './posing.js';
import { threeRig, threeSprings } from './spring-reference.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const HAIR = ['hair0', 'hair1', 'hair2', 'hair3', 'hair4'];
const LENGTH = 0.48;
const nod = (time) => turn([1, 0.4, 0.3], 0.5 * Math.sin(2 * Math.PI * time));
const wag = (time) => turn([0, 0, 1], 0.3 * Math.sin(2 * Math.PI * time));

/** A head with hair down its back, and a clip that nods. `units` scales the model, `jointScale` only its joints. */
function hairy({ units = 1, jointScale = 1, wags = false } = {}) {
  const at = (xyz) => xyz.map((part) => (part * units) / jointScale);
  const skeleton = createSkeleton({
    joints: [
      { name: 'body', parent: -1, scale: [jointScale, jointScale, jointScale] },
      { name: 'head', parent: 0, translation: at([0, 1.5, 0]) },
      ...HAIR.map((name, index) => ({
        name,
        parent: index + 1,
        translation: at(index === 0 ? [0, 0.2, -0.14] : [0, -0.12, 0]),
      })),
    ],
  });
  const times = Array.from({ length: 121 }, (_, key) => key / 120);
  const track = (joint, motion) => ({ joint, path: 'rotation', times, values: flat(times.map(motion)) });
  const tracks = [track('head', nod), ...(wags ? [track('hair1', wag)] : [])];
  return createCharacter({ skeleton, clips: [createClip({ name: 'nod', skeleton, tracks })] });
}

const springy = (options = {}, character = hairy()) =>
  gpu.crowd({ character, modifiers: [springBones({ chains: ['hair0'], ...options })] });
const hairOf = (posed) => flat(HAIR.map((name) => posed.at(name)));
const inModel = (crowd, ids) => read(crowd, ids, { space: 'model' });

function stroll(time, scale = 1, origin = 0) {
  const along = 1 - Math.cos(2 * time);
  return {
    position: [
      origin + scale * along,
      scale * 0.03 * (1 - Math.cos(9 * time)),
      origin + scale * time * time * 0.4,
    ],
    rotation: turn([0, 1, 0], along).toArray(),
    scale,
  };
}

/** The hair in model space, three times a second, while the character nods and strolls. */
async function trace(crowd, frameTimes, place = stroll) {
  const id = crowd.spawn(place(0));
  crowd.play(id, 'nod');
  gpu.engine.update(0);
  const points = [];
  let time = 0;
  for (const dt of frameTimes) {
    crowd.setTransform(id, place((time += dt)));
    gpu.engine.update(dt);
    if (Math.abs(time * 3 - Math.round(time * 3)) < 1e-6) points.push(...hairOf(await inModel(crowd, id)));
  }
  crowd.despawn(id);
  return points;
}

const frames = (rate, seconds = 4 / 3) => new Array(Math.round(rate * seconds)).fill(1 / rate);
const run = (seconds) => frames(60, seconds).forEach((dt) => gpu.engine.update(dt));

const SHOULDERS = {
  shape: 'capsule',
  joint: 'body',
  offset: [-0.2, 1.35, 0],
  tail: [0.2, 1.35, 0],
  radius: 0.1,
};
const SKULL = { shape: 'sphere', joint: 'head', offset: [0, 0.08, 0], radius: 0.11 };

describe('in VRM mode it agrees with three-vrm within 1% of chain length', () => {
  test.each([
    ['free', {}],
    ['a sphere and a capsule', { colliders: [SKULL, SHOULDERS] }],
    ['inside a sphere', { colliders: [{ ...SKULL, radius: 0.4, inside: true }] }],
    ['inside a capsule', { colliders: [{ ...SHOULDERS, radius: 0.35, inside: true }] }],
    ['a plane', { colliders: [{ shape: 'plane', joint: 'body', offset: [0, 0, -0.2], normal: [0, 0, 1] }] }],
    ['a centre node', { center: 'body', colliders: [SKULL, SHOULDERS] }],
  ])('%s', async (label, { center, colliders }) => {
    const random = seededRandom(label.length);
    const joints = HAIR.map((joint) => ({
      joint,
      stiffness: 0.3 + random() * 2,
      damping: 0.15 + random() * 0.5,
      gravity: random() * 0.5,
      gravityDirection: randomDirection(random).setY(-1).toArray(),
      radius: random() * 0.03,
    }));
    const options = { chains: [{ joints, center }], colliders };
    const crowd = await springy({ ...options, mode: 'vrm', tail: false });
    const ours = await trace(crowd, frames(60));

    const rig = threeRig(crowd.character.skeleton);
    const manager = threeSprings(rig, options);
    const theirs = [];
    for (let frame = 1; frame <= 80; frame++) {
      const { position, rotation } = stroll(frame / 60);
      rig.scene.position.fromArray(position);
      rig.scene.quaternion.fromArray(rotation);
      rig.node('head').quaternion.copy(nod(frame / 60));
      rig.scene.updateMatrixWorld();
      manager.update(1 / 60);
      const place = (name) => rig.scene.worldToLocal(rig.node(name).getWorldPosition(vector([0, 0, 0])));
      if (frame % 20 === 0) theirs.push(...flat(HAIR.map(place)));
    }
    expect(maxDistance(ours, theirs)).toBeLessThan(0.01 * LENGTH);
  });
});

describe('the same motion', () => {
  test.each([
    ['animated', { preset: 'ponytail' }],
    ['animated', { colliders: [SKULL, SHOULDERS], gravity: 0.2 }],
    ['vrm', { gravity: 0.2 }],
    ['vrm', { center: 'body', colliders: [SKULL, SHOULDERS] }],
  ])('at 30, 60 and 165 frames a second, and at uneven ones (%s, %#)', async (mode, options) => {
    const crowd = await springy({ mode, ...options }, hairy({ wags: true }));
    const steady = await trace(crowd, frames(60));
    const uneven = new Array(16).fill([0.005, 0.03, 0.0113, 0, 1 / 12 - 0.0463]).flat();
    for (const times of [frames(30), frames(165), uneven]) {
      expect(maxDistance(await trace(crowd, times), steady)).toBeLessThan(0.02 * LENGTH);
    }
  });

  test('at scale 10, far from the origin, on a 100x rig and in centimetres', async () => {
    const options = { preset: 'longHair', colliders: [] };
    const crowd = await springy(options);
    const usual = await trace(crowd, frames(60));
    expect(maxDistance(usual.slice(0, 15), usual.slice(15, 30))).toBeGreaterThan(0.1);
    const others = [
      await trace(crowd, frames(60), (time) => stroll(time, 10)),
      await trace(crowd, frames(60), (time) => stroll(time, 1, 1e6)),
      await trace(await springy(options, hairy({ jointScale: 100 })), frames(60)),
      (
        await trace(await springy(options, hairy({ units: 100 })), frames(60), (time) => ({
          ...stroll(time),
          scale: 0.01,
        }))
      ).map((part) => part / 100),
    ];
    for (const other of others) expect(maxDistance(other, usual)).toBeLessThan(1e-3 * LENGTH);
  });

  test('in a wind as when running through still air', async () => {
    const crowd = await springy({ wind: [-1, 0, 0] });
    const [runner, stander, sheltered] = [0, 1, 2].map(() => crowd.spawn({}));
    crowd.modifier('springBones').configure({ wind: [-0.5, 0, 0] });
    crowd
      .modifier('springBones')
      .set([runner, stander, sheltered], 'wind', [0.5, 0, 0, -1.5, 0, 0, 0.5, 0, 0]);
    for (let frame = 0; frame < 120; frame++) {
      crowd.setTransform(runner, { position: [frame / 30, 0, 0] });
      gpu.engine.update(1 / 60);
    }
    const [ran, stood, still] = await inModel(crowd, [runner, stander, sheltered]);
    expect(stood.at('hair4').x).toBeLessThan(-0.2);
    expect(maxDistance(hairOf(ran), hairOf(stood))).toBeLessThan(1e-3);
    expect(still.at('hair4').x).toBeCloseTo(0, 5);
  });
});

test('between ticks it moves evenly, and lies still on a collider', async () => {
  const crowd = await springy({ colliders: [{ ...SKULL, radius: 0.2 }], gravity: 0.3 });
  const id = crowd.spawn({});
  run(2);
  const settled = hairOf(await read(crowd, id));
  for (let frame = 0; frame < 6; frame++)
    expect(maxDistance(hairOf(await pose(crowd, id, 1 / 165)), settled)).toBeLessThan(1e-4);

  crowd.modifier('springBones').configure({ wind: [3, 0, 0] });
  run(0.05);
  const tips = [];
  for (let frame = 0; frame < 9; frame++) tips.push((await pose(crowd, id, 1 / 240)).at('hair4').x);
  const moves = tips.slice(1).map((x, frame) => x - tips[frame]);
  expect(Math.min(...moves)).toBeGreaterThan(0.5 * Math.max(...moves));
  const shown = await read(crowd, id);
  expect(maxDifference((await pose(crowd, id, 0)).numbers, shown.numbers)).toBeLessThan(1e-5);
});

describe('no kick', () => {
  const far = { position: [1000, 0, 0], rotation: turn([0, 1, 0], 2).toArray() };
  const hanging = flat(HAIR.map((_, index) => vector([0, 1.7 - 0.12 * index, -0.14])));

  test.each([
    ['on the first frame', () => {}],
    ['on a teleport', (crowd, id) => crowd.teleport(id, { position: [1000.5, 0, 0] })],
    ['on a setTransform of 1 km', (crowd, id) => crowd.setTransform(id, { position: [0, 0, 0] })],
    [
      'on being switched back on',
      (crowd, id) => {
        crowd.modifier('springBones').setActive(id, false);
        gpu.engine.update(1 / 60);
        crowd.setTransform(id, { position: [1000.5, 0, 0] });
        crowd.modifier('springBones').setActive(id, true);
      },
    ],
  ])('%s', async (_, disturb) => {
    const crowd = await springy();
    const id = crowd.spawn(far);
    if (disturb.length > 0) run(0.1);
    disturb(crowd, id);
    for (const dt of [1 / 60, 1 / 100, 1 / 30])
      expect(maxDistance(hairOf(await pose(crowd, id, dt, { space: 'model' })), hanging)).toBeLessThan(1e-4);
  });

  test('on coming back from being culled', async () => {
    const { add, shoot } = await openStudio();
    const { skeleton } = hairy();
    const character = createCharacter({ skeleton, meshes: [createMesh({ skeleton, ...square() })] });
    const crowd = await add({ character, modifiers: [springBones({ chains: ['hair0'] })] });
    const id = crowd.spawn({});
    const swings = [];
    for (const x of [0, 0.1, 3, 6, 9, 6, 3]) {
      crowd.setTransform(id, { position: [x, 0, 0] });
      await shoot(FRONT, 1 / 60);
      swings.push(maxDistance(hairOf(await inModel(crowd, id)), hanging));
    }
    expect(swings[1]).toBeGreaterThan(0.05);
    expect(swings.at(-1)).toBeLessThan(1e-4);
  });

  test('on a frame of 5 s', async () => {
    const crowd = await springy();
    const id = crowd.spawn({});
    for (let frame = 0; frame < 90; frame++) {
      crowd.setTransform(id, { position: [frame / 60, 0, 0] });
      gpu.engine.update(1 / 60);
    }
    const walking = hairOf(await inModel(crowd, id));
    crowd.setTransform(id, { position: [89 / 60 + 5, 0, 0] });
    expect(maxDistance(hairOf(await pose(crowd, id, 5, { space: 'model' })), walking)).toBeLessThan(1e-3);
  });
});

test('it settles on the animated pose, or in VRM mode on the rest pose', async () => {
  const { skeleton } = hairy();
  const values = turn([0, 0, 1], 1).toArray();
  const tracks = [{ joint: 'hair1', path: 'rotation', times: [0], values }];
  const character = createCharacter({ skeleton, clips: [createClip({ name: 'curl', skeleton, tracks })] });
  for (const [mode, expected] of [
    ['animated', 0.36 * Math.sin(1)],
    ['vrm', 0],
  ]) {
    const crowd = await springy({ mode }, character);
    const id = crowd.spawn({});
    run(0.1);
    crowd.play(id, 'curl', { fade: 0 });
    run(1.5);
    expect((await read(crowd, id)).at('hair4').x).toBeCloseTo(expected, 3);
  }
});

test('branches swing, bones keep their lengths, limits hold, and a world collider is met', async () => {
  const character = chainOf(
    [
      [0, 1, 0],
      [0.3, 0, 0],
      [0.3, 0, 0],
      [0.3, 0, 0],
    ],
    [
      { name: 'twig', parent: 1, translation: [0, 0, 0.3] },
      { name: 'bud', parent: 4, translation: [0, 0, 0.3] },
    ],
  );
  const chains = [{ root: 'j1', gravity: 2, limit: [0.3, 3, 3], radius: 0.05, tail: false }];
  const colliders = [{ shape: 'plane', offset: [0, 101.4, 0] }];
  const crowd = await springy({ chains, colliders }, character);
  const [free, stopped, off] = [200, 100, 0].map((y) => crowd.spawn({ position: [0, y, 0], scale: 2 }));
  crowd.modifier('springBones').setInfluence(off, 0);
  run(2);
  const [hung, rest] = await inModel(crowd, [free, off]);
  expect(rest.at('j3').distanceTo(vector([0.9, 1, 0]))).toBeLessThan(1e-6);
  expect(hung.line('j1', 'j2').angleTo(vector([1, 0, 0]))).toBeCloseTo(0.3, 3);
  expect(hung.line('twig', 'bud').y).toBeLessThan(-0.2);
  expect(stretchBetween(hung, rest)).toBeLessThan(1e-5);
  expect(Math.abs((await read(crowd, stopped)).at('j3').y - 101.5)).toBeLessThan(0.02);
});

test('gusts move each character in its own way', async () => {
  const crowd = await springy({ wind: [1, 0, 0], gusts: 1, preset: 'cape' });
  const ids = [0, 1, 2].map(() => crowd.spawn({}));
  run(1);
  const [a, b, c] = (await read(crowd, ids)).map((posed) => posed.at('hair4').x);
  expect(Math.min(a, b, c)).toBeGreaterThan(0);
  expect(Math.max(a, b, c) - Math.min(a, b, c)).toBeGreaterThan(0.02);
});

test("a zero-length bone, a zero scale and a tail on a collider's centre give finite poses", async () => {
  const down = [0, -0.25, 0];
  const character = chainOf([
    [0, 1, 0],
    down,
    [0, 0, 0],
    down,
    { translation: down, scale: [0, 0, 0] },
    down,
  ]);
  const colliders = [{ shape: 'sphere', offset: [0, 0.75, 0], radius: 0.1 }];
  const crowd = await springy({ chains: ['j0'], colliders, limit: 3 }, character);
  const ids = [1, 1e-9].map((scale) => crowd.spawn({ scale }));
  for (const dt of [1 / 60, 0, 0.007, 3600])
    expect((await pose(crowd, ids, dt)).every(isFinitePose)).toBe(true);
  expect((await read(crowd, ids[0])).at('j1').distanceTo(vector([0, 0.75, 0]))).toBeGreaterThan(0.09);
});

test.each([
  [{ chains: [] }, /chains must be a list/],
  [{ chains: ['hiar0'] }, /no joint "hiar0".*hair0/],
  [{ chains: [{ root: 'hair2', tip: 'hair0' }] }, /not a chain/],
  [{ chains: ['hair0', 'hair2'] }, /"hair2" is in two chains/],
  [{ chains: [{ root: 'hair4', tail: false }] }, /only a tail/],
  [{ preset: '__proto__' }, /preset must be one of/],
  [{ damping: [0.5, 2] }, /damping must be .* 0 to 1/],
  [{ chains: [{ root: 'hair0', colliders: ['skul'] }], colliders: [{ ...SKULL, name: 'skull' }] }, /"skull"/],
  [{ colliders: [{ ...SKULL, normal: [0, 1, 0] }] }, /unknown option "normal"/],
])('it refuses %j', async (options, message) => {
  await expect(springy(options)).rejects.toThrow(message);
});
