// The order of palette slots and of draw lists, which must follow from the scene alone.
import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { drawnRecords, lookAt, readBuffer, stick, viewOf } from './fixtures.js';

const CAMERA = lookAt([0, 0, 0], [0, 0, -1]);
const sunOver = (half) => ({
  ...viewOf(new THREE.OrthographicCamera(-half, half, half, -half, 0, 100), [0, 50, 0.01], [0, 0, 0]),
  shadow: true,
});
const LEVELS = [
  { minScreenSize: 0.1, triangles: 100, shadowLevel: 1 },
  { minScreenSize: 0.03, triangles: 10, shadowLevel: 2 },
  { minScreenSize: 0, triangles: 1 },
];

/** Sticks from 1 m to 50 m away on the camera's axis, a third of them behind it. Many are at the same place. */
async function scatter(gpu, count, options = {}) {
  const random = seededRandom(count);
  const crowd = await gpu.crowd({ character: stick(), animationLod: { poses: 0 }, ...options });
  crowd.drawing.setLevels(LEVELS);
  const depths = Array.from(
    { length: count },
    () => (random() < 1 / 3 ? -1 : 1) * 2 * 1.2 ** Math.floor(random() * 18),
  );
  const ids = depths.map((depth) => crowd.spawn({ position: [0, 0, -depth] }));
  const levelOf = (slot) => {
    const screenSize = crowd.drawing.size / Math.abs(depths[slot]) / (2 * Math.tan(Math.PI / 6));
    return LEVELS.findIndex(({ minScreenSize }) => screenSize >= minScreenSize);
  };
  return { crowd, ids, depths, levelOf, inFront: [...depths.keys()].filter((slot) => depths[slot] > 0) };
}

/** The slots in each list of a view, in the order of drawing. */
async function listsOf(crowd, view = 0) {
  const lists = await Promise.all(LEVELS.map((_, level) => drawnRecords(crowd, view, level)));
  return lists.map((records) => [...records.keys()]);
}

const byLevel = (slots, levelOf) => LEVELS.map((_, level) => slots.filter((slot) => levelOf(slot) === level));
const sorted = (lists) => lists.map((list) => list.toSorted((a, b) => a - b));

// Below and above the size at which a crowd gets prefix sums.
describe.each([700, 5000])('%i characters in one page', (count) => {
  const gpu = useEngine();

  test('each list is in the order of the slots, and a shadow has its own levels', async () => {
    const { crowd, ids, depths, levelOf, inFront } = await scatter(gpu, count);
    crowd.despawn(ids[inFront.splice(5, 1)[0]]);
    const live = [...crowd.ids()].map((id) => crowd.slot(id)).sort((a, b) => a - b);
    const casters = live.filter((slot) => Math.abs(depths[slot]) < 20);
    const expected = [
      byLevel(inFront, levelOf),
      byLevel(casters, (slot) => LEVELS[levelOf(slot)].shadowLevel ?? 2),
    ];
    const expectLists = async () => {
      gpu.engine.update(0, { views: [CAMERA, sunOver(20)] });
      expect([await listsOf(crowd, 0), await listsOf(crowd, 1)]).toEqual(expected);
    };
    await expectLists();
    const triangles = expected
      .flat()
      .reduce((sum, list, at) => sum + list.length * LEVELS[at % 3].triangles, 0);
    expect(await crowd.readCounts()).toMatchObject({ posed: new Set(expected.flat(2)).size, triangles });

    // Their palette slots change, and the order does not.
    crowd.freeze([...crowd.ids()].filter((id) => id % 3 === 0));
    await gpu.engine.sync();
    await expectLists();
    gpu.engine.update(0);
    expect((await listsOf(crowd))[0]).toEqual(live);
    expect(crowd.drawing.pages[0].maxInstances).toBe(live.length);
  });

  test('among characters of one size, `maxVisible` keeps the first slots', async () => {
    const maxVisible = count / 4;
    const { crowd, depths, levelOf, inFront } = await scatter(gpu, count, { maxVisible });
    const nearest = inFront.toSorted((a, b) => depths[a] - depths[b] || a - b).slice(0, maxVisible);
    for (let frame = 0; frame < 2; frame++) {
      gpu.engine.update(0, { views: [CAMERA] });
      expect(await listsOf(crowd)).toEqual(sorted(byLevel(nearest, levelOf)));
      const dropped = inFront.length - maxVisible;
      expect(await crowd.readCounts()).toMatchObject({ posed: maxVisible, dropped });
    }
  });
});

describe('a large crowd', () => {
  const gpu = useEngine({ pageBytes: 2 ** 18 });

  test('over several pages, with both budgets and frozen characters, has the same lists in every frame', async () => {
    const [maxVisible, triangleBudget] = [1500, 30_000];
    const { crowd, ids, depths, inFront } = await scatter(gpu, 4000, { maxVisible, triangleBudget });
    crowd.freeze(ids.filter((_, slot) => slot % 7 === 0));
    await gpu.engine.sync();
    const frames = [];
    for (let frame = 0; frame < 3; frame++) {
      gpu.engine.update(0, { views: [CAMERA] });
      frames.push(await listsOf(crowd));
    }
    expect(crowd.drawing.pages.length).toBeGreaterThan(2);
    expect(frames).toEqual([frames[0], frames[0], frames[0]]);
    const nearest = inFront.toSorted((a, b) => depths[a] - depths[b] || a - b).slice(0, maxVisible);
    expect(sorted([frames[0].flat()])).toEqual(sorted([nearest]));
    const { triangles } = await crowd.readCounts();
    expect(triangles).toBeLessThanOrEqual(triangleBudget);
    expect(triangles).toBeGreaterThan(triangleBudget / 2);
  });

  test('has characters of like animation LOD in neighbouring palette slots', async () => {
    const { crowd, inFront } = await scatter(gpu, 4000);
    gpu.engine.update(0, { views: [CAMERA] });
    const { buffer } = crowd.poser.gpu.target.visibleList;
    const entries = new Float32Array(await readBuffer(gpu.device, buffer, 0, inFront.length * 16));
    const sizes = inFront.map((_, slot) => entries[slot * 4 + 2]);
    for (const threshold of [0.04, 0.02]) {
      const isSmall = sizes.map((size) => size < threshold);
      expect(isSmall.filter((small, slot) => slot > 0 && small !== isSmall[slot - 1])).toEqual([true]);
    }
  });

  test('`setLevels` refuses a shadow level that is finer, or that there is not', async () => {
    const { drawing } = await gpu.crowd({ character: stick() });
    for (const shadowLevel of [0, 2, 1.5])
      expect(() => drawing.setLevels([LEVELS[0], { ...LEVELS[2], shadowLevel }])).toThrow(
        /setLevels: shadowLevel of level 1 must be a whole number from 1 to 1/,
      );
  });
});
