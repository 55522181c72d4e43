import { clip, createCharacter, createClip, createEngine, createSkeleton } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { ClipTables } from '../../src/bake/clips/clip-tables.js';
import { useEngine } from '../support/engine.js';
import { bendClip, chainWith, tipAt, tipError } from '../support/long-clips.js';
import { lookAt } from './fixtures.js';

const gpu = useEngine();
const SECONDS = 300;
const take = bendClip('take', SECONDS);
/** A copy, for which nothing has been packed. */
const fresh = () => ({ ...take });

function packedSegments(crowd, name) {
  const posed =
    crowd.controller.source.clips.clips.find((held) => held?.name === name) ?? crowd.clips.get(name);
  const tables = ClipTables.of('test', crowd.poser.data.shape, posed);
  const all = Array.from({ length: tables.segmentCount }, (_, segment) => segment);
  return { packed: all.filter((segment) => tables.isPacked(segment)).length, count: all.length };
}

const wrap = (value, period) => value - Math.floor(value / period) * period;
const TIME_BY_LOOP = {
  repeat: (time) => wrap(time, SECONDS),
  none: (time) => Math.min(Math.max(time, 0), SECONDS),
  pingPong: (time) => SECONDS - Math.abs(SECONDS - wrap(time, 2 * SECONDS)),
};

test('the first update of a long clip packs one segment, and is right', async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh()) });
  const id = crowd.spawn();
  crowd.play(id, 'take', { time: 200 });
  gpu.engine.update(0.5);
  expect(packedSegments(crowd, 'take')).toEqual({ packed: 1, count: 18 });
  expect(await tipError(crowd, id, tipAt(200.5))).toBeLessThan(1e-4);
});

test.each([
  ['repeat', 1],
  ['repeat', -3],
  ['pingPong', 2],
  ['pingPong', -1],
  ['none', -1],
])('%s at speed %d is right through every border, with no command on the way', async (loop, speed) => {
  const crowd = await gpu.crowd({ character: chainWith(fresh()) });
  const id = crowd.spawn();
  const start = speed > 0 ? 270 : 30;
  crowd.play(id, 'take', { loop, speed, time: start });
  for (const dt of [0, 3.9, 3.9, 3.9, 0.1, 7, 7, 7, 1, 50, 0.01, 100]) {
    gpu.engine.update(dt);
    const expected = tipAt(TIME_BY_LOOP[loop](start + speed * crowd.time));
    expect(await tipError(crowd, id, expected), `at ${crowd.time} s`).toBeLessThan(1e-4);
  }
});

test('a seek, a restore and the end of a queue each land on a segment that is right at once', async () => {
  const character = chainWith(fresh(), bendClip('short', 1, { seed: 1 }));
  const crowd = await gpu.crowd({ character });
  const id = crowd.spawn();
  crowd.play(id, 'short', { loop: 'none' });
  crowd.queue(id, 'take', { time: 100 });
  gpu.engine.update(1.5);
  expect(await tipError(crowd, id, tipAt(100.5))).toBeLessThan(1e-4);
  crowd.seek(id, 250);
  gpu.engine.update(0);
  expect(await tipError(crowd, id, tipAt(250))).toBeLessThan(1e-4);

  const other = await gpu.crowd({ character: chainWith(fresh(), character.clips.get('short')) });
  other.restore(crowd.snapshot());
  gpu.engine.update(1);
  expect(await tipError(other, id, tipAt(251))).toBeLessThan(1e-4);
});

test('step keys and splines hold across the borders of segments', async () => {
  const skeleton = createSkeleton({ joints: [{ name: 'stepped' }, { name: 'smooth' }] });
  const times = Array.from({ length: 8001 }, (_, key) => key / 32);
  const tracks = [
    { joint: 'stepped', interpolation: 'step', values: times.flatMap((_, key) => [key % 7, 0, 0]) },
    {
      joint: 'smooth',
      interpolation: 'cubic',
      values: times.flatMap((time) => [Math.cos(time), 0, 0, Math.sin(time), 0, 0, Math.cos(time), 0, 0]),
    },
  ].map((track) => ({ ...track, path: 'translation', times }));
  const keys = createClip({ name: 'keys', skeleton, tracks });
  const crowd = await gpu.crowd({ character: createCharacter({ skeleton, clips: [keys] }) });
  const { borders } = ClipTables.of('test', crowd.poser.data.shape, keys).segments;
  expect(borders.length).toBeGreaterThan(4);
  const id = crowd.spawn();
  for (const time of [borders[2] - 1 / 64, borders[2], borders[2] + 1 / 64]) {
    crowd.play(id, 'keys', { time });
    gpu.engine.update(0);
    const joints = await crowd.readJoints(id);
    expect(joints[12]).toBeCloseTo(Math.floor(time * 32) % 7, 3);
    expect(joints[28]).toBeCloseTo(Math.sin(time), 3);
  }
});

