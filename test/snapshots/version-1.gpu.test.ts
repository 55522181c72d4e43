// Snapshots that the release d0df439 wrote, and what that release went on to do from them.
import * as phalanx from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import fixtures from './version-1/fixtures.json';
import { makeCrowd, playFuture, SCENES } from './version-1/scenes.js';

const gpu = useEngine();
const crowdFor = async (scene, change) =>
  (await makeCrowd(phalanx, { createCrowd: gpu.crowd }, scene, change)).crowd;
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** Numbers from the CPU to the digits that were kept; those from the GPU to a millimetre. */
function near(expected, digits = 6) {
  if (typeof expected === 'number') return expect.closeTo(expected, digits);
  if (typeof expected !== 'object' || expected === null) return expected;
  if (Array.isArray(expected)) return expected.map((item) => near(item, digits));
  const entries = Object.entries(expected);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, near(item, /joints|vertices/.test(key) ? 3 : digits)]),
  );
}

describe.each(Object.keys(SCENES))('%s', (name) => {
  const scene = SCENES[name];
  const { ids, whole, future, after, first, firstFuture } = fixtures[name];

  test.each([
    ['as it is', () => {}],
    ['saved again as the present version', (crowd) => crowd.restore(crowd.snapshot())],
  ])('the crowd has the same future: %s', async (_, between) => {
    const crowd = await crowdFor(scene);
    expect(crowd.restore(bytesOf(whole))).toEqual([]);
    between(crowd);
    expect(await playFuture(gpu.engine, crowd, scene, ids)).toEqual(near(future));
    const next = crowd.spawn();
    expect({ time: crowd.time, id: next, slot: crowd.slot(next) }).toEqual(after);
  });

  test('so has one character', async () => {
    const crowd = await crowdFor(scene);
    crowd.restore(bytesOf(whole));
    const twin = crowd.spawn();
    crowd.restore(bytesOf(first), twin);
    expect(await playFuture(gpu.engine, crowd, scene, ids, [twin])).toEqual(near(firstFuture));
  });
});

test('tints, user data and hidden parts come back', async () => {
  const name = 'modifier inputs and looks';
  const [saved, set] = [await crowdFor(SCENES[name]), await crowdFor(SCENES[name])];
  saved.restore(bytesOf(fixtures[name].whole));
  SCENES[name].beats[1](set, [...set.spawnMany(3)]);
  const rows = (crowd) => [...crowd.appearance.table.f32.subarray(0, 3 * crowd.appearance.table.stride)];
  expect(rows(saved)).toEqual(rows(set));
  expect(saved.drawing.hiddenCounts).toEqual(set.drawing.hiddenCounts);
  expect(Math.max(...saved.drawing.hiddenCounts)).toBeGreaterThan(0);
});

test('morphs come back in a character whose clips have since gained curves', async () => {
  const name = 'modifier inputs and looks';
  const { whole, future, ids } = fixtures[name];
  const crowd = await crowdFor(SCENES[name], (options) => {
    const { clips } = options.character;
    const flash = { name: 'flash', times: [0], values: [0.5], rest: 0.5 };
    for (const [key, clip] of clips.entries()) clips.set(key, phalanx.addCurves(clip, [flash]));
    return options;
  });
  expect(crowd.restore(bytesOf(whole))).toEqual([]);
  expect(crowd.curve(ids, 'flash')).toEqual([0.5, 0.5, 0.5]);
  expect(await playFuture(gpu.engine, crowd, SCENES[name], ids)).toEqual(near(future));
});

describe('its graph', () => {
  const name = 'one-shots that fade, are fired again and wait to restart';
  const { whole, future, ids } = fixtures[name];
  const edited = (edit) => crowdFor(SCENES[name], (options) => ({ ...options, graph: edit(options.graph) }));

  test('may since have been given ids and a layout', async () => {
    const label = (graph) => ({ id: 'top', ...graph, shot: { ...graph.shot, id: 'shot', layout: { x: 4 } } });
    const crowd = await edited((graph) => ({ version: 1, layout: { zoom: 2 }, root: label(graph) }));
    crowd.restore(bytesOf(whole));
    expect(await playFuture(gpu.engine, crowd, SCENES[name], ids)).toEqual(near(future));
  });

  test('may not have been edited, even with adapt', async () => {
    const crowd = await edited((graph) => ({ ...graph, fadeIn: 0.25 }));
    const id = crowd.spawn();
    for (const options of [{}, { adapt: true }])
      expect(() => crowd.restore(bytesOf(whole), options)).toThrow(/another graph.*version 1/);
    expect([...crowd.ids()]).toEqual([id]);
  });
});
