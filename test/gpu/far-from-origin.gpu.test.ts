// Every scene here must look the same far from the origin as at it, though the compiler reorders float sums.
import {
  createEngine,
  createHeightfield,
  footPlacement,
  lookAt,
  springBones,
  standOnGround,
  twoBoneIk,
} from 'phalanx-gpu';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { drawnSlots, lookAt as viewFrom, signpost } from '../crowd/fixtures.js';
import { chainOf, pose, straightChain, turn } from '../modifiers/posing.js';
import { walker } from '../modifiers/terrain.js';
import { differingPixels, puppet, square, useStudio } from '../render/studio.js';
import { maxDifference } from '../support/numbers.js';
import { reorderSums } from '../support/reorder-sums.js';

const gpu = useReorderingEngine();
const openStudio = useStudio(gpu);
const ORIGIN = [0, 0, 0];
const MODEL = { space: 'model' };
const plus = (a, b) => a.map((part, axis) => part + b[axis]);

/** Like `useEngine`, on a device of its own that passes every shader through `reorderSums`. */
function useReorderingEngine() {
  const crowds = [];
  const errors = [];
  const own = {
    async crowd(options) {
      crowds.push(await own.engine.createCrowd(options));
      return crowds.at(-1);
    },
  };
  beforeAll(async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const compile = device.createShaderModule.bind(device);
    device.createShaderModule = (module) => compile({ ...module, code: reorderSums(module.code) });
    device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
    Object.assign(own, { device, engine: await createEngine({ device }) });
  });
  afterEach(() => {
    crowds.splice(0).forEach((crowd) => crowd.destroy());
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => {
    own.engine?.destroy();
    own.device?.destroy();
  });
  return own;
}

test('the reordering reaches through parentheses, lets and calls', () => {
  const code = reorderSums(`
    fn less(a: vec3f, b: vec3f) -> vec3f { let difference = a - b; return difference; }
    fn main() { out = less(p, q) - (s - r * -2); }`);
  expect(code.replaceAll(' ', '')).toContain('out=(p+r*-2-q-s);');
});

describe.each([
  // No coordinate is a 32-bit float, and each scene crosses the border of a cell.
  ['100 km', [100_000.0031, 99_999.9972, -70_000.0029], 5e-5],
  // A stored target has 33 bits per axis, so its steps here are 2.3 mm.
  ['10,000 km', [10_000_000.37, -9_999_999.55, -7_000_000.21], 3e-3],
])('%s from the origin', (_, far, targetTolerance) => {
  /** The most that the numbers from `scene(centre)` differ between the origin and far from it. */
  const errorOf = async (scene) => maxDifference(await scene(ORIGIN), await scene(far));

  test('IK reaches its target', async () => {
    const arm = chainOf([ORIGIN, [0, 1, 0], [0, 0.8, 0.6]]);
    const crowd = await gpu.crowd({ character: arm, modifiers: [twoBoneIk({ name: 'reach', tip: 'j2' })] });
    const id = crowd.spawn({ position: far });
    const goal = [0.5037, 1.0041, -0.3033];
    crowd.modifier('reach').setTarget(id, plus(far, goal));
    const tip = (await pose(crowd, id, 0, MODEL)).at('j2');
    expect(maxDifference(tip.toArray(), goal)).toBeLessThan(targetTolerance);
  });

  test('a head looks at its target', async () => {
    const crowd = await gpu.crowd({ character: walker(), modifiers: [lookAt({ name: 'look' })] });
    const error = await errorOf(async (centre) => {
      const id = crowd.spawn({ position: centre });
      crowd.modifier('look').setTarget(id, plus(centre, [0.5037, 1.9041, 1.3033]));
      return (await pose(crowd, id, 10, MODEL)).numbers;
    });
    expect(error).toBeLessThan(targetTolerance);
  });

  test('springs swing as their character moves, and as its carrier does', async () => {
    const tails = await gpu.crowd({
      character: straightChain(3),
      modifiers: [springBones({ chains: ['j1'] })],
    });
    const posts = await gpu.crowd({ character: signpost() });
    const error = await errorOf(async (centre) => {
      const [free, held] = [tails.spawn({ position: centre }), tails.spawn()];
      const post = posts.spawn({ position: centre });
      tails.attach(held, posts, post, 'hand');
      const tips = [];
      for (let frame = 0; frame < 8; frame++) {
        const position = plus(centre, [-0.011 * frame ** 2, 0.007 * frame, 0.013 * frame]);
        tails.setTransform(free, { position });
        posts.setTransform(post, { position });
        for (const posed of await pose(tails, [free, held], 1 / 60, MODEL)) tips.push(posed.at('j3'));
      }
      expect(tips.at(-1).distanceTo(tips[1])).toBeGreaterThan(0.1);
      return tips.flatMap((tip) => tip.toArray());
    });
    expect(error).toBeLessThan(1e-4);
  });

  test('feet find the ground', async () => {
    // Heights are 32-bit floats, so these are whole metres.
    const slopeAt = ([x, y, z]) =>
      createHeightfield({
        heights: [-1, -1, 1, 1].map((height) => Math.round(y) + height),
        columns: 2,
        cellSize: 8,
        origin: [x - 4, z - 4],
      });
    const error = await errorOf(async (centre) => {
      const ground = slopeAt(centre);
      const crowd = await gpu.crowd({
        character: walker(),
        modifiers: [standOnGround({ ground }), footPlacement({ ground })],
      });
      const id = crowd.spawn({ rotation: turn([0, 1, 0], 1).toArray() });
      crowd.play(id, 'motion', { fade: 0 });
      const numbers = [];
      for (let frame = 0; frame < 3; frame++) {
        const position = plus([centre[0], Math.round(centre[1]), centre[2]], [0, 0.103, 0.017 * frame]);
        crowd.setTransform(id, { position });
        numbers.push(...(await pose(crowd, id, 1 / 60, MODEL)).numbers);
      }
      return numbers;
    });
    expect(error).toBeLessThan(1e-4);
  });

  test('the mesh level changes at the same distance from the camera', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const { drawing } = crowd;
    // At 90°, a character one metre away covers half its size in screens.
    drawing.setLevels([
      { leastScreenSize: drawing.size / 2, triangles: 2 },
      { leastScreenSize: 0, triangles: 1 },
    ]);
    const ids = [0.9, 1.1].map((away) => crowd.spawn({ position: plus(far, [-away, 0, 0]) }));
    gpu.engine.update(0, { views: [viewFrom(far, plus(far, [-1, 0, 0]), 90)] });
    for (const [level, id] of ids.entries())
      expect(await drawnSlots(crowd, 0, level)).toEqual([crowd.slot(id)]);
  });

  test('a character is drawn in the same pixels', async () => {
    const { add, shoot } = await openStudio();
    const crowd = await add({ character: puppet(square({ half: 0.013 })) });
    const id = crowd.spawn({ rotation: [0.1, 0.2, 0.3, 1] });
    const shootAt = (position) => {
      crowd.teleport(id, { position });
      return shoot({ position: plus(position, [0.03, 0.04, 0.05]), target: position, near: 0.01 });
    };
    const near = await shootAt(ORIGIN);
    expect(near.covered).toBeGreaterThan(300);
    expect(differingPixels(near, await shootAt(far))).toBeLessThan(4);
  });
});
