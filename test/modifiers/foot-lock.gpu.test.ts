import { footPlacement, standOnGround } from 'phalanx-gpu';
import { Matrix4 } from 'three';
import { describe, expect, test } from 'vitest';
import { move, quantile, walker } from '../locomotion/walking.js';
import { disguise } from '../root-motion/walker.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import {
  groundSpeed,
  joltOf,
  offsetOf,
  overFrames,
  slideOf,
  spawnTwins,
  speedsNearGround,
  startTurnStop,
  straighteningOf,
  traceLegs,
} from './foot-trace.js';
import { chainOf, isFinitePose, pose, read, worst } from './posing.js';
import { fieldOf } from './terrain.js';

const gpu = useEngine();
const PERSON = walker();

async function twins({ transform, ground, ...options } = {}) {
  const modifiers = [...(ground ? [standOnGround({ ground })] : []), footPlacement({ lock: true, ground })];
  const crowd = await gpu.crowd({ character: PERSON, graph: move(), modifiers, ...options });
  return { crowd, ids: spawnTwins(crowd, transform) };
}

/** Two that play the idle, whatever is done to them. */
async function standing(options) {
  const { crowd, ids } = await twins({ graph: undefined, ...options });
  crowd.play(ids, 'idle', { fade: 0 });
  gpu.engine.update(1 / 60);
  return { crowd, ids };
}

/** The farthest that any joint is from the twin's. */
function gapOf([twin, placed]) {
  return worst(twin.skeleton.names.map((_, joint) => twin.at(joint).distanceTo(placed.at(joint))));
}

describe('through a start, a turn and a stop, planted feet slide under 2 cm/s, and 10 at the 90th percentile', () => {
  const disguised = (options) => walker((clip) => disguise(clip, options));
  test.each([
    ['at a walk', {}],
    ['at a stroll', { speed: 0.5 }],
    ['at a run', { speed: 2.5 }],
    ['at 20 frames a second', { steps: [1 / 20] }],
    ['at 144 frames a second', { steps: [1 / 144] }],
    ['in uneven frames', { steps: [0.004, 0.033, 0.016, 0.05, 0.011] }],
    ['at scale 5', { size: 5, transform: { scale: 5 } }],
    ['10 km from the origin', { transform: { position: [1e4, 0, 0] }, steps: [1 / 20] }],
    ['on hills', { ground: fieldOf((x, z) => 0.3 * Math.sin(x) * Math.cos(z), { cellSize: 0.1 }) }],
    [
      'in a model that is in centimetres, Z-up and turned',
      { size: 100, unit: 100, character: disguised({ scale: 100, unit: 39.37, isZUp: true, yaw: 2 }) },
    ],
  ])('%s', async (_, { speed = 1.3, size = 1, unit = 1, steps, ...options }) => {
    const { crowd, ids } = await twins(options);
    const trace = await traceLegs(crowd, ids, { ...startTurnStop(crowd, ids, speed * size), steps });
    const [unlocked, locked] = ['animated', 'placed'].map((which) => slideOf(trace, which, 0.01 * unit));
    expect(unlocked[1]).toBeGreaterThan(0.2 * size);
    expect(locked[0]).toBeLessThan(0.02 * size);
    expect(locked[1]).toBeLessThan(0.1 * size);
    expect(straighteningOf(trace)).toBeLessThan(1e-3);
  });
});

test('a release does not pop: its jolt shrinks with the frame, as that of a jump would not', async () => {
  for (const [rate, limit] of [
    [60, 0.04],
    [240, 0.01],
  ]) {
    const { crowd, ids } = await twins();
    const trace = await traceLegs(crowd, ids, { ...startTurnStop(crowd, ids, 1.3), steps: [1 / rate] });
    for (const part of ['hip', 'knee', 'ankle']) expect(joltOf(trace, 'placed', part)).toBeLessThan(limit);
  }
});

test('feet that the clips sink into the floor stand on it, and leave it to move', async () => {
  const floor = 0.04;
  const { crowd, ids } = await twins({ modifiers: [footPlacement({ lock: true, floor })] });
  for (let frame = 0; frame < 6; frame++) gpu.engine.update(1 / 60);
  const trace = await traceLegs(crowd, ids, startTurnStop(crowd, ids, 0.5));
  for (const samples of trace) expect(samples[0].placed.contact.y).toBeCloseTo(floor, 3);
  expect(worst(overFrames(trace, ({ placed }) => floor - placed.contact.y))).toBeLessThan(0.005);
  expect(quantile(speedsNearGround(trace, 0.02), 0.9)).toBeLessThan(0.1);
});

test('an idle is left as it is', async () => {
  const { crowd, ids } = await standing();
  expect(worst((await traceLegs(crowd, ids, { seconds: 1 })).flat().map(offsetOf))).toBeLessThan(1e-3);
});

test.each([
  ['turned', { yaw: 3, turnRate: 1.5 }],
  ['pushed', { velocity: [0.3, 0, 0], yaw: 0 }],
])('a standing character that is %s takes steps, one foot at a time, and settles', async (_, motion) => {
  const { crowd, ids } = await standing();
  crowd.setMotion(ids, motion);
  const each = (time) => time > 2 && crowd.setMotion(ids, { velocity: [0, 0, 0] });
  const trace = await traceLegs(crowd, ids, { seconds: 3.5, each });
  const [left, right] = trace.map((samples) => overFrames([samples], groundSpeed));
  expect(worst(left.map((speed, frame) => Math.min(speed, right[frame])))).toBeLessThan(0.02);
  for (const samples of trace) {
    expect(worst(samples.map(({ placed }) => placed.contact.y))).toBeGreaterThan(0.04);
    expect(samples.at(-1).placed.contact.y).toBeCloseTo(0, 3);
    expect(offsetOf(samples.at(-1))).toBeLessThan(0.14);
  }
  expect(worst([left.at(-1), right.at(-1)])).toBeLessThan(1e-3);
});

