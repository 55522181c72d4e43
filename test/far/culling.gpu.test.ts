// The far field in culling: its lists, the budgets, and a palette that follows demand.
import { expect, test } from 'vitest';
import { drawnRecords, lookAt } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { COUNT, ONLY_POSES, isShared, readDrawn, runner } from './fixtures.js';

const gpu = useEngine();
const CAMERA = lookAt([0, 0, 0], [0, 0, -1]);
const LEVELS = [
  { minScreenSize: 0.05, triangles: 100 },
  { minScreenSize: 0.01, triangles: 10, shadowLevel: 2 },
  { minScreenSize: 0, triangles: 1 },
];

/** The character in slot i has the size on screen `sizes[i % sizes.length]`. */
async function runnersOfSizes(sizes, options = {}) {
  const crowd = await gpu.crowd({ character: runner(), animationLod: ONLY_POSES, ...options });
  crowd.drawing.setLevels(LEVELS);
  const slots = [...Array(COUNT).keys()];
  const depthOf = (size) => crowd.drawing.size / size / (2 * Math.tan(Math.PI / 6));
  const ids = slots.map((slot) => crowd.spawn({ position: [0, 0, -depthOf(sizes[slot % sizes.length])] }));
  crowd.play(ids, 'run');
  const ofSizes = (...some) => slots.filter((slot) => some.includes(sizes[slot % sizes.length]));
  const listsOf = async (view) =>
    Promise.all(LEVELS.map(async (_, level) => [...(await drawnRecords(crowd, view, level)).keys()]));
  return { crowd, ids, ofSizes, listsOf };
}

test('far characters are listed after the near ones, in the order of their slots, and count against `maxVisible`', async () => {
  const { crowd, ofSizes, listsOf } = await runnersOfSizes([0.005, 0.1, 0.015, 0.03]);
  const middle = [...ofSizes(0.03), ...ofSizes(0.015)];
  gpu.engine.update(0, { views: [CAMERA, { ...CAMERA, shadow: true }] });
  expect(await listsOf(0)).toEqual([ofSizes(0.1), middle, ofSizes(0.005)]);
  expect(await listsOf(1)).toEqual([ofSizes(0.1), [], [...ofSizes(0.03), ...ofSizes(0.015, 0.005)]]);
  expect(await crowd.readCounts()).toMatchObject({ posed: COUNT, drawn: COUNT * 2, dropped: 0 });

  crowd.setLimits({ maxVisible: COUNT - 100 });
  gpu.engine.update(0, { views: [CAMERA] });
  expect(await listsOf(0)).toEqual([ofSizes(0.1), middle, ofSizes(0.005).slice(0, -100)]);
  expect(await crowd.readCounts()).toMatchObject({ posed: COUNT - 100, dropped: 100 });
});

test('while the palette is too small, the smallest that may share do, and nobody vanishes', async () => {
  // The palette starts with room for about 1,700 of these.
  const character = runner({ spareJoints: 400 });
  const { crowd, ids, ofSizes } = await runnersOfSizes([0.03, 0.3], { character });
  const [mayNotShare] = ofSizes(0.03).slice(-1);
  crowd.setMorph(ids[mayNotShare], 'tall', 1);
  await gpu.engine.sync();
  const sharing = async () => {
    gpu.engine.update(0, { views: [CAMERA] });
    expect(await crowd.readCounts()).toMatchObject({ posed: COUNT, dropped: 0 });
    return (await readDrawn(crowd, ids)).flatMap((drawn, slot) => (isShared(crowd, drawn) ? [slot] : []));
  };
  const atFirst = await sharing();
  expect(atFirst.length).toBeGreaterThan(100);
  expect(atFirst).toEqual(ofSizes(0.03).slice(-1 - atFirst.length, -1));
  await gpu.engine.sync();
  expect(await sharing()).toEqual([]);
});