test('the bounds follow a long clip that carries the body away', async () => {
  const away = {
    joint: 0,
    path: 'translation',
    times: [0, 100, SECONDS],
    values: [0, 0, 0, 0, 0, 0, 400, 0, 0],
  };
  const crowd = await gpu.crowd({ character: chainWith(bendClip('take', SECONDS, { tracks: [away] })) });
  crowd.play(crowd.spawn(), 'take');
  gpu.engine.update(1);
  gpu.engine.update(199, { views: [lookAt([200, 1, 5], [200, 1, 0])] });
  expect((await crowd.readCounts()).posed).toBe(1);
});

test('between borders a long clip uploads nothing, and no blend list is read', async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh()) });
  crowd.play(crowd.spawnMany(100), 'take');
  gpu.engine.update(0.1);
  const forecast = vi.spyOn(crowd.poser.gpu.rig.streamer, 'forecast');
  for (let frame = 0; frame < 20; frame++) gpu.engine.update(0.1);
  expect(forecast).not.toHaveBeenCalled();
  expect(gpu.engine.stats.bytesUploaded).toBeLessThan(1024);
});

test('no pose reads every blend list while a crowd plays through a long clip, and all stay right', async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh()) });
  const ids = crowd.spawnMany(64);
  ids.forEach((id, i) => crowd.play(id, 'take', { time: i / 4, speed: 16 }));
  gpu.engine.update(0);
  const forecast = vi.spyOn(crowd.poser.gpu.rig.streamer, 'forecast');
  for (let frame = 1; frame <= 200; frame++) {
    forecast.mockClear();
    gpu.engine.update(1 / 20);
    expect(forecast.mock.calls.length).toBeLessThanOrEqual(2);
    if (frame % 10 === 0)
      expect(await tipError(crowd, ids[63], tipAt(63 / 4 + frame * 0.8))).toBeLessThan(1e-4);
  }
});

test("a clip's first play reads only the blend list that changed", async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh(), bendClip('short', 1, { seed: 1 })) });
  const ids = crowd.spawnMany(100);
  crowd.play(ids, 'take');
  gpu.engine.update(0.1);
  const forecast = vi.spyOn(crowd.poser.gpu.rig.streamer, 'forecast');
  crowd.play(ids[50], 'short');
  gpu.engine.update(0.5);
  expect(forecast).toHaveBeenCalledTimes(1);
  expect(await tipError(crowd, ids[50], tipAt(0.5, 1))).toBeLessThan(1e-4);
});

test('20 minutes of 64 joints at 120 Hz play', async () => {
  const skeleton = createSkeleton({ joints: Array.from({ length: 64 }, (_, i) => ({ name: `joint${i}` })) });
  const times = new Float32Array(144_001).map((_, key) => key / 120);
  const values = new Float32Array(times.length * 4).map((_, at) =>
    at % 4 < 2 ? 0 : Math.sin(times[at >> 2] / 20 + ((at % 2) * Math.PI) / 2),
  );
  const tracks = skeleton.names.map((_, target) => ({
    path: 'rotation',
    target,
    interpolation: 'linear',
    times,
    values,
  }));
  const capture = { ...createClip({ name: 'capture', skeleton, tracks: [], duration: 1200 }), tracks };
  const crowd = await gpu.crowd({ character: createCharacter({ skeleton, clips: [capture] }) });
  const id = crowd.spawn();
  crowd.play(id, 'capture', { time: 1190 });
  gpu.engine.update(5);
  const matrix = await crowd.readJoints(id, { joints: ['joint63'] });
  expect(Math.hypot(matrix[0] - Math.cos(119.5), matrix[1] - Math.sin(119.5))).toBeLessThan(1e-3);
});

