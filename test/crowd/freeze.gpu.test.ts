import { createEngine, createMotionSource, defineModifier, springBones, twoBoneIk } from 'phalanx-gpu';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ENTRY_STRIDE } from '../../src/bake/rig/record-layout.js';
import { move, walker } from '../locomotion/walking.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { drawnRecords, lookAt, recordPosition, signpost, stick } from './fixtures.js';

// Six records of a signpost to a page.
const gpu = useEngine({ pageBytes: 3200 });
afterEach(() => vi.restoreAllMocks());

const DT = 1 / 20;
const NEAR = { views: [lookAt([0, 1, 8], [0, 1, 0])] };
const AWAY = { views: [lookAt([0, 1, 8], [0, 1, 20])] };
const FAR = { views: [lookAt([0, 1, 3000], [0, 1, 0])] };
/** In floats: where a record's morph weights and matrices start, and where a signpost's end. */
const [POSE_AT, RECORD_END] = [28, 92];

/** Turns the arm with the crowd's clock, so a pose shows when it was last computed. */
const clockHand = defineModifier({
  kind: 'clockHand',
  options: [],
  setup: (_, rig) => ({
    wgsl: `struct Settings { joint: Joint }
      fn modify() { setLocalRotation(settings.joint, quatFromAxisAngle(vec3f(0, 1, 0), cyclePhase(0.01) * 6)); }`,
    writes: [rig.joint('arm')],
    settings: { joint: rig.joint('arm') },
  }),
});

function run(seconds, options = NEAR, engine = gpu.engine) {
  for (let frame = 0; frame < Math.round(seconds / DT); frame++) engine.update(DT, options);
}

async function freeze(crowd, ids) {
  crowd.freeze(ids);
  await crowd.engine.sync();
}

async function driveFromGpu(crowd, id) {
  const velocity = gpu.device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
  });
  gpu.device.queue.writeBuffer(velocity, 0, Float32Array.of(0, 0, 1));
  (await createMotionSource(crowd, { velocity })).add(id);
}

/** Overwrites all of the pose in the first palette slot with sevens. */
function markFirstPose({ drawing, poser }) {
  const cell = new Float32Array(12).fill(7);
  for (let index = 0; index < poser.data.layout.poseLength / 3; index++)
    gpu.device.queue.writeBuffer(drawing.pages[0].palette, index * ENTRY_STRIDE * 16, cell);
}

const poseIn = (record) => [...record.subarray(POSE_AT, RECORD_END)];
const drawnPose = async (crowd, id) => poseIn((await drawnRecords(crowd)).get(crowd.slot(id)));

/** One signpost, frozen, whose record is kept. */
async function frozenPost(options = {}, engine = undefined) {
  const crowdOptions = { character: signpost(), modifiers: [clockHand()], ...options };
  const crowd = await (engine ? engine.createCrowd(crowdOptions) : gpu.crowd(crowdOptions));
  const id = crowd.spawn();
  await freeze(crowd, id);
  run(DT, NEAR, engine);
  return { crowd, id, pose: () => drawnPose(crowd, id) };
}

