import { createCharacter, createSkeleton, footPlacement, standOnGround } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { puppet, square, useStudio } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { chainOf, isFinitePose, pose, read, straightChain, stretchBetween, turn, vector } from './posing.js';
import { fieldOf, GRADE, SLOPE, STEPS, walker } from './terrain.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const FEET = ['humanoid:LeftFoot', 'humanoid:RightFoot'];
const HIPS = 'humanoid:Hips';
const UP = vector([0, 1, 0]);
const LEVEL = fieldOf(() => 0);

/** `flat` is left as animated, at the origin. */
async function pair(options, character = walker(), before = []) {
  const crowd = await gpu.crowd({ character, modifiers: [...before, footPlacement(options)] });
  const ids = [crowd.spawn({}), crowd.spawn({})];
  for (const { name } of [...before, { name: 'footPlacement' }]) crowd.modifier(name).setInfluence(ids[0], 0);
  if (character.clips.names.length > 0) crowd.play(ids, 'motion', { fade: 0 });
  return { crowd, ids, id: ids[1], feet: crowd.modifier('footPlacement') };
}

/** Walks for a second. Gives each foot, in each frame: its lift, and its sole's heights above the ground. */
async function walk(
  { crowd, ids, id },
  heightAt,
  { heading = 0, scale = 1, from = [0, -0.5], y, unit = 1 } = {},
) {
  const samples = [];
  for (let frame = 0; frame < 30; frame++) {
    const [x, z] = [Math.sin, Math.cos].map(
      (wave, axis) => from[axis] + (wave(heading) * scale * frame) / 30,
    );
    const rotation = turn([0, 1, 0], heading).toArray();
    crowd.setTransform(id, { position: [x, y ?? heightAt(x, z), z], rotation, scale: scale / unit });
    const [flat, placed] = await pose(crowd, ids, 1 / 30);
    for (const foot of FEET) {
      const lift = flat.at(foot).y / unit - 0.08;
      const motion = placed.matrix(foot).multiply(flat.matrix(foot).invert());
      const heights = [-0.045, 0.04, 0.182].map((ahead) => {
        const point = flat
          .at(foot)
          .addScaledVector(vector([0, -0.08, ahead]), unit)
          .applyMatrix4(motion);
        return (point.y - heightAt(point.x, point.z)) / scale;
      });
      samples.push({ lift, heights, flat, placed, foot });
    }
  }
  return samples;
}

function expectOnSlope(samples, tolerance = 0.01) {
  for (const { lift, heights } of samples)
    expect(maxDifference(heights, [lift, lift, lift])).toBeLessThan(tolerance);
}

const onSlope = (x, z) => z * GRADE;

describe('on a 20° slope, soles lie on the ground and lifted feet stay lifted', () => {
  test.each([
    ['uphill', {}, {}],
    ['downhill, with random bone axes', { randomAxes: true, scheme: 'unreal' }, { heading: Math.PI }],
    ['across, in centimetres', { unit: 100 }, { heading: 1.3, unit: 100 }],
    ['at scale 3', {}, { heading: -0.6, scale: 3 }],
  ])('%s', async (_, rig, route) => {
    const samples = await walk(await pair({ ground: SLOPE }, walker(rig)), onSlope, route);
    expectOnSlope(samples, 0.003);
    expect(Math.max(...samples.map(({ lift }) => lift))).toBeGreaterThan(0.11);
  });

  test('from WGSL with a buffer', async () => {
    const wgsl = `@group(0) @binding(0) var<storage, read> grade: array<f32>;
      fn groundHeight(xz: vec2f) -> f32 { return xz.y * grade[0]; }`;
    const grade = Float32Array.of(GRADE);
    expectOnSlope(await walk(await pair({ ground: { wgsl, buffers: () => ({ grade }) } }), onSlope));
  });

  test("from the game's hits, where a miss leaves the pose alone", async () => {
    const both = await pair({ ground: 'hits' });
    const [flat, missed] = await pose(both.crowd, both.ids);
    expect(maxDifference(flat.numbers, missed.numbers)).toBeLessThan(1e-4);
    const hit = (z) => [5, z * GRADE, z, 0, 2, -2 * GRADE];
    both.feet.set(both.id, 'hits', [...hit(1), ...hit(-2)]);
    both.crowd.teleport(both.id, {});
    expectOnSlope(await walk(both, onSlope));
  });

  test('with the game keeping the character at y = 0', async () => {
    const ground = fieldOf((x, z) => 7 + onSlope(x, z));
    const both = await pair({ ground }, walker(), [standOnGround({ ground })]);
    expectOnSlope(await walk(both, (x, z) => 7 + onSlope(x, z), { y: 0 }));
  });

  test('1,000 km from the origin, as near it', async () => {
    const both = await pair({ ground: SLOPE });
    const posed = [];
    for (const far of [0, 1e6 + 0.013]) {
      both.feet.configure({ ground: fieldOf((x, z) => 0.3 * Math.sin(2 * z), { centre: [far, far] }) });
      both.crowd.teleport(both.id, { position: [far, 0, far + 0.01] });
      posed.push(await pose(both.crowd, both.id, 0, { space: 'model' }));
    }
    expect(maxDifference(posed[0].numbers, posed[1].numbers)).toBeLessThan(1e-3);
  });
});

