// Who shares a pose, and what a character keeps of its own while it does.
import { boneOverride, createEngine, createHeightfield, proportions, standOnGround } from 'phalanx-gpu';
import { describe, expect, test, vi } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { puppet, square, useStudio } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { villager } from '../wardrobe/fixtures.js';
import * as far from './fixtures.js';

const { COUNT, ONLY_POSES, distance, errorInPixels, every, isShared, readDrawn, runner, viewAtSize } = far;
const gpu = useEngine();
const openStudio = useStudio(gpu);
const character = runner();

async function runners(options = {}, create = gpu.crowd, count = COUNT) {
  const crowd = await create({ character, animationLod: ONLY_POSES, ...options });
  await crowd.drawing.prepare();
  const ids = far.spawnScattered(crowd, seededRandom(2), count);
  crowd.play(ids, 'run', { randomStart: true });
  const update = (dt = 0, size = undefined) => crowd.engine.update(dt, { views: viewAtSize(crowd, size) });
  /** Poses, and returns the indexes of the characters that are drawn with a pose of their own. */
  const unshared = async (dt = 0, size = undefined) => {
    update(dt, size);
    return (await readDrawn(crowd, ids)).flatMap((drawn, index) => (isShared(crowd, drawn) ? [] : [index]));
  };
  return { crowd, ids, update, unshared };
}

test('poses are shared below the threshold, which by default follows those for blends and modifiers', async () => {
  const { crowd, unshared } = await runners({ animationLod: true });
  expect(await unshared()).toEqual([]);
  expect(await unshared(0, 0.021)).toHaveLength(COUNT);
  for (const animationLod of [false, { poses: 0 }, { blends: 0 }, { modifiers: 0.01 }]) {
    crowd.setLimits({ animationLod });
    expect(await unshared()).toHaveLength(COUNT);
  }
  crowd.setLimits({ animationLod: { poses: 0.05 } });
  expect(await unshared(0, 0.04)).toEqual([]);
  expect(() => crowd.setLimits({ animationLod: { poses: -1 } })).toThrow(
    /setLimits: animationLod.poses .*-1/,
  );
});

test('`setLimits` turns sharing on in a crowd that was made without it', async () => {
  const { crowd, unshared } = await runners({ animationLod: false });
  crowd.setLimits({ animationLod: true });
  await gpu.engine.sync();
  expect(await unshared()).toEqual([]);
});

test('a small crowd, and a pose without views, have no far page', async () => {
  const small = await runners({}, gpu.crowd, 100);
  const { crowd, ids, update } = await runners();
  update();
  expect([small.crowd, crowd].map(({ drawing }) => drawing.pages.length)).toEqual([1, 2]);
  gpu.engine.update(0);
  expect(crowd.drawing.pages.map(({ maxInstances }) => maxInstances)).toEqual([ids.length]);
});

test('a far character keeps its tint, user data and hidden parts, and its readbacks are exact', async () => {
  const { crowd, ids, update } = await runners();
  update(0.1);
  crowd.setTint(ids[7], [0.5, 0.25, 0, 1]);
  crowd.setUserData(ids[8], [1, 2, 3, 4e9]);
  crowd.setPartVisible(ids[9], 'Foot', false);
  update(0.013);
  const drawn = await readDrawn(crowd, ids.slice(7, 10));
  expect(drawn.map(({ tint }) => tint.join())).toEqual(['0.5,0.25,0,1', '1,1,1,1', '1,1,1,1']);
  expect(drawn.map(({ userData }) => userData.join())).toEqual(['0,0,0,0', '1,2,3,4000000000', '0,0,0,0']);
  expect(drawn.map(({ hidden }) => hidden.indexOf(true))).toEqual([-1, -1, 1]);
  expect(await errorInPixels(crowd, every(ids, 50))).toBeLessThan(far.CLIP_BOUND);
  const hand = await crowd.readJoints(ids[7], { joints: ['Hand'] });
  expect(distance([...hand.slice(12, 15)], crowd.jointMatrix(ids[7], 'Hand').slice(12, 15))).toBeLessThan(
    1e-3,
  );
});

test('a crowd that was not prepared is drawn whole at once, and shares when its code has arrived', async () => {
  const crowd = await gpu.crowd({ character });
  const ids = crowd.spawnMany(COUNT);
  for (const sharing of [0, COUNT]) {
    gpu.engine.update(0, { views: viewAtSize(crowd) });
    const drawn = await readDrawn(crowd, ids);
    expect([drawn.filter(Boolean).length, drawn.filter((each) => isShared(crowd, each)).length]).toEqual([
      COUNT,
      sharing,
    ]);
    await gpu.engine.sync();
  }
});