describe('a kept record', () => {
  test('is not written again, whether the character is moved, tinted, hidden or culled', async () => {
    const { crowd, id, pose } = await frozenPost();
    markFirstPose(crowd);
    const mark = await pose();
    expect([mark[0], ...mark.slice(4)]).toEqual(new Array(61).fill(7));
    crowd.setTransform(id, { position: [1, 0, 0] });
    crowd.setTint(id, [0, 0.5, 1]);
    crowd.setVisible(id, false);
    run(DT);
    expect((await crowd.readCounts()).posed).toBe(0);
    crowd.setVisible(id, true);
    crowd.setMotion(id, { velocity: [0, 1, 0] });
    run(1, AWAY);
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    // The palette grows, and every blend list is refreshed.
    crowd.spawnMany(40);
    gpu.engine.update(600, NEAR);
    const record = (await drawnRecords(crowd)).get(0);
    expect(await pose()).toEqual(mark);
    expect(maxDifference(recordPosition(record), [1, 1, 0])).toBeLessThan(1e-5);
    expect([...record.subarray(16, 19)]).toEqual([0, 0.5, 1]);
  });

  test.each([
    ['seek', (crowd, id) => crowd.seek(id, 0.5)],
    ['play', (crowd, id) => crowd.play(id, 'point')],
    ['setMorph', (crowd, id) => crowd.setMorph(id, 'tall', 0.5)],
    ['teleport', (crowd, id) => crowd.teleport(id, { position: [1, 0, 0] })],
    ['a modifier input', (crowd, id) => crowd.modifier('clockHand').setInfluence(id, 0.5)],
    ['restore', (crowd) => crowd.restore(crowd.snapshot())],
  ])('is posed once more after %s', async (_, command) => {
    const { crowd, id, pose } = await frozenPost();
    crowd.play(id, 'raise');
    run(DT);
    const before = await pose();
    command(crowd, id);
    run(DT);
    const after = await pose();
    run(1);
    expect(after).not.toEqual(before);
    expect(await pose()).toEqual(after);
  });

  test('is in full detail, however far away it was posed', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const ids = crowd.spawnMany(2);
    crowd.play(ids, 'point', { time: 0.9 });
    crowd.setActive(ids, false);
    await freeze(crowd, ids[0]);
    run(DT, FAR);
    const [frozen, coarse] = [await drawnPose(crowd, ids[0]), await drawnPose(crowd, ids[1])];
    run(DT, {});
    expect(maxDifference(frozen, coarse)).toBeGreaterThan(0.5);
    expect(await drawnPose(crowd, ids[1])).toEqual(frozen);
  });

  test('is what readbacks and picking see, in view or not', async () => {
    const { crowd, id } = await frozenPost();
    const read = async () => [await crowd.readJoints(id), await crowd.readVertices(id)];
    const before = await read();
    // By now the modifier would have turned the arm by over a radian.
    gpu.engine.update(20, AWAY);
    expect(await read()).toEqual(before);
    expect(await crowd.pick({ origin: [0.7, 5, 0], direction: [0, -1, 0] })).toMatchObject({ part: 'arm' });
    gpu.engine.update(0);
    expect(await read()).toEqual(before);
  });

  test('is made by the next pose if the one that should have made it was never submitted', async () => {
    const { crowd, id, pose } = await frozenPost({ modifiers: [] });
    const before = await pose();
    crowd.play(id, 'raise', { time: 0.5 });
    gpu.engine.update(DT, { ...NEAR, encoder: gpu.device.createCommandEncoder() });
    expect(await pose()).toEqual(before);
    expect(jointPosition(await crowd.readJoints(id), 2)[1]).toBeCloseTo(2 + Math.SQRT1_2, 3);
    run(DT);
    expect(await pose()).not.toEqual(before);
  });

  test('is made again on a new device', async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const engine = await createEngine({ device });
    onTestFinished(() => engine.destroy());
    const { pose } = await frozenPost({}, engine);
    const before = await pose();
    device.destroy();
    await vi.waitFor(() => expect(engine.isDeviceLost).toBe(true));
    await engine.recover(gpu.device);
    engine.update(0, NEAR);
    expect(await pose()).toEqual(before);
    await engine.sync();
    engine.update(0, NEAR);
    run(1, NEAR, engine);
    expect(await pose()).toEqual(before);
  });

  test("waits for a modifier's influence to finish its fade", async () => {
    const { crowd, id } = await frozenPost({ modifiers: [twoBoneIk({ name: 'reach', tip: 'hand' })] });
    const reach = crowd.modifier('reach');
    reach.setTarget(id, [1.5, 1, 1]);
    reach.setInfluence(id, 0);
    reach.setInfluence(id, 1, { fade: 2 });
    run(3);
    expect(maxDifference(jointPosition(await crowd.readJoints(id), 2), [1.5, 1, 1])).toBeLessThan(1e-3);
  });

  test('waits for springs to settle, and they go on from there after unfreeze', async () => {
    const modifiers = [
      springBones({
        chains: [{ root: 'post', tip: 'hand', gravity: 3, gravityDirection: [1, 0, 0], damping: 0.6 }],
      }),
    ];
    const { crowd, id, pose } = await frozenPost({ modifiers });
    const first = await pose();
    run(1.2);
    const settled = await pose();
    run(1, AWAY);
    run(DT);
    expect(maxDifference(settled, first)).toBeGreaterThan(0.5);
    expect(await pose()).toEqual(settled);
    crowd.unfreeze(id);
    gpu.engine.update(1 / 60, NEAR);
    expect(maxDifference(await pose(), settled)).toBeLessThan(0.1);
  });

  test.each([
    ['setMotion', (crowd, id) => crowd.setMotion(id, { velocity: [0, 0, 1] })],
    ['a motion source', driveFromGpu],
  ])('holds the stride of a locomotion node that %s moves', async (_, startMoving) => {
    const crowd = await gpu.crowd({ character: walker(), graph: move() });
    const id = crowd.spawn();
    await startMoving(crowd, id);
    run(1.3);
    const before = await crowd.readJoints(id, { space: 'model' });
    await freeze(crowd, id);
    run(0.2);
    expect(maxDifference(await crowd.readJoints(id, { space: 'model' }), before)).toBeLessThan(1e-5);
    markFirstPose(crowd);
    run(1);
    expect((await drawnPose(crowd, id))[0]).toBe(7);
  });
});

