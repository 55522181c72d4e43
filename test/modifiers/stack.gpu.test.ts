import {
  blend2,
  boneOverride,
  clip,
  createCharacter,
  createClip,
  createEngine,
  defineModifier,
  twoBoneIk,
} from 'phalanx-gpu';
import { PerspectiveCamera, Quaternion, WebGPUCoordinateSystem } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { randomRig } from '../support/random-rig.js';
import { chainOf, crowdWith, parts, pose, read, straightChain, turn, vector, worst } from './posing.js';

const gpu = useEngine();
const arm = chainOf([[0, 0, 0], [0, 1, 0], [0, 0.8, 0.6]], [{ name: 'handle', parent: -1, translation: [1, 0, 0] }]); // prettier-ignore
const reach = twoBoneIk({ name: 'reach', tip: 'j2' });
const mover = boneOverride({ name: 'mover', joint: 'j1' });
const expectAt = (posed, joint, xyz) => expect(posed.at(joint).distanceTo(vector(xyz))).toBeLessThan(1e-4);

/** Moves j1 along X by the seconds that it has run since its state was last fresh. */
const stopwatch = defineModifier({
  kind: 'stopwatch',
  options: [],
  setup: (_, rig) => ({
    wgsl: `struct Settings { joint: Joint }
      fn modify() {
        let seconds = select(loadState(0).x + deltaTime(), 0, isFresh);
        storeState(0, vec4f(seconds));
        setLocalTranslation(settings.joint, vec3f(seconds, 0, 0));
      }`,
    writes: [rig.joint('j1')],
    settings: { joint: rig.joint('j1') },
    state: 1,
  }),
});

function viewFrom(z) {
  const camera = new PerspectiveCamera(60, 1, 0.1, 1e5);
  camera.coordinateSystem = WebGPUCoordinateSystem;
  camera.position.set(0, 0, z);
  camera.updateProjectionMatrix();
  camera.updateMatrixWorld();
  return {
    views: [{ viewProjection: camera.projectionMatrix.multiply(camera.matrixWorldInverse).elements }],
  };
}

