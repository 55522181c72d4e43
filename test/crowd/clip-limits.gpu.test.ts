import { clip, createEngine, transition } from 'phalanx-gpu';
import { afterEach, expect, test, vi } from 'vitest';
import { useDevice } from '../support/device.js';
import { bendClip, chainWith, oversizeClip, tipAt, tipError } from '../support/long-clips.js';

const gpu = useDevice();
const engines = [];
afterEach(() => {
  vi.restoreAllMocks();
  engines.splice(0).forEach((engine) => engine.destroy());
});

/** By default its clip tables hold 64 KiB: about five of `library`'s clips. */
async function smallEngine(maxBytes = 2 ** 16) {
  const onError = vi.fn();
  const engine = await createEngine({ device: gpu.device, onError });
  engine.connection.context.clips.maxBytes = maxBytes;
  engines.push(engine);
  return { engine, onError };
}

const library = (count, firstSeed = 0) =>
  chainWith(...Array.from({ length: count }, (_, i) => bendClip(`clip${i}`, 12, { seed: firstSeed + i })));

const refusal = (operation) =>
  expect.objectContaining({ code: 'limit-exceeded', message: expect.stringContaining(`${operation}: `) });

/** Has one more character play each clip, until that is refused. Returns the ids of those that play. */
function playUntilRefused(crowd) {
  const ids = [];
  expect(() => {
    for (const name of crowd.clips.names) {
      const id = crowd.spawn();
      crowd.play(id, name);
      ids.push(id);
    }
  }).toThrow(refusal('play'));
  return ids;
}

test('a clip with too many keys is refused by every call that would play it, and nothing changes', async () => {
  const { engine, onError } = await smallEngine();
  const huge = oversizeClip('huge');
  const character = chainWith(bendClip('idle', 2), bendClip('spare', 2), huge);
  const crowd = await engine.createCrowd({ character });
  const id = crowd.spawn();
  crowd.play(id, 'spare');
  crowd.play(id, 'idle');
  const before = crowd.snapshot();

  expect(() => crowd.play(id, 'huge')).toThrow(
    /^play: clip "huge" of chain has at least \d+ frames of 16 tracks/,
  );
  expect(() => crowd.queue(id, 'huge')).toThrow(refusal('queue'));
  expect(() => crowd.setClips(id, chainWith({ ...huge, name: 'idle' }).clips)).toThrow(refusal('setClips'));
  expect(() => crowd.clips.set('idle', huge)).toThrow(refusal('clips.set'));
  await expect(crowd.preload(['idle', 'huge'])).rejects.toEqual(refusal('preload'));
  await expect(engine.createCrowd({ character, graph: clip('huge') })).rejects.toMatchObject({
    code: 'limit-exceeded',
  });
  expect(crowd.snapshot()).toEqual(before);

  // Nobody plays this one any more, so only the next play is refused.
  crowd.clips.set('spare', huge);
  expect(() => crowd.play(id, 'spare')).toThrow(refusal('play'));
  engine.update(1);
  expect(await tipError(crowd, id, tipAt(1))).toBeLessThan(1e-4);
  expect(onError).not.toHaveBeenCalled();
});

test("a graph's clip cannot be swapped for one that is past a limit", async () => {
  const { engine } = await smallEngine(2 ** 14);
  const crowd = await engine.createCrowd({ character: chainWith(bendClip('idle', 2)), graph: clip('idle') });
  for (const other of [oversizeClip('idle'), bendClip('idle', 68)]) {
    expect(() => crowd.clips.set('idle', other)).toThrow(refusal('clips.set'));
    expect(() => crowd.setClips(crowd.spawn(), chainWith(other).clips)).toThrow(
      expect.objectContaining({ code: 'limit-exceeded' }),
    );
  }
  expect(crowd.clips.get('idle').duration).toBe(2);
});

test('a graph whose clips do not fit together is refused when its crowd is made', async () => {
  const { engine } = await smallEngine();
  const character = library(12);
  const graph = transition(
    'pick',
    Object.fromEntries(character.clips.names.map((name) => [name, clip(name)])),
  );
  await expect(engine.createCrowd({ character, graph })).rejects.toEqual(refusal('createCrowd'));
});

test('clips that nobody plays make room, and are right again when played, dequeued or restored', async () => {
  const { engine, onError } = await smallEngine();
  const crowd = await engine.createCrowd({ character: library(20) });
  const [id, waiting] = crowd.spawnMany(2);
  crowd.play(id, 'clip0');
  const saved = crowd.snapshot(id);
  crowd.play(waiting, 'clip1', { loop: 'none' });
  crowd.queue(waiting, 'clip2');
  for (let i = 0; i < 22; i++) {
    crowd.play(id, `clip${i % 20}`);
    engine.update(0.5);
    expect(await tipError(crowd, id, tipAt(0.5, i % 20))).toBeLessThan(1e-4);
    expect(engine.stats.memory.clips).toBeLessThanOrEqual(2 ** 16);
  }
  crowd.restore(saved, id);
  engine.update(2);
  expect(await tipError(crowd, id, tipAt(2, 0))).toBeLessThan(1e-4);
  expect(await tipError(crowd, waiting, tipAt(1, 2))).toBeLessThan(1e-4);
  expect(onError).not.toHaveBeenCalled();
});