test('property: frozen characters are drawn and counted exactly as inactive ones are', async () => {
  const random = seededRandom(17);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [post, prop] = [signpost(), stick()];
  const scenes = [];
  for (const freezes of [true, false]) {
    const options = { animationLod: false };
    const posts = await gpu.crowd({ character: post, modifiers: [twoBoneIk({ tip: 'hand' })], ...options });
    const props = await gpu.crowd({ character: prop, ...options });
    const setStill = (crowd, id, isStill) =>
      freezes ? crowd[isStill ? 'freeze' : 'unfreeze'](id) : crowd.setActive(id, !isStill);
    for (const crowd of [posts, props]) {
      crowd.drawing.keepPreviousPose();
      crowd.drawing.setLevels([0.2, 0].map((minScreenSize, at) => ({ minScreenSize, triangles: 99 >> at })));
      setStill(crowd, crowd.spawn(), true);
    }
    scenes.push({ posts, props, setStill, ids: [] });
  }
  await gpu.engine.sync();

  // Each has a size on screen of its own, so that a budget leaves out the same ones in both scenes.
  let spawns = 0;
  const commands = [
    (x) => {
      const position = [x * 6 - 3, 0, -8 * 1.06 ** ++spawns];
      const clip = pick(['raise', 'point', 'grow']);
      return ({ posts, props, setStill, ids }) => {
        const [id, held] = [posts.spawn({ position }), props.spawn()];
        ids.push(id);
        posts.play(id, clip, { time: x });
        props.attach(held, posts, id, 'hand');
        setStill(posts, id, x < 0.7);
        setStill(props, held, x > 0.4);
      };
    },
    (x) => (scene, id) => scene.setStill(scene.posts, id, x < 0.5),
    (x) => (scene) => scene.ids.forEach((id, at) => at % 4 && scene.setStill(scene.posts, id, x < 0.6)),
    () => (scene, id) => scene.posts.despawn(scene.ids.splice(scene.ids.indexOf(id), 1)),
    (x) => (scene, id) => scene.posts.seek(id, x),
    (x) => (scene, id) => scene.posts.play(id, 'raise', { fade: x }),
    (x) => (scene, id) => scene.posts.setMorph(id, 'tall', x, 0.5),
    (x) => (scene, id) => scene.posts.setTint(id, [x, 1, 1]),
    (x) => (scene, id) => scene.posts.setVisible(id, x < 0.8),
    (x) => (scene, id) => scene.posts[x < 0.5 ? 'teleport' : 'setTransform'](id, { yaw: x }),
    (x) => (scene, id) => scene.posts.modifier('twoBoneIk').setTarget(id, [x, 1, 1], { space: 'model' }),
    (x) => (scene) =>
      scene.posts.setLimits({ maxVisible: x < 0.4 ? 7 : 99, triangleBudget: x > 0.7 ? 900 : 1e6 }),
  ];
  const observe = async (crowd, end) => {
    const lists = [];
    for (const palette of ['palette', 'previousPalette'])
      for (let list = 0; list < crowd.drawing.viewCount * 2; list++) {
        const records = await drawnRecords(crowd, list >> 1, list & 1, palette);
        lists.push(new Map([...records].map(([slot, record]) => [slot, record.slice(0, end)])));
      }
    return { lists, counts: await crowd.readCounts(), joints: await crowd.readJoints(crowd.ids()) };
  };

  let [drawn, dropped] = [0, 0];
  for (let frame = 0; frame < 45; frame++) {
    for (let i = 0; i < 3; i++) {
      const { length } = scenes[0].ids;
      const command = (length < 14 ? commands[0] : pick(commands))(random());
      const at = Math.floor(random() * length);
      for (const scene of scenes) command(scene, scene.ids[at]);
    }
    const camera = lookAt([0, 1, 4], [random() * 2 - 1, 1, 0], 20 + 40 * random());
    const sun = { ...lookAt([0, 30, -10], [0, 0, -11]), shadow: true };
    gpu.engine.update(DT, { views: pick([[camera], [camera], [camera, sun], []]) });
    for (const [name, end] of Object.entries({ posts: RECORD_END, props: POSE_AT + 24 })) {
      const [actual, expected] = await Promise.all(scenes.map((scene) => observe(scene[name], end)));
      expect(actual, `${name} in frame ${frame}`).toEqual(expected);
      drawn += expected.counts.drawn;
      dropped += expected.counts.dropped;
    }
  }
  expect([drawn > 500, dropped > 20]).toEqual([true, true]);
});