function bufferOf(numbers, device = gpu.device) {
  const buffer = device.createBuffer({
    size: numbers.length * 4,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, new Float32Array(numbers));
  return buffer;
}

describe('influence', () => {
  test('idle, at 0 or switched off, a modifier changes nothing, on a rig with every kind of track', async () => {
    const { character } = randomRig({ jointCount: 40, branching: 0.1, stretch: 0.1 });
    const modifiers = [39, 25, 12].map((joint) => twoBoneIk({ name: `ik${joint}`, tip: `joint${joint}` }));
    const [plain, crowd] = [await gpu.crowd({ character }), await gpu.crowd({ character, modifiers })];
    const [id, ids] = [plain.spawn(), crowd.spawnMany(3)];
    plain.play(id, 'clip0');
    crowd.play(ids, 'clip0');
    for (const { name } of modifiers) {
      crowd.modifier(name).setTarget(ids.subarray(1), [1, 1, 1]);
      crowd.modifier(name).setInfluence(ids[1], 0);
      crowd.modifier(name).setActive(ids[2], false);
    }
    const [idle, faded, off] = await pose(crowd, ids, 0.4);
    expect(faded.numbers).toEqual(idle.numbers);
    expect(off.numbers).toEqual(idle.numbers);
    expect(maxDifference(idle.numbers, await plain.readJoints(id))).toBeLessThan(2e-5);
  });

  test('idle, a modifier changes nothing in a masked blend', async () => {
    const { character } = randomRig({ jointCount: 20, branching: 0.1, stretch: 0 });
    const { parents, names } = character.skeleton;
    const graph = blend2(0.8, clip('clip0'), clip('clip1'), { mask: { subtrees: [names[parents[12]]] } });
    const poses = [];
    for (const modifiers of [undefined, [12, 19].map((j) => twoBoneIk({ name: `ik${j}`, tip: names[j] }))]) {
      const crowd = await gpu.crowd({ character, graph, modifiers });
      poses.push((await pose(crowd, crowd.spawn(), 0.4)).numbers);
    }
    expect(maxDifference(...poses)).toBeLessThan(2e-5);
  });

  test('blends local rotations from before to after', async () => {
    const { crowd, ids, handle } = await crowdWith(gpu, arm, reach, 2);
    handle.setTarget(ids, [0.5, -1, 0]);
    handle.setInfluence(ids, [1, 0.3]);
    const [full, partial] = await pose(crowd, ids);
    for (const joint of ['j0', 'j1']) {
      const expected = new Quaternion().slerp(parts(full.local(joint)).rotation, 0.3);
      expect(parts(partial.local(joint)).rotation.angleTo(expected)).toBeLessThan(1e-3);
    }
  });

  test('a fade uploads nothing, can be turned round or asked for again, and outlasts the clock stamp', async () => {
    const { crowd, id, handle } = await crowdWith(gpu, arm, mover);
    const influenceAfter = async (dt) => {
      const { x } = (await pose(crowd, id, dt)).at('j1');
      expect(handle.influence(id)).toBeCloseTo(x, 4);
      return x;
    };
    handle.setTarget(id, [1, 1, 0]);
    gpu.engine.update(7 * 86400 + 0.7);
    gpu.engine.update(0.1);
    gpu.engine.update(0.1);
    const quiet = gpu.engine.stats.bytesUploaded;
    handle.setInfluence(id, 0, { fade: 2 });
    expect(await influenceAfter(0.5)).toBeCloseTo(0.75, 4);
    expect(await influenceAfter(0.5)).toBeCloseTo(0.5, 4);
    expect(gpu.engine.stats.bytesUploaded).toBeLessThanOrEqual(quiet);
    for (const expected of [0.6, 0.7, 0.8, 0.8]) {
      handle.setInfluence(id, 0.8, { fade: 0.3 });
      expect(await influenceAfter(0.1)).toBeCloseTo(expected, 3);
    }
    for (const dt of [2048, 2047.7, 4096]) expect(await influenceAfter(dt)).toBeCloseTo(0.8, 4);
  });
});

describe('targets', () => {
  test('are exact 100 km from the origin, in world and in model space', async () => {
    const transform = {
      position: [100000.123, 50.456, -70000.789],
      rotation: turn([0, 1, 0], Math.PI / 2).toArray(),
      scale: 2,
    };
    const { crowd, ids, handle } = await crowdWith(gpu, arm, reach, 2, transform);
    handle.setTarget(ids[0], vector([0.6006, 2.002, -1.0014]).add(vector(transform.position)).toArray());
    handle.setTarget(ids[1], [0.5007, 1.001, 0.3003], { space: 'model' });
    for (const after of await pose(crowd, ids, 0, { space: 'model' }))
      expectAt(after, 'j2', [0.5007, 1.001, 0.3003]);
  });

  test('follow a joint as the modifiers before leave it', async () => {
    const follower = twoBoneIk({
      name: 'reach',
      tip: 'j2',
      target: { joint: 'handle', offset: [0, 0.5, 0] },
    });
    const first = boneOverride({ name: 'first', joint: 'handle' });
    const last = boneOverride({ name: 'last', joint: 'handle' });
    const crowd = await gpu.crowd({ character: arm, modifiers: [first, follower, last] });
    const ids = crowd.spawnMany(3);
    crowd.modifier('first').setTarget(ids, [0, 0, -1]);
    crowd.modifier('last').setTarget(ids, [9, 9, 9]);
    crowd.modifier('reach').setTarget(ids, [1, 1, 1]);
    crowd.modifier('reach').clearTarget(ids[0]);
    crowd.modifier('reach').followJoint(ids[1], 'handle', { offset: [1, 0, 0] });
    const poses = await pose(crowd, ids);
    [[0, 0.5, -1], [1, 0, -1], [1, 1, 1]].forEach((xyz, i) => expectAt(poses[i], 'j2', xyz)); // prettier-ignore
  });

  test("come from the user's buffer, where a bad value harms only that character, while it is there", async () => {
    const { crowd, ids, handle, before } = await crowdWith(gpu, arm, reach, 5);
    const entries = [[1, 1, 0], [NaN, 1, 0], [0, -Infinity, 0], [1, 1, 0]]; // prettier-ignore
    const buffer = bufferOf(entries.flatMap((xyz) => [...xyz, NaN]));
    handle.setTargetBuffer(buffer);
    handle.setTarget(ids[3], [0, 1, -1]);
    const poses = await pose(crowd, ids);
    expectAt(poses[0], 'j2', [1, 1, 0]);
    expectAt(poses[3], 'j2', [0, 1, -1]);
    for (const index of [1, 2, 4]) expect(poses[index].numbers).toEqual(before.numbers);
    gpu.device.queue.writeBuffer(buffer, crowd.slot(ids[1]) * 16, new Float32Array([-1]));
    expectAt(await pose(crowd, ids[1]), 'j2', [-1, 1, 0]);
    handle.setTargetBuffer(null);
    buffer.destroy();
    expect((await pose(crowd, ids[0])).numbers).toEqual(before.numbers);
  });

  test('are not taken from a buffer that ends within their entry', async () => {
    const { crowd, id, handle, before } = await crowdWith(gpu, arm, reach);
    handle.setTargetBuffer(bufferOf([1, 1]));
    expect((await pose(crowd, id)).numbers).toEqual(before.numbers);
  });

  test('can share one buffer', async () => {
    const { crowd, id, handle } = await crowdWith(gpu, arm, reach, 1, { position: [5, 0, 0] });
    const offsets = { pole: 0, rotation: 12, target: 28 };
    handle.setTargetBuffer(bufferOf([0, -1, 0, 0, 2, 0, 0, 1.2, 0, 0]), {
      space: 'model',
      stride: 40,
      offsets,
    });
    const after = await pose(crowd, id);
    expectAt(after, 'j1', [5.6, -0.8, 0]);
    expect(after.rotation('j2').angleTo(turn([0, 1, 0], Math.PI))).toBeLessThan(1e-3);
  });

  test("do not pass to the next character in a despawned one's slot", async () => {
    const { crowd, id, handle, before } = await crowdWith(gpu, arm, reach);
    handle.setTarget(id, [1, 1, 0]);
    handle.setActive(id, false);
    crowd.despawn(id);
    const next = crowd.spawn();
    expect([handle.isActive(next), handle.influence(next)]).toEqual([true, 1]);
    expect((await pose(crowd, next)).numbers).toEqual(before.numbers);
  });
});

describe('with views', () => {
  test('state starts afresh after a teleport, a spell switched off or out of sight, and a peek leaves it alone', async () => {
    const { crowd, id, handle } = await crowdWith(gpu, arm, stopwatch());
    const secondsAfter = async (dt, z = 5) => {
      gpu.engine.update(dt, viewFrom(z));
      return (await read(crowd, id, { space: 'model' })).at('j1').x;
    };
    expect([await secondsAfter(1), await secondsAfter(0), await secondsAfter(1)]).toEqual([1, 1, 2]);
    crowd.teleport(id, { position: [0, 0, 0] });
    expect([await secondsAfter(1), await secondsAfter(1)]).toEqual([0, 1]);
    handle.setActive(id, false);
    await secondsAfter(1);
    handle.setActive(id, true);
    expect([await secondsAfter(1), await secondsAfter(1)]).toEqual([0, 1]);
    expect([await secondsAfter(1, -50), await secondsAfter(1), await secondsAfter(1)]).toEqual([0, 0, 1]);
  });

  test('a modifier fades out with distance, unless it is told not to', async () => {
    for (const lod of [true, false]) {
      const modifiers = [boneOverride({ joint: 'j1', target: { position: [1, 1, 0] }, lod }), stackProbe()];
      const crowd = await gpu.crowd({ character: arm, modifiers, animationLod: { modifiers: 0.05 } });
      crowd.spawn();
      const influences = [];
      for (let distance = 10; distance < 120; distance *= 1.15) {
        gpu.engine.update(0, viewFrom(distance));
        influences.push(await probed());
      }
      expect([influences[0], influences.at(-1)]).toEqual([1, lod ? 0 : 1]);
      expect(influences).toEqual([...influences].sort((a, b) => b - a));
      expect(worst(influences.slice(1).map((value, i) => influences[i] - value))).toBeLessThan(0.3);
      crowd.destroy();
    }
  });

  // Reading joints back poses them in full detail, so this reports j1's X from inside the pose that is drawn.
  let output;
  const stackProbe = defineModifier({
    kind: 'probe',
    options: [],
    setup: (_, rig) => ({
      wgsl: `@group(0) @binding(0) var<storage, read_write> output: f32;
        struct Settings { joint: Joint }
        fn modify() { output = modelPosition(settings.joint).x; }`,
      writes: [],
      settings: { joint: rig.joint('j1') },
      buffers: (device) => ({
        output: (output ??= device.createBuffer({
          size: 4,
          usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC,
        })),
      }),
    }),
  }).bind(undefined, { lod: false });
  async function probed() {
    const staging = gpu.device.createBuffer({
      size: 4,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = gpu.device.createCommandEncoder();
    encoder.copyBufferToBuffer(output, 0, staging, 0, 4);
    gpu.device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    return new Float32Array(staging.getMappedRange())[0];
  }
});

test('a translation goes back to rest when its clip is gone, or its override is cleared', async () => {
  const { skeleton } = arm;
  const tracks = [{ joint: 'j0', path: 'translation', times: [0], values: [5, 0, 0] }];
  const character = createCharacter({ skeleton, clips: [createClip({ name: 'clip', skeleton, tracks })] });
  const { crowd, id, handle } = await crowdWith(gpu, character, mover);
  crowd.play(id, 'clip');
  handle.setTarget(id, [0, 3, 0], { space: 'local', once: true });
  expectAt(await pose(crowd, id), 'j1', [5, 3, 0]);
  character.clips.remove('clip');
  expectAt(await pose(crowd, id, 1), 'j1', [0, 1, 0]);
});

test('limbs on a shared, animated and scaled spine reach their targets', async () => {
  const roots = { leg: 'j1', left: 'j3', right: 'j3' };
  const limbs = Object.entries(roots).flatMap(([name, parent]) => [
    { name: `${name}0`, parent, translation: [0.1, 0, 0] },
    { name: `${name}1`, parent: `${name}0`, translation: [0, 4, 0] },
    { name, parent: `${name}1`, translation: [0, 3, 3] },
  ]);
  const bent = { translation: [0, 1, 0], rotation: turn([1, 2, 3], 0.7).toArray(), scale: [1.2, 1.2, 1.2] };
  const { skeleton } = chainOf([bent, bent, bent, bent], limbs);
  const tracks = [{ joint: 'j1', path: 'translation', times: [0, 1], values: [0, 1, 0, 2, 1, 0] }];
  const character = createCharacter({ skeleton, clips: [createClip({ name: 'clip', skeleton, tracks })] });
  const names = Object.keys(roots);
  const crowd = await gpu.crowd({ character, modifiers: names.map((tip) => twoBoneIk({ name: tip, tip })) });
  const id = crowd.spawn();
  crowd.play(id, 'clip');
  names.forEach((name, index) => crowd.modifier(name).setTarget(id, [index, 2, -4]));
  for (const dt of [0.2, 0.5]) {
    const posed = await pose(crowd, id, dt);
    names.forEach((name, index) => expectAt(posed, name, [index, 2, -4]));
  }
});

test('a limb still reaches its target once a clip that comes later scales it unevenly', async () => {
  const { skeleton } = arm;
  const character = createCharacter({ skeleton });
  const { crowd, id, handle } = await crowdWith(gpu, character, reach);
  handle.setTarget(id, [1, 0.5, 0]);
  expectAt(await pose(crowd, id), 'j2', [1, 0.5, 0]);
  const tracks = [{ joint: 'j1', path: 'scale', times: [0], values: [1, 2, 1] }];
  character.clips.set('stretch', createClip({ name: 'stretch', skeleton, tracks }));
  crowd.play(id, 'stretch');
  const posed = await pose(crowd, id);
  expectAt(posed, 'j2', [1, 0.5, 0]);
  expect(posed.line('j1', 'j2').length()).toBeCloseTo(Math.hypot(1.6, 0.6), 3);
});

test('inputs and state cross page borders, and inputs outlive the device', async () => {
  const engine = await createEngine({ pageBytes: 8192, onDeviceLost: () => {} });
  const crowd = await engine.createCrowd({
    character: arm,
    modifiers: [stopwatch(), boneOverride({ name: 'mover', joint: 'handle' })],
  });
  const ids = crowd.spawnMany(200);
  const handle = crowd.modifier('mover');
  const check = (poses, seconds, scale) =>
    expect(
      maxDifference(
        poses.flatMap((after) => [
          after.at('j1').x,
          after.at('handle').y,
          after.matrix('handle').elements[0],
        ]),
        Array.from(ids).flatMap((_, i) => [seconds, i, i === 150 ? scale : 1]),
      ),
    ).toBeLessThan(1e-5);
  handle.setTarget(
    ids,
    Array.from(ids).flatMap((_, i) => [0, i, 0]),
  );
  engine.update(0);
  check(await pose(crowd, ids, 2), 2, 1);
  handle.set(ids[150], 'scale', [3, 3, 3]);
  handle.setTargetBuffer(bufferOf([0, 0, 0, 0], engine.device));
  check(await pose(crowd, ids, 1), 3, 3);
  await engine.recover();
  check(await pose(crowd, ids, 1), 0, 3);
  engine.destroy();
});

describe('a custom modifier', () => {
  const custom = (setup) => defineModifier({ kind: 'custom', options: [], setup: () => setup })();

  test('gets its settings, inputs, lists and arrays, and can be configured', async () => {
    let heights = new Float32Array([10]);
    const modifier = custom({
      wgsl: `@group(0) @binding(0) var<storage, read> heights: array<f32>;
        struct Offset { by: vec2<f32>, isOn: bool } // struct Inputs { decoy: f32 }
        struct Settings { offset: Offset, none: Joint }
        struct Inputs { sign: i32, gains: array<f32, GAIN_COUNT> }
        struct Step { joint: Joint, gain: u32 }
        fn modify() {
          for (var i = 0u; i < stepCount() && settings.none == NO_JOINT && settings.offset.isOn; i++) {
            let step = loadStep(i);
            setLocalTranslation(step.joint, vec3f(settings.offset.by * inputs.gains[step.gain], heights[0] * f32(inputs.sign)));
          }
        }`,
      writes: [1, 2],
      constants: { gainCount: 2 },
      settings: { offset: { by: [1, 2], isOn: true } },
      inputs: { sign: -1, gains: [3, 5] },
      // Enough to outgrow a uniform buffer.
      lists: { Step: [...new Array(5000).fill({ joint: 1, gain: 0 }), { joint: 2, gain: 1 }] },
      buffers: () => ({ heights }),
      configure: ({ by }) => ({ offset: { by, isOn: true } }),
    });
    const { crowd, id, handle, before } = await crowdWith(gpu, straightChain(2), modifier);
    expectAt(before, 'j2', [8, 16, -20]);
    handle.set(id, 'gains', [1, 0]);
    handle.set(id, 'sign', 2);
    handle.reset(id, 'sign');
    handle.configure({ by: [7, 0] });
    heights = new Float32Array([1]);
    expectAt(await pose(crowd, id), 'j2', [7, 0, -2]);
  });

  test('takes less memory with rotationOnly, or with its older name turnsOnly', async () => {
    const bytes = [];
    for (const flag of [{}, { rotationOnly: true }, { turnsOnly: true }]) {
      const wgsl = `struct Settings { joint: Joint }
        fn modify() { turnInParent(settings.joint, quatFromAxisAngle(vec3f(0, 0, 1), PI / 2)); }`;
      const modifier = custom({ wgsl, writes: [0, 1, 2], settings: { joint: 0 }, ...flag });
      const { crowd, id, handle } = await crowdWith(gpu, arm, modifier, 500);
      handle.setInfluence(id, 2 / 3);
      expectAt(await pose(crowd, id), 'j1', [-Math.sin(Math.PI / 3), 0.5, 0]);
      gpu.engine.update(0);
      bytes.push(gpu.engine.stats.memory.total);
      crowd.destroy();
    }
    // No translation to keep, for each of three joints. Scales take no room unless a modifier sets one.
    for (const smaller of bytes.slice(1)) expect(bytes[0] - smaller).toBeGreaterThanOrEqual(500 * 3 * 16);
  });

  test('that does not compile is refused with its name and the line, and the engine goes on', async () => {
    const modifiers = [custom({ wgsl: 'fn modify() {\n  wobble(1);\n}', writes: [] })];
    await expect(gpu.crowd({ character: arm, modifiers })).rejects.toMatchObject({
      code: 'gpu-failed',
      message: expect.stringMatching(/modifier "custom"[^]*wobble\(1\);/),
    });
    expectAt((await crowdWith(gpu, arm, reach)).before, 'j1', [0, 1, 0]);
  });
});

test('with half the joints live, a posed character takes under 100 bytes a joint', async () => {
  const empty = gpu.engine.stats.memory.total;
  const { crowd, ids, handle } = await crowdWith(gpu, straightChain(63), twoBoneIk({ tip: 'j31' }), 2000);
  handle.setTarget(ids, [0, 0, 0]);
  await pose(crowd, ids[0]);
  gpu.engine.update(0);
  expect((gpu.engine.stats.memory.total - empty) / 2000 / 64).toBeLessThan(100);
});
