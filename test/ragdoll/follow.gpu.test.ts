// A ragdoll stays as it lies whatever the camera does, and picking, props and the previous pose follow it.
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { drawnRecords, drawnSlots, lookAt, recordPosition, stick } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { farthestApart, jointPositions, ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';

// Both characters and palette records then fill several pages.
const gpu = useEngine({ pageBytes: 8192 });

const NEAR = { views: [lookAt([0, 3, 9], [0, 0, 0])] };
const AWAY = { views: [lookAt([0, 3, 30], [0, 3, 60])] };
const FAR = { views: [lookAt([0, 300, 2000], [0, 0, 0])] };
const MATRICES_AT = 28;

/** The character's transform and its skinning matrices, as a renderer would read them. */
async function drawnPose(crowd, id, palette) {
  const record = (await drawnRecords(crowd, 0, 0, palette)).get(crowd.slot(id));
  const end = MATRICES_AT + crowd.poser.data.layout.entries.length * 12;
  return record && [...record.subarray(0, 15), ...record.subarray(MATRICES_AT, end)];
}

const greatestDifference = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

async function fallen(crowd, transform) {
  const id = crowd.spawn(transform);
  crowd.play(id, 'walk');
  gpu.engine.update(0.3);
  crowd.ragdoll().start(id, { velocity: [1, 2, -1] });
  return id;
}

describe('a corpse', () => {
  test('is drawn the same after it was culled, and from far away', async () => {
    const crowd = await ragdollCrowd(gpu);
    const id = await fallen(crowd);
    const standing = await drawnPose(crowd, id);
    await runUntilAsleep(crowd, id);
    gpu.engine.update(STEP, NEAR);
    const [lying, joints] = [await drawnPose(crowd, id), await crowd.readJoints(id)];
    expect(greatestDifference(lying, standing)).toBeGreaterThan(0.5);
    for (const view of [AWAY, NEAR, FAR, AWAY, FAR, NEAR]) {
      gpu.engine.update(10, view);
      const drawn = await drawnPose(crowd, id);
      if (view === AWAY) expect(drawn).toBeUndefined();
      else expect(greatestDifference(lying, drawn)).toBeLessThan(1e-5);
      expect(await crowd.readJoints(id)).toEqual(joints);
    }
  });

  test('that fell out of view or far away lies like one that was watched', async () => {
    const poses = [];
    for (const view of [NEAR, AWAY, FAR]) {
      const crowd = await ragdollCrowd(gpu);
      gpu.engine.pose(view);
      const id = crowd.spawn();
      crowd.play(id, 'walk', { time: 0.3 });
      crowd.ragdoll().start(id, { velocity: [1, 2, -1] });
      for (let frame = 0; frame < 8; frame++) gpu.engine.update(0.125, view);
      gpu.engine.pose(view === AWAY ? NEAR : view);
      poses.push(await drawnPose(crowd, id));
      crowd.destroy();
    }
    for (const pose of poses.slice(1)) expect(greatestDifference(poses[0], pose)).toBeLessThan(1e-4);
  });

  test('comes back into view as it was after maxVisible has left it out', async () => {
    const crowd = await ragdollCrowd(gpu, {}, { maxVisible: 2 });
    const id = await fallen(crowd);
    await runUntilAsleep(crowd, id);
    gpu.engine.update(STEP, NEAR);
    const lying = await drawnPose(crowd, id);
    const nearer = crowd.spawnMany(2, { position: [0, 1, 6] });
    for (let frame = 0; frame < 2; frame++) gpu.engine.update(STEP, NEAR);
    expect(await drawnSlots(crowd)).toEqual([1, 2]);
    crowd.despawn(nearer[0]);
    gpu.engine.update(STEP, NEAR);
    expect(await drawnPose(crowd, id)).toEqual(lying);
  });
});

test('ragdolls on any page of a crowd are drawn as one that is alone, flying and lying', async () => {
  const [crowd, alone] = [await ragdollCrowd(gpu, {}, { maxVisible: 20 }), await ragdollCrowd(gpu)];
  const [ids, id] = [crowd.spawnMany(300), alone.spawn()];
  const chosen = [ids[0], ids[140], ids[299]];
  crowd.setVisible(ids.filter((each, i) => i % 20 > 0 && !chosen.includes(each)), false); // prettier-ignore
  gpu.engine.update(0);
  const standing = await drawnPose(crowd, ids[20]);
  expect([crowd.poser.gpu.store.pages.length, crowd.drawing.pages.length].map((count) => count > 1)).toEqual([true, true]); // prettier-ignore
  crowd.ragdoll().start(chosen, { velocity: [2, 2, 0] });
  alone.ragdoll().start(id, { velocity: [2, 2, 0] });
  for (const wait of [() => run(gpu.engine, 0.5), () => runUntilAsleep(crowd, chosen)]) {
    await wait();
    const expected = await drawnPose(alone, id);
    for (const each of chosen) expect(greatestDifference(expected, await drawnPose(crowd, each))).toBe(0);
    expect(await drawnPose(crowd, ids[20])).toEqual(standing);
  }
});

test("a pose in the user's encoder is the same as the engine's own", async () => {
  const crowd = await ragdollCrowd(gpu);
  const id = await fallen(crowd);
  for (const wait of [() => run(gpu.engine, 0.25), () => runUntilAsleep(crowd, id)]) {
    await wait();
    const encoder = gpu.device.createCommandEncoder();
    gpu.engine.update(STEP, { ...NEAR, encoder });
    gpu.device.queue.submit([encoder.finish()]);
    const drawn = await drawnPose(crowd, id);
    gpu.engine.pose(NEAR);
    expect(await drawnPose(crowd, id)).toEqual(drawn);
  }
});

test("the previous pose is the last frame's, from the start of a fall until after it sleeps", async () => {
  const crowd = await ragdollCrowd(gpu);
  crowd.drawing.keepPreviousPose();
  const id = await fallen(crowd);
  let last = await drawnPose(crowd, id);
  for (let frame = 0, asleep = 0; asleep < 4; frame++) {
    expect(frame).toBeLessThan(60);
    gpu.engine.update(0.125);
    expect(greatestDifference(last, await drawnPose(crowd, id, 'previousPalette'))).toBe(0);
    last = await drawnPose(crowd, id);
    asleep += Number(crowd.ragdoll().isAsleep(id));
  }
});

test('a prop stays in the hand, is drawn with the body, and both can be picked, flying and lying', async () => {
  const [crowd, props] = [await ragdollCrowd(gpu), await gpu.crowd({ character: stick() })];
  const [id, prop] = [crowd.spawn(), props.spawn()];
  props.attach(prop, crowd, id, 'humanoid:RightHand');
  gpu.engine.update(0);
  crowd.ragdoll().start(id, { velocity: [9, 6, 0], impulse: [0, 0, 40], joint: 'humanoid:Head' });
  const fromAbove = ({ x, y, z }) => ({ origin: [x, y + 5, z], direction: [0, -1, 0] });
  for (const wait of [() => run(gpu.engine, 1), () => runUntilAsleep(crowd, id)]) {
    await wait();
    // Before any readback, while the CPU's position is far behind.
    const passing = crowd.ragdoll().isAsleep(id) ? undefined : crowd.pick(fromAbove(new Vector3(9, 2, 0.57)));
    if (passing) expect(await passing).toMatchObject({ id });
    const [hand, chest] = await jointPositions(crowd, id, ['humanoid:RightHand', 'humanoid:Chest']);
    expect(hand.x).toBeGreaterThan(7);
    expect(farthestApart([hand], (await jointPositions(props, prop)).slice(0, 1))).toBeLessThan(1e-4);
    gpu.engine.pose({ views: [lookAt([hand.x, 4, 6], hand.toArray(), 30)] });
    const drawn = recordPosition((await drawnRecords(props)).get(0));
    expect(hand.distanceTo(new Vector3(...drawn))).toBeLessThan(1e-4);
    expect(await crowd.pick(fromAbove(chest))).toMatchObject({ id });
    expect(await props.pick(fromAbove(hand))).toMatchObject({ id: prop });
    expect(await crowd.pick(fromAbove(new Vector3()))).toBeUndefined();
  }
});