test.each([0, Math.PI])(
  'on steps, planted feet are level and within 1 cm of a tread (heading %f)',
  async (heading) => {
    const heightAt = (x, z) => STEPS.heightAt(x, z);
    const samples = await walk(await pair({ ground: STEPS }), heightAt, { heading, from: [0, 0.1] });
    for (const { lift, heights, placed, flat, foot } of samples) {
      expect(Math.min(...heights)).toBeGreaterThan(-0.01);
      expect(stretchBetween(flat, placed, FEET)).toBeLessThan(1e-5);
      if (lift > 0.005) continue;
      expect(Math.min(...heights)).toBeLessThan(0.01);
      expect(placed.axis(foot, [0, 1, 0]).y).toBeCloseTo(flat.axis(foot, [0, 1, 0]).y, 3);
    }
    // The character jumps by a whole step, but its body does not.
    const hips = samples.map(({ placed }) => placed.at(HIPS).y);
    expect(Math.max(...hips) - Math.min(...hips)).toBeGreaterThan(0.1);
    expect(maxDifference(hips.slice(1), hips.slice(0, -1))).toBeLessThan(0.11);
  },
);

test('level ground changes nothing, nor does ground beyond the step limit', async () => {
  const { crowd, ids, id } = await pair({ ground: LEVEL, maxStep: 0.2 });
  for (const y of [0, 0.31, -0.31, 50]) {
    crowd.teleport(id, { position: [0, y, 0] });
    const [flat, placed] = await pose(crowd, ids, 0.13, { space: 'model' });
    expect(maxDifference(flat.numbers, placed.numbers)).toBeLessThan(1e-4);
  }
});

test.each([
  [{ smoothing: 0.2 }, 1 / Math.E],
  [{ halfLife: 0.2 }, 1 / 2],
  [{ halfLife: 0.1 }, 1 / 4],
  [{ halfLife: 0 }, 0],
  [{}, Math.exp(-0.2 / 0.08)],
])(
  'the pelvis drops for the lower foot, and comes back at the same pace at any frame rate: %j',
  async (options, left) => {
    const ditch = fieldOf((x) => (x > 0 ? -0.2 : 0), { cellSize: 0.02, side: 2 });
    const { crowd, ids, id, feet } = await pair({ ground: ditch, ...options });
    const drop = ([flat, placed]) => flat.at(HIPS).y - placed.at(HIPS).y;
    for (const rate of [30, 165]) {
      feet.configure({ ground: ditch });
      crowd.teleport(id, {});
      expect(drop(await pose(crowd, ids))).toBeCloseTo(0.2, 4);
      feet.configure({ ground: LEVEL });
      for (let frame = 0; frame < rate / 5; frame++) gpu.engine.update(1 / rate);
      expect(drop(await read(crowd, ids))).toBeCloseTo(0.2 * left, 2);
    }
  },
);