function walkingTake() {
  const { times } = take.tracks[0];
  const values = [...times].flatMap((time) => [time / 10, 0, Math.sin(time / 5)]);
  return bendClip('take', SECONDS, { tracks: [{ joint: 0, path: 'translation', times, values }] });
}

test.each([false, true])(
  'with root motion and preload %s, the body is where the clip has it',
  async (preloads) => {
    const crowd = await gpu.crowd({ character: chainWith(walkingTake()), rootMotion: { yaw: false } });
    if (preloads) await crowd.preload(['take']);
    const id = crowd.spawn();
    crowd.play(id, 'take');
    gpu.engine.update(123.4);
    expect(packedSegments(crowd, 'take').packed).toBe(preloads ? 19 : 1);
    const root = [12.34, 0, Math.sin(123.4 / 5)];
    crowd.position(id).forEach((value, axis) => expect(value).toBeCloseTo(root[axis], 4));
    const tip = tipAt(123.4).map((value, axis) => value + root[axis]);
    expect(await tipError(crowd, id, tip, 'world')).toBeLessThan(1e-4);
  },
);

test('after preload, playing a long clip with root motion does no work per key', async () => {
  const crowd = await gpu.crowd({ character: chainWith(walkingTake()), rootMotion: true });
  await crowd.preload('take');
  const id = crowd.spawn();
  // Each look-up in a path rounds one place down.
  const floor = vi.spyOn(Math, 'floor');
  crowd.play(id, 'take', { loop: 'pingPong' });
  const calls = floor.mock.calls.length;
  floor.mockRestore();
  expect(calls).toBeLessThan(100);
  gpu.engine.update(SECONDS + 100);
  expect(crowd.position(id)[0]).toBeCloseTo(20, 4);
});

test('preload gives the page turns, and prepares a clip that is swapped in meanwhile', async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh()) });
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 7));
  const turns = vi.spyOn(MessagePort.prototype, 'postMessage');
  const done = crowd.preload('take');
  crowd.clips.set('take', fresh());
  await done;
  expect(turns.mock.calls.length).toBeGreaterThanOrEqual(18);
  for (const spy of [clock, turns]) spy.mockRestore();
  expect(packedSegments(crowd, 'take')).toEqual({ packed: 18, count: 18 });
});

test('preload prepares a library for setClips, as the graph will play it', async () => {
  const crowd = await gpu.crowd({ character: chainWith(bendClip('take', 1)), graph: clip('take') });
  const { clips } = chainWith(fresh());
  await crowd.preload(['take'], { clips });
  const tables = ClipTables.of('test', crowd.poser.data.shape, clips.get('take'));
  expect(tables.isPacked(tables.segmentCount - 1)).toBe(true);
});

test('preload rejects by name, and when its clip or its crowd goes', async () => {
  const crowd = await gpu.crowd({ character: chainWith(fresh(), { ...take, name: 'other' }) });
  await expect(crowd.preload(['tkae'])).rejects.toThrow(/^preload: no clip "tkae".*"take"/);
  await expect(crowd.preload([1])).rejects.toMatchObject({ code: 'invalid-argument' });
  const removed = crowd.preload(['other']);
  crowd.clips.remove('other');
  await expect(removed).rejects.toMatchObject({ code: 'unknown-name' });
  const destroyed = crowd.preload(['take']);
  crowd.destroy();
  await expect(destroyed).rejects.toThrow('preload: the crowd was destroyed.');
});

test('preload and a long clip outlast the rebuilding of the engine', async () => {
  const engine = await createEngine({ device: gpu.device });
  const crowd = await engine.createCrowd({ character: chainWith(fresh()) });
  const id = crowd.spawn();
  crowd.play(id, 'take', { time: 50 });
  engine.update(1);
  await Promise.all([crowd.preload(['take']), engine.recover(gpu.device)]);
  engine.update(100);
  expect(await tipError(crowd, id, tipAt(151))).toBeLessThan(1e-4);
  engine.destroy();
});