test('in a turn too fast for steps, the feet slide, and the legs do not cross', async () => {
  const { crowd, ids } = await standing();
  crowd.setMotion(ids, { yaw: 3, turnRate: 2 * Math.PI });
  const [left, right] = await traceLegs(crowd, ids, { seconds: 1 });
  const across = (frame, part) => left[frame].placed[part].clone().sub(right[frame].placed[part]);
  for (const frame of left.keys())
    expect(across(frame, 'ankle').dot(across(frame, 'hip'))).toBeGreaterThan(0);
});

describe('held feet are let go', () => {
  /** The character has been moved by 10 cm, and its feet have stayed. */
  async function strained() {
    const { crowd, ids } = await standing();
    crowd.setTransform(ids, { position: [0.1, 0, 0] });
    expect(gapOf(await pose(crowd, ids, 1 / 60))).toBeCloseTo(0.1, 3);
    return { crowd, ids };
  }
  const lookingAway = { viewProjection: new Matrix4().makeTranslation(50, 0, 0).elements };

  test.each([
    ['by a teleport, however short', (crowd, ids) => crowd.teleport(ids, { position: [0.15, 0, 0] })],
    ['by a move of a metre in one frame', (crowd, ids) => crowd.setTransform(ids, { position: [1, 0, 0] })],
    ['by a move of a kilometre', (crowd, ids) => crowd.setTransform(ids, { position: [0, 0, 1000] })],
    ['by a half turn in one frame', (crowd, ids) => crowd.setTransform(ids, { yaw: Math.PI })],
    ['by a restore', (crowd) => crowd.restore(crowd.snapshot())],
    ['after being culled', () => gpu.engine.pose({ views: [lookingAway] })],
    [
      'after the modifier was off',
      (crowd, ids) => {
        crowd.modifier('footPlacement').setActive(ids[1], false);
        gpu.engine.update(1 / 60);
        crowd.modifier('footPlacement').setActive(ids[1], true);
      },
    ],
  ])('%s', async (_, act) => {
    const { crowd, ids } = await strained();
    act(crowd, ids);
    expect(gapOf(await pose(crowd, ids, 1 / 60))).toBeLessThan(1e-3);
  });

  test.each([undefined, fieldOf(() => 0)])(
    'when the game throws the character into the air',
    async (ground) => {
      const { crowd, ids } = await standing({ modifiers: [footPlacement({ lock: true, ground })] });
      crowd.setMotion(ids, { velocity: [0.5, 4, 0], yaw: 0 });
      for (const samples of await traceLegs(crowd, ids, { seconds: 1 }))
        expect(offsetOf(samples.at(-1))).toBeLessThan(0.01);
    },
  );

  test('on a character that rides another', async () => {
    const carriers = await gpu.crowd({ character: chainOf([[0, 0, 0]]) });
    const carrier = carriers.spawn();
    const { crowd, ids } = await standing();
    crowd.attach(ids, carriers, [carrier, carrier], 'j0');
    carriers.setMotion(carrier, { velocity: [0.4, 0, 0] });
    expect(worst((await traceLegs(crowd, ids, { seconds: 0.5 })).flat().map(offsetOf))).toBeLessThan(1e-3);
  });
});

test('repeated poses, and reads between them, change nothing', async () => {
  const seeingAll = {
    viewProjection: new Matrix4().makeScale(0.3, 0.3, 0.1).setPosition(0, 0, 0.5).elements,
  };
  const results = [];
  for (const repeats of [0, 2]) {
    const { crowd, ids } = await twins({ ground: fieldOf((_, z) => (z > 1 ? 0.15 : 0), { cellSize: 0.03 }) });
    const reads = [];
    for (let frame = 0; frame < 60; frame++) {
      crowd.setMotion(ids, { velocity: [Math.sin(frame / 30), 0, Math.cos(frame / 30)] });
      gpu.engine.update(1 / 30);
      for (let repeat = 0; repeat < repeats; repeat++) gpu.engine.pose({ views: [seeingAll] });
      reads.push(read(crowd, ids[1]));
    }
    results.push((await Promise.all(reads)).flatMap(({ numbers }) => [...numbers]));
    crowd.destroy();
  }
  expect(maxDifference(...results)).toBeLessThan(1e-4);
});

test('zero-length bones, a tiny scale and frames of any length give finite poses', async () => {
  const modifiers = [footPlacement({ lock: true, legs: ['j3'] })];
  for (const length of [0, 0.5]) {
    const bone = [0, -length, 0];
    const crowd = await gpu.crowd({
      character: chainOf([[0, 2 * length, 0], [0, 0, 0], bone, bone]),
      modifiers,
    });
    const ids = [1, 1e-9].map((scale) => crowd.spawn({ scale }));
    crowd.setMotion(ids, { velocity: [1, 0, 0] });
    for (const dt of [0, 1e-9, 0.01, 0.01, 3600, 0.01])
      expect((await pose(crowd, ids, dt)).every(isFinitePose)).toBe(true);
  }
});

test('lock must be true or false, and without it there must be a ground', async () => {
  const create = (options) => gpu.crowd({ character: PERSON, modifiers: [footPlacement(options)] });
  await expect(create({ lock: 'yes' })).rejects.toThrow(/lock must be true or false/);
  await expect(create({ lock: false })).rejects.toThrow(/ground must be/);
});