test('six legs all reach the ground, and the body leans with it', async () => {
  const hips = [-0.6, 0, 0.6].flatMap((z) => [0.2, -0.2].map((x) => [x, 0, z]));
  const joints = hips.flatMap((translation, leg) => [
    { name: `hip${leg}`, parent: 'body', translation },
    { name: `knee${leg}`, parent: `hip${leg}`, translation: [translation[0] * 2, 0.1, 0] },
    { name: `foot${leg}`, parent: `knee${leg}`, translation: [translation[0], -0.6, 0] },
  ]);
  const skeleton = createSkeleton({ joints: [{ name: 'body', translation: [0, 0.5, 0] }, ...joints] });
  const legs = hips.map((_, leg) => `foot${leg}`);
  const { crowd, id } = await pair({ ground: SLOPE, legs }, createCharacter({ skeleton }));
  crowd.setTransform(id, { rotation: turn([0, 1, 0], 0.7).toArray() });
  const posed = await pose(crowd, id);
  for (const foot of legs) expect(posed.at(foot).y).toBeCloseTo(posed.at(foot).z * GRADE, 3);
  expect(posed.axis('body', [0, 1, 0]).angleTo(UP)).toBeCloseTo(Math.atan(GRADE), 3);
});

test('zero-length bones, a zero scale and a cliff give finite poses', async () => {
  const cliff = fieldOf((x, z) => (z > 0 ? 1e30 : -1e30));
  for (const character of [
    chainOf([
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
    ]),
    chainOf([{ translation: [0, 1, 0], scale: [0, 0, 0] }, [0, 0, 0], [0, -0.5, 0], [0, -0.5, 0]]),
    chainOf([
      [0, 1, 0],
      [0, 0, 0],
      [0, -0.5, 0],
      [0, -0.5, 0],
    ]),
  ]) {
    const { crowd, id, feet } = await pair({ ground: SLOPE, legs: ['j3'] }, character);
    for (const [ground, dt] of [
      [SLOPE, 0],
      [cliff, 0.01],
      [SLOPE, 3600],
    ]) {
      feet.configure({ ground });
      expect(isFinitePose(await pose(crowd, id, dt))).toBe(true);
    }
  }
});

describe('standOnGround', () => {
  test('puts characters where heightAt says, past the edges too', async () => {
    const random = seededRandom(3);
    const ground = fieldOf(() => random() * 3 - 1, { cellSize: 1.5, centre: [20, -3] });
    const crowd = await gpu.crowd({ character: straightChain(2), modifiers: [standOnGround({ ground })] });
    const places = Array.from({ length: 60 }, () => [12 + random() * 16, -11 + random() * 16]);
    const ids = places.map(([x, z]) => crowd.spawn({ position: [x, 0, z] }));
    gpu.engine.update(0.1);
    const heights = (await pose(crowd, ids)).map((posed) => posed.at('j0').y);
    expect(
      maxDifference(
        heights,
        places.map((place) => ground.heightAt(...place)),
      ),
    ).toBeLessThan(1e-4);
  });

  test('a character lifted into view is drawn', async () => {
    const { add, shoot } = await openStudio();
    const modifiers = [standOnGround({ ground: LEVEL, range: 50 })];
    const crowd = await add({ character: puppet(square({ half: 0.5 })), modifiers });
    crowd.spawn({ position: [0, -40, 0] });
    expect((await shoot()).covered).toBe(256);
  });
});

test.each([
  [{}, /ground must be a heightfield/],
  [{ ground: { heights: [0, 0, 0], columns: 2 } }, /heights must be 2 to/],
  [{ ground: { wgsl: 'fn height() {}' } }, /fn groundHeight/],
  [{ ground: 'hits', legs: ['LeftFoot', 'LeftFoot'] }, /both turn with/],
  [{ ground: 'hits', legs: ['Hips'] }, /no grandparent/],
  [{ ground: 'hits', pelvis: 'Head' }, /not all the legs hang on/],
  [{ ground: 'hits', legs: [{ tip: 'LeftFoot', sole: [] }] }, /sole must be/],
])('it refuses %j', async (options, message) => {
  await expect(pair(options)).rejects.toThrow(message);
});

test('it asks for the legs of a creature that is not a humanoid', async () => {
  await expect(pair({ ground: 'hits' }, straightChain(4))).rejects.toThrow(/not a humanoid.*legs/);
});