test('a far character keeps its outfit', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  await crowd.drawing.prepare();
  const ids = crowd.spawnMany(COUNT);
  crowd.outfit().randomize(ids);
  const outfitsAt = async (size) => {
    gpu.engine.update(0, { views: viewAtSize(crowd, size) });
    const drawn = await readDrawn(crowd, ids);
    expect(isShared(crowd, drawn[0])).toBe(size < 0.02);
    return drawn.map(({ color, variant, hidden }) => [color, variant, hidden].join());
  };
  const near = await outfitsAt(0.1);
  expect(new Set(near).size).toBeGreaterThan(10);
  expect(await outfitsAt(0.01)).toEqual(near);
});

test('characters that share poses have the same pixels in the built-in renderer', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square({ half: 0.4 })), animationLod: false });
  const ids = crowd.spawnMany(2, { position: [-2, 1, 0, -2, -1, 0] });
  crowd.play(ids, 'slide');
  crowd.seek(ids, [1, 2.5]);
  crowd.setTint(ids, [1, 0, 0, 0, 1, 0]);
  const [before, after] = await far.shootBeforeAndAfterSharing(crowd, () => shoot());
  expect([after.at(-1, 1), after.at(0.5, -1)]).toEqual([
    [255, 0, 0, 255],
    [0, 255, 0, 255],
  ]);
  expect(after.data).toEqual(before.data);
});

test('a frozen character, and one with a morph or a curve that the game has set, has a pose of its own', async () => {
  const { crowd, ids, unshared } = await runners();
  crowd.freeze(ids[1]);
  expect(await unshared()).toEqual([1]);
  crowd.freeze(ids[2]);
  crowd.setMorph(ids[3], 'tall', 0);
  crowd.setCurve(ids[4], 'glow', 0.123);
  await gpu.engine.sync();
  expect(await unshared(0.1)).toEqual([1, 2, 3, 4]);
  expect((await readDrawn(crowd, [ids[4]]))[0].curve).toBeCloseTo(0.123, 6);
  crowd.unfreeze(ids[1]);
  crowd.clearMorph(ids[3], 'tall');
  crowd.despawn(ids[2]);
  ids[2] = crowd.spawn();
  expect(await unshared()).toEqual([4]);
});

test('an active modifier whose `lod` is false keeps a character from sharing, until it has faded out', async () => {
  const modifiers = [
    proportions({ name: 'build', groups: { arm: ['Arm'] }, active: false }),
    boneOverride({ joint: 'Elbow' }),
  ];
  const { crowd, ids, unshared } = await runners({ modifiers });
  const build = crowd.modifier('build');
  expect(await unshared()).toEqual([]);
  // The modifiers' joints are in the shared poses too.
  expect(await errorInPixels(crowd, every(ids, 50))).toBeLessThan(far.CLIP_BOUND);
  build.setActive([ids[5], ids[6]], true);
  expect(await unshared()).toEqual([5, 6]);
  build.setInfluence(ids[5], 0, { fade: 1 });
  expect(await unshared(0.9)).toEqual([5, 6]);
  expect(await unshared(0.2)).toEqual([6]);
});

test('far characters stand on the ground', async () => {
  const ground = createHeightfield({ heights: [2, 2, 2, 2], columns: 2, cellSize: 20, origin: [-10, -10] });
  const { crowd, ids, unshared } = await runners({ modifiers: [standOnGround({ ground })] });
  expect(await unshared()).toEqual([]);
  const [{ points }] = await readDrawn(crowd, [ids[0]]);
  const foot = await crowd.readJoints(ids[0], { joints: ['Foot'] });
  expect(foot[13]).toBeGreaterThan(1.8);
  expect(far.inPixels(crowd, distance(points[1], foot.slice(12, 15)))).toBeLessThan(far.CLIP_BOUND);
});