describe('the palette', () => {
  const maxInstances = ({ drawing }) => drawing.pages.map((page) => page.maxInstances);
  const capacity = ({ poser }) => poser.gpu.target.pages.reduce((sum, page) => sum + page.capacity, 0);

  test('without views, `maxInstances` is still the length of each list', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const ids = crowd.spawnMany(20);
    await freeze(crowd, ids.slice(0, 12));
    gpu.engine.update(0);
    crowd.unfreeze([ids[1], ids[7], ids[8]]);
    gpu.engine.update(0);
    expect([maxInstances(crowd), (await drawnRecords(crowd)).size]).toEqual([[5, 4, 6, 5], 20]);
    crowd.setLimits({ maxVisible: 8 });
    gpu.engine.update(0);
    expect([maxInstances(crowd), (await drawnRecords(crowd)).size]).toEqual([[6, 2, 0, 0], 8]);
  });

  test('is no larger for frozen characters, and at most twice `maxVisible` where that leaves some out', async () => {
    for (const [maxVisible, records] of [
      [200, 120],
      [12, 24],
    ]) {
      const crowd = await gpu.crowd({ character: signpost(), maxVisible });
      await freeze(crowd, crowd.spawnMany(120).slice(20));
      run(DT);
      expect(capacity(crowd)).toBe(records);
      expect((await crowd.readCounts()).posed).toBe(Math.min(maxVisible, 120));
    }
  });

  test('once nobody is frozen, a frame is the work that it was before', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const ids = crowd.spawnMany(5);
    const pipelines = () => {
      const spy = vi.spyOn(GPUComputePassEncoder.prototype, 'setPipeline');
      run(DT);
      const { calls } = spy.mock;
      spy.mockRestore();
      return calls.flat();
    };
    const before = pipelines();
    await freeze(crowd, ids);
    // The other slots are compacted round the pinned ones, and the kept records are found.
    expect(pipelines()).toHaveLength(before.length + 2);
    crowd.unfreeze(ids);
    expect(pipelines().map((pipeline) => before.indexOf(pipeline))).toEqual([...before.keys()]);
  });
});
