import { defineModifier, followPose, twoBoneIk } from 'phalanx-gpu';
import { afterEach, expect, test, vi } from 'vitest';
import { strider } from '../retarget/stride.js';
import { useEngine } from '../support/engine.js';
import { bendClip, chainWith, tipAt, tipError } from '../support/long-clips.js';

const gpu = useEngine();
afterEach(() => vi.restoreAllMocks());

const character = chainWith(bendClip('bend', 4));
const reach = twoBoneIk({ name: 'reach', tip: 'tip' });
const createBuffer = (usage = GPUBufferUsage.STORAGE) => gpu.device.createBuffer({ size: 1024, usage });

const shift = defineModifier({
  kind: 'shift',
  options: ['offsets'],
  setup: ({ offsets }, rig) => ({
    wgsl: `
      @group(0) @binding(0) var<storage, read> offsets: array<f32>;
      struct Settings { joint: Joint }
      fn modify() { setLocalTranslation(settings.joint, vec3f(offsets[characterSlot()], 0, 0)); }`,
    writes: [rig.joint('link0')],
    settings: { joint: rig.joint('link0') },
    buffers: () => ({ offsets }),
  }),
});

async function playingCrowd(modifiers = []) {
  const crowd = await gpu.crowd({ character, modifiers });
  const ids = crowd.spawnMany(64);
  crowd.play(ids, 'bend');
  return { crowd, id: ids[1] };
}

/** Fails unless both the pose and the command before it reach the GPU, in an update that WebGPU objects to. */
async function expectPosedDespiteError(bystanders) {
  for (const { crowd, id } of bystanders) crowd.seek(id, 2);
  gpu.device.pushErrorScope('validation');
  gpu.engine.update(1);
  expect(await gpu.device.popErrorScope()).not.toBeNull();
  for (const { crowd, id } of bystanders) expect(await tipError(crowd, id, tipAt(3))).toBeLessThan(1e-4);
}

test('a target buffer that is destroyed while bound stops its own crowd alone, until it is unbound', async () => {
  const [before, broken, after] = [await playingCrowd(), await playingCrowd([reach]), await playingCrowd()];
  const buffer = createBuffer();
  broken.crowd.modifier('reach').setTargetBuffer(buffer);
  gpu.engine.update(0);
  buffer.destroy();
  broken.crowd.seek(broken.id, 1);
  await expectPosedDespiteError([before, after]);
  broken.crowd.modifier('reach').setTargetBuffer(null);
  gpu.engine.update(0);
  expect(await tipError(broken.crowd, broken.id, tipAt(2))).toBeLessThan(1e-4);
});

test("a modifier's buffer of the wrong usage stops no other crowd, from its first pose on", async () => {
  const before = await playingCrowd();
  gpu.engine.update(0);
  await playingCrowd([shift({ offsets: createBuffer(GPUBufferUsage.COPY_DST) })]);
  await expectPosedDespiteError([before, await playingCrowd([shift({ offsets: createBuffer() })])]);
});

test("a leader's destroyed buffer costs no other crowd its commands", async () => {
  const bystander = await playingCrowd();
  const person = strider('mixamo').character;
  const leaders = await gpu.crowd({
    character: person,
    modifiers: [twoBoneIk({ name: 'reach', tip: 'humanoid:LeftHand' })],
  });
  const followers = await gpu.crowd({ character: person, modifiers: [followPose({ leaders })] });
  followers.modifier('followPose').set(followers.spawn(), 'leader', leaders.spawn());
  const buffer = createBuffer();
  leaders.modifier('reach').setTargetBuffer(buffer);
  gpu.engine.update(0);
  buffer.destroy();
  await expectPosedDespiteError([bystander]);
});

test("crowds that bind no user's buffer share one submission", async () => {
  for (const modifiers of [[], [reach], [shift({ offsets: new Float32Array(64) })], []])
    await playingCrowd(modifiers);
  gpu.engine.update(0);
  const submit = vi.spyOn(gpu.device.queue, 'submit');
  gpu.engine.update(1);
  expect(submit).toHaveBeenCalledTimes(1);
});
