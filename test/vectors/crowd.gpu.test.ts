import { describe, expect, test } from 'vitest';
import { drawnRecords, lookAt, signpost } from '../crowd/fixtures.js';
import { differingPixels, puppet, square, useStudio } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import { BABYLON_VECTORS, HOSTS, MAKERS, NUMBERS, THREE_VECTORS } from './hosts.js';

const gpu = useEngine();
const studio = useStudio(gpu);
const { viewProjection } = lookAt([0, 1, 0], [0, 1, -1]);

/** Each character's tint and user data, as shaders read them, in the order of their slots. */
async function appearances(crowd) {
  gpu.engine.update(0);
  const records = [...(await drawnRecords(crowd)).values()].sort((a, b) => a[15] - b[15]);
  return records.map((record) => Array.from(record.slice(16, 24)));
}

describe.each(MAKERS)('%s', (_, make) => {
  test('setTint and setUserData', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const ids = crowd.spawnMany(4);
    const reds = [0, 0.25, 0.5, 0.75];
    crowd.setTint(
      ids,
      reds.map((red) => make.color([red, 0.5, 2])),
    );
    crowd.setUserData(ids, make.vector4([1, 2, 3, 4]));
    // Three rgba colours are as many numbers as four rgb ones.
    expect(() =>
      crowd.setTint(
        ids,
        [1, 1, 1].map(() => make.color([1, 1, 1])),
      ),
    ).toThrow(/a list of 4, not a list of 3/);
    expect(() => crowd.setUserData(ids, make.vector3([1, 2, 3]))).toThrow(/4 numbers, a Vector4 or a colour/);
    expect(await appearances(crowd)).toEqual(reds.map((red) => [red, 0.5, 2, 1, 1, 2, 3, 4]));
  });

  test('views and picking', async () => {
    const crowd = await gpu.crowd({ character: signpost() });
    const [ahead, behind] = [-5, 50].map((z) => crowd.spawn({ position: [0, 0, z] }));
    gpu.engine.update(0, { views: [{ viewProjection: make.matrix(viewProjection) }] });
    expect((await crowd.readCounts()).posed).toBe(1);
    const pixel = {
      viewProjection: make.matrix(viewProjection),
      pixel: make.vector2([100, 50]),
      size: make.vector2([200, 100]),
    };
    expect(await crowd.pick(pixel)).toMatchObject({ id: ahead, distance: expect.closeTo(4.9) });
    const ray = { origin: make.vector3([0, 1, 0]), direction: make.vector3([0, 0, 2]) };
    expect(await crowd.pick(ray)).toMatchObject({ id: behind, distance: expect.closeTo(49.9) });
  });
});

test("a Color4's alpha reaches the tint", async () => {
  const crowd = await gpu.crowd({ character: signpost() });
  crowd.setTint(crowd.spawn(), BABYLON_VECTORS.color([0, 0.5, 1, 0.25]));
  expect(await appearances(crowd)).toEqual([[0, 0.5, 1, 0.25, 0, 0, 0, 0]]);
});

test.each(HOSTS)('jointMatrix writes to a matrix of %s', async (_, make) => {
  const crowd = await gpu.crowd({ character: signpost() });
  const id = crowd.spawn({ position: [1, 2, 3], scale: 2 });
  const out = make.matrix([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
  // Babylon.js remembers that a matrix is the identity, and then takes shortcuts.
  out.isIdentity?.();
  expect(crowd.jointMatrix(id, 'hand', out)).toBe(out);
  expect(make.read(out)).toEqual(crowd.jointMatrix(id, 'hand').map((value) => expect.closeTo(value, 5)));
  expect(out.determinant()).toBeCloseTo(8);
  expect(() => crowd.jointMatrix(id, 'hand', THREE_VECTORS.vector3([0, 0, 0]))).toThrow(/a 4×4 matrix/);
});

test("the built-in renderer's camera, scenery and lines give the same pictures as numbers do", async () => {
  const shoot = async ({ vector2, vector3, color }, background) => {
    const stage = await studio({
      background,
      ground: { color: color([0.2, 0.6, 0.1]) },
      sun: { direction: vector3([1, 2, 3]), color: color([1, 0.5, 0.2]) },
      sky: { zenith: color([0.6, 0, 0.3]), horizon: color([0, 0.4, 0.9]), bounce: color([0.9, 0.1, 0.1]) },
    });
    const crowd = await stage.add({ character: puppet(square({ material: { unlit: false } })) });
    crowd.spawn({ position: [0, 1, 0] });
    stage.renderer.debug.line(vector3([-2, 1, 1]), vector3([2, 3, 1]), color([1, 0, 1]));
    stage.renderer.debug.sphere(vector3([1, 2, 1]), 0.5, color([0, 1, 1]));
    const picture = await stage.shoot({
      position: vector3([1, 2, 6]),
      target: vector3([0, 1, 0]),
      up: vector3([0.3, 1, 0]),
      jitter: vector2([3, -2]),
    });
    crowd.destroy();
    return picture;
  };
  const [underSky, onPink] = [await shoot(NUMBERS, null), await shoot(NUMBERS, [1, 0.3, 0.5, 1])];
  expect(differingPixels(underSky, onPink)).toBeGreaterThan(500);
  for (const [, make] of MAKERS) {
    expect(differingPixels(await shoot(make, null), underSky)).toBe(0);
    expect(differingPixels(await shoot(make, make.color([1, 0.3, 0.5])), onPink)).toBe(0);
  }
});
