// A user's WGSL may declare any name. These tests take every name of the real shaders, so they cover later names too.
import { defineModifier, footPlacement, standOnGround } from 'phalanx-gpu';
import { afterEach, expect, test, vi } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { crowdWith, pose, straightChain } from './posing.js';
import { walker } from './terrain.js';

const gpu = useEngine();
const custom = (setup) => defineModifier({ kind: 'custom', options: [], setup: () => setup })();
afterEach(() => vi.restoreAllMocks());

/** Makes a crowd, and lists the names that Phalanx declares in the shader that holds `wgsl`, unless `wgsl` uses them. */
async function namesAround(wgsl, character, modifier) {
  const compile = vi.spyOn(gpu.device, 'createShaderModule');
  const made = await crowdWith(gpu, character, modifier);
  const { code } = compile.mock.calls.map(([module]) => module).find(({ code }) => code.includes(wgsl));
  const used = new Set(wgsl.match(/\w+/g));
  const declared = code.matchAll(/(?:\b(?:fn|struct|alias|const) |\bvar<[^>]+> ?)(\w+)/g);
  return { ...made, names: Array.from(declared, (match) => match[1]).filter((name) => !used.has(name)) };
}

/** Declares each name as 1, and `one()` as their mean. */
const declareAll = (names) =>
  `${names.map((name) => `const ${name} = 1.0;`).join('\n')}
  fn one() -> f32 { var sum = 0.0; ${names.map((name) => `sum += ${name};`).join('\n')} return sum / ${names.length}; }`;

test('a custom modifier may declare every name that it does not use', async () => {
  const wgsl = `struct Settings { joint: Joint } struct Inputs { gain: f32 } struct Item { value: f32 }
    fn modify() {
      storeState(0, loadState(0) * f32(!isFresh) + deltaTime());
      let own = vec3f(inputs.gain * one(), loadItem(itemCount() - 1).value, loadState(0).x);
      setLocalTranslation(settings.joint, readTarget(0).position + own);
    }`;
  const withText = (text) =>
    custom({
      wgsl: [wgsl, text],
      writes: [1],
      settings: { joint: 1 },
      inputs: { gain: 2 },
      lists: { Item: [{ value: 3 }] },
      targets: [{ name: 'target', default: { position: [10, 20, 30], space: 'model' } }],
      state: 1,
    });
  const { names } = await namesAround(wgsl, straightChain(1), withText('fn one() -> f32 { return 1; }'));
  expect(names.length).toBeGreaterThan(100);
  expect(names).toEqual(expect.arrayContaining(['main', 'frame', 'stackData', 'TINY']));
  const { crowd, id, handle } = await crowdWith(gpu, straightChain(1), withText(declareAll(names)));
  handle.set(id, 'gain', 4);
  handle.setInfluence(id, 0.5);
  // Half-way from [0, 1, 0] to [14, 23, 32].
  expect(maxDifference((await pose(crowd, id, 2)).at('j1').toArray(), [7, 12, 16])).toBeLessThan(1e-3);
});

test("a custom modifier's constants, structs and list functions win too", async () => {
  const { before } = await crowdWith(
    gpu,
    straightChain(1),
    custom({
      wgsl: `struct Frame { x: f32 } struct Pose { joint: Joint, frames: array<Frame, WORKGROUP_SIZE> }
        struct Settings { frame: Frame }
        fn modify() {
          let pose = loadPose(poseCount() - 1);
          setLocalTranslation(pose.joint, vec3f(settings.frame.x, pose.frames[1].x, f32(WORKGROUP_SIZE + TINY)));
        }
        const TINY_phalanx = 0;`,
      writes: [1],
      constants: { workgroupSize: 2, tiny: 5 },
      settings: { frame: { x: 3 } },
      lists: { Pose: [{ joint: 1, frames: [{ x: 0 }, { x: 4 }] }] },
    }),
  );
  expect(maxDifference(before.at('j1').toArray(), [3, 4, 7])).toBeLessThan(1e-5);
});

test("a custom modifier's buffers may have the names of Phalanx's", async () => {
  const { before } = await crowdWith(
    gpu,
    straightChain(1),
    custom({
      wgsl: `@group(0) @binding(0) var<storage, read> frame: array<f32>;
      @binding(0) @group(0) var<uniform> stackPose: vec4f;
      /* @group(0) @binding(0) var<uniform> unused: vec4f; */
      struct Settings { joint: Joint }
      fn modify() { setLocalTranslation(settings.joint, stackPose.xyz * frame[0]); }`,
      writes: [1],
      settings: { joint: 1 },
      // The shader does not declare the last.
      buffers: () => ({
        frame: Float32Array.of(2),
        stackPose: Float32Array.of(1, 2, 3),
        stackData: Float32Array.of(0),
      }),
    }),
  );
  expect(maxDifference(before.at('j1').toArray(), [2, 4, 6])).toBeLessThan(1e-5);
});

test.each([
  ['footPlacement', footPlacement, {}],
  ['standOnGround', standOnGround, { range: 1 }],
])('the ground of %s may declare every name that it does not use', async (_, create, options) => {
  const wgsl = 'fn groundHeight(at: vec2f) -> f32 { return 0.125 * one(); }';
  const withText = (text) => create({ ground: { wgsl: wgsl + text }, ...options });
  const character = walker();
  const plain = await namesAround(wgsl, character, withText('fn one() -> f32 { return 1; }'));
  expect(plain.names).toEqual(expect.arrayContaining(['Settings', 'settings', 'modify', 'Ground']));
  const { before } = await crowdWith(gpu, character, withText(declareAll(plain.names)));
  expect(before.at('humanoid:LeftFoot').y).toBeCloseTo(0.125 + 0.08, 3);
  expect(maxDifference(before.numbers, plain.before.numbers)).toBeLessThan(1e-5);
});

test('a ground may have inputs, of types whose names the modifier has too', async () => {
  const wgsl = `struct Leg { height: f32 } struct Inputs { level: Leg }
    fn groundHeight(at: vec2f) -> f32 { return inputs.level.height; }`;
  const { crowd, id, handle } = await crowdWith(
    gpu,
    walker(),
    footPlacement({ ground: { wgsl }, halfLife: 0 }),
  );
  handle.set(id, 'level', 0.125);
  expect((await pose(crowd, id)).at('humanoid:LeftFoot').y).toBeCloseTo(0.125 + 0.08, 3);
});