describe.each([
  ['one page', {}],
  ['many pages', { pageBytes: 2 ** 16 }],
])('in %s', (_, options) => {
  const paged = useEngine(options);

  test.each([20, COUNT])('%d props stay in the hands that are drawn', async (count) => {
    const { crowd, ids, update } = await runners({}, paged.crowd);
    const prop = stick();
    const meshes = [far.probe(prop.skeleton, 'grip')];
    const props = await paged.crowd({ character: { ...prop, meshes } });
    await props.drawing.prepare();
    const [held, holders] = [props.spawnMany(count), ids.slice(-count)];
    props.attach(held, crowd, holders, 'Hand');
    for (const size of [0.017, 0.03, 0.01]) {
      update(0.1, size);
      const [hands, grips] = [await readDrawn(crowd, holders), await readDrawn(props, held)];
      expect(Math.max(...hands.map(({ points }, i) => distance(points[0], grips[i].points[0])))).toBeLessThan(
        1e-4,
      );
      expect(isShared(crowd, hands[0])).toBe(size < 0.02);
      expect(isShared(props, grips[0])).toBe(count === COUNT);
    }
  });

  test('two characters that cross the threshold, one each way, keep their last poses', async () => {
    const { crowd, ids, update } = await runners({}, paged.crowd);
    const pair = ids.slice(0, 2);
    // The others share one pose, which leaves room even in a small page.
    crowd.seek(ids, 0.5);
    crowd.setTransform(pair, { scale: [2, 1] });
    update();
    const last = await readDrawn(crowd, pair);
    crowd.drawing.keepPreviousPose();
    crowd.setTransform(pair, { scale: [1, 2] });
    update(0.1);
    const drawn = await readDrawn(crowd, pair);
    expect([...last, ...drawn].map((each) => isShared(crowd, each))).toEqual([false, true, true, false]);
    expect(drawn.map(({ previousPoints }) => previousPoints)).toEqual(last.map(({ points }) => points));

    crowd.teleport(ids[2], { position: [1, 0, 0] });
    update(0.1);
    const [teleported] = await readDrawn(crowd, [ids[2]]);
    expect(teleported.previousPoints).toEqual(teleported.points);
  });
});

describe.each([
  ['one page', {}],
  ['many pages', { pageBytes: 2 ** 17 }],
])('in %s', (_, options) => {
  const paged = useEngine(options);

  test('the previous palette has what was drawn, also across the threshold', async () => {
    const { crowd, ids, update } = await runners({}, paged.crowd);
    crowd.drawing.keepPreviousPose();
    crowd.setMotion(ids, { velocity: [3, 0, 0], turnRate: Infinity });
    let last;
    const step = async (size) => {
      update(1 / 60, size);
      const drawn = await readDrawn(crowd, ids);
      const errors = drawn.map(({ previousPoints }, i) =>
        distance(previousPoints[0], (last ?? drawn)[i].points[0]),
      );
      last = drawn;
      return errors;
    };
    const worst = async (size) => Math.max(...(await step(size)));
    expect(await worst(0.017)).toBe(0);
    expect(await worst(0.017)).toBe(0);
    expect(await worst(0.03)).toBe(0);
    // Small pages have no room for the last poses of so many at once. They keep their travel, which is 5 cm.
    const crossing = await step(0.017);
    expect(Math.max(...crossing)).toBeLessThanOrEqual(options.pageBytes ? 0.1 : 0);
    const travels = last.map(({ points, previousPoints }) => points[0][0] - previousPoints[0][0]);
    expect(travels.reduce((sum, each) => sum + each) / COUNT).toBeCloseTo(0.05, 2);
    // Longer headers move characters to other pages, where they start afresh.
    crowd.setTint(ids[0], [1, 0, 0, 1]);
    expect(await worst(0.017)).toBeLessThanOrEqual(options.pageBytes ? 0.2 : 0);
    crowd.teleport(ids[3], { position: [5, 0, 0] });
    await step(0.017);
    expect(last[3].previousPoints).toEqual(last[3].points);
  });
});

test("sharing survives an emptied crowd, the user's encoder and a lost device", async () => {
  const newDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();
  const onDeviceLost = vi.fn();
  const engine = await createEngine({ device: await newDevice(), onDeviceLost });
  const { crowd, ids, update } = await runners({}, (options) => engine.createCrowd(options));
  update();
  const fullBytes = engine.stats.memory.total;
  crowd.despawn(ids);
  update();
  update();
  expect(engine.stats.memory.total).toBeLessThan(fullBytes / 2);

  const again = far.spawnScattered(crowd, seededRandom(3));
  crowd.play(again, 'walk', { randomStart: true });
  crowd.freeze(again[1]);
  for (const isSubmitted of [false, true]) {
    const encoder = engine.device.createCommandEncoder();
    engine.update(0.1, { views: viewAtSize(crowd), encoder });
    if (isSubmitted) engine.device.queue.submit([encoder.finish()]);
  }
  expect(await errorInPixels(crowd, every(again, 50))).toBeLessThan(far.CLIP_BOUND);

  engine.device.destroy();
  await vi.waitFor(() => expect(onDeviceLost).toHaveBeenCalledOnce());
  await engine.recover(await newDevice());
  update(0.1);
  expect(await errorInPixels(crowd, every(again, 50))).toBeLessThan(far.CLIP_BOUND);
  expect(isShared(crowd, (await readDrawn(crowd, [again[1]]))[0])).toBe(false);
  engine.destroy();
  engine.device.destroy();
});