test('the play that would overfill the tables is refused, and every other crowd still has its own room', async () => {
  const { engine, onError } = await smallEngine();
  const crowds = [await engine.createCrowd({ character: library(12) })];
  const playing = [playUntilRefused(crowds[0])];
  engine.update(0);
  crowds.push(await engine.createCrowd({ character: library(12, 100) }));
  playing.push(playUntilRefused(crowds[1]));
  engine.update(1);
  for (const [index, crowd] of crowds.entries()) {
    expect(playing[index].length).toBeGreaterThan(2);
    for (const [i, id] of playing[index].entries())
      expect(await tipError(crowd, id, tipAt(1, index * 100 + i))).toBeLessThan(1e-4);
  }
  crowds[0].stop(playing[0]);
  crowds[0].play(playing[0][0], 'clip11');
  engine.update(1);
  expect(await tipError(crowds[0], playing[0][0], tipAt(1, 11))).toBeLessThan(1e-4);
  for (const crowd of crowds) crowd.destroy();
  expect([engine.stats.memory.clips, onError.mock.calls]).toEqual([0, []]);
});

test("one crowd's unused clips make room for another's", async () => {
  const { engine } = await smallEngine();
  const first = await engine.createCrowd({ character: library(12) });
  const second = await engine.createCrowd({ character: library(12, 100) });
  const ids = playUntilRefused(first);
  engine.update(0);
  first.stop(ids);
  playUntilRefused(second);
  engine.update(0);
  expect(engine.stats.memory.clips).toBeLessThanOrEqual(2 ** 16);
  first.play(ids[0], 'clip1');
  engine.update(1);
  expect(await tipError(first, ids[0], tipAt(1, 1))).toBeLessThan(1e-4);
});

/** Fails the test unless a crowd made now is posed rightly by the update that `disturb` leads to. */
async function expectBystanderPosed(engine, disturb) {
  const crowd = await engine.createCrowd({ character: library(1, 7) });
  const id = crowd.spawn();
  crowd.play(id, 'clip0');
  await disturb();
  engine.update(1);
  engine.update(1);
  expect(await tipError(crowd, id, tipAt(2, 7))).toBeLessThan(1e-4);
}

test('characters spread over more of a long clip than fits are reported once, and recover', async () => {
  const { engine, onError } = await smallEngine();
  const crowd = await engine.createCrowd({ character: chainWith(bendClip('take', 300)) });
  const ids = crowd.spawnMany(15);
  await expectBystanderPosed(engine, () => ids.forEach((id, i) => crowd.play(id, 'take', { time: i * 20 })));
  expect(onError.mock.calls).toEqual([[refusal('pose')]]);
  crowd.despawn(ids.subarray(0, 14));
  engine.update(0);
  expect(await tipError(crowd, ids[14], tipAt(282))).toBeLessThan(1e-4);
});

test('while long clips overfill the tables, those left out hold still, and a short clip still plays', async () => {
  const { engine, onError } = await smallEngine();
  const character = chainWith(bendClip('take', 300), bendClip('short', 24, { seed: 3 }));
  const crowd = await engine.createCrowd({ character });
  const ids = crowd.spawnMany(15);
  ids.forEach((id, i) => crowd.play(id, 'take', { time: i * 20 }));
  engine.update(0);
  const held = await crowd.readJoints(ids[14]);
  engine.update(0.5);
  expect(await crowd.readJoints(ids[14])).toEqual(held);
  expect(await tipError(crowd, ids[0], tipAt(0.5))).toBeLessThan(1e-4);

  const newcomer = crowd.spawn();
  crowd.play(newcomer, 'short');
  for (const time of [0.5, 1]) {
    engine.update(0.5);
    expect(await tipError(crowd, newcomer, tipAt(time, 3))).toBeLessThan(1e-4);
  }
  expect(onError.mock.calls).toEqual([[refusal('pose')]]);
});

test.each([
  ['drivers', (poser) => [(poser.drivers = { count: 1, update() {}, stopAll() {} }), 'update']],
  ['upload', (poser) => [poser.gpu, 'upload']],
  ['encoding', (poser) => [poser.gpu.target, 'dispatch']],
])("an error in one crowd's %s goes to onError once, and stops no other crowd", async (_, target) => {
  const { engine, onError } = await smallEngine();
  const broken = await engine.createCrowd({ character: library(1) });
  broken.spawn();
  const cause = new Error('broken');
  await expectBystanderPosed(engine, () =>
    vi.spyOn(...target(broken.poser)).mockImplementation(() => {
      throw cause;
    }),
  );
  expect(onError.mock.calls).toEqual([[expect.objectContaining({ name: 'PhalanxError', cause })]]);
});

test('a crowd that has run out of GPU memory is left out of the pose', async () => {
  const { engine, onError } = await smallEngine();
  const starved = await engine.createCrowd({ character: library(1) });
  starved.spawnMany(1000);
  const popErrorScope = gpu.device.popErrorScope.bind(gpu.device);
  const failing = vi
    .spyOn(gpu.device, 'popErrorScope')
    .mockImplementation(() => popErrorScope().then(() => new GPUOutOfMemoryError('no room')));
  engine.update(0);
  failing.mockRestore();
  await vi.waitFor(() => expect(onError).toHaveBeenCalled());
  const encode = vi.spyOn(starved.poser.gpu.culler, 'encode');
  await expectBystanderPosed(engine, () => undefined);
  expect(encode).not.toHaveBeenCalled();
});
