import { Box3, Line3, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { centerOfMass, depthIn, readBodies } from './fall-measures.js';
import { ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';

const gpu = useEngine();
const vector = (values) => new Vector3(...values);
const UP = new Vector3(0, 1, 0);

/** Zero inside a box. */
function distanceTo({ center, size, yaw = 0, rotation, start, end, radius }) {
  if (start) {
    const axis = new Line3(vector(start), vector(end));
    return (point) => axis.closestPointToPoint(point, true, new Vector3()).distanceTo(point) - radius;
  }
  if (!size) return (point) => point.distanceTo(vector(center)) - radius;
  const box = new Box3().setFromCenterAndSize(new Vector3(), vector(size));
  const inverse = (rotation?.clone() ?? new Quaternion().setFromAxisAngle(UP, yaw)).invert();
  return (point) => box.distanceToPoint(point.clone().sub(vector(center)).applyQuaternion(inverse));
}

/** The greatest depth in a collider during so many steps. */
async function deepestDuring(crowd, ids, collider, steps) {
  let deepest = -Infinity;
  for (let step = 0; step < steps; step++) {
    gpu.engine.update(STEP);
    for (const drawn of await readBodies(crowd, ids))
      deepest = Math.max(deepest, depthIn(distanceTo(collider), drawn));
  }
  return deepest;
}

async function centerOf(crowd, id) {
  return centerOfMass(crowd.ragdoll().bodies, (await readBodies(crowd, [id]))[0]);
}

describe('colliders', () => {
  const tilted = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 2).normalize(), 0.6);
  const SHAPES = {
    'a crate with a yaw': { center: [0, 0.4, 0], size: [1.2, 0.8, 0.5], yaw: 0.7 },
    'a tilted plank': { center: [0, 0.7, 0], size: [2, 0.04, 0.6], rotation: tilted },
    'a sphere': { center: [0, 0.3, 0], radius: 0.6 },
    'a rail': { start: [-2, 0.9, -0.5], end: [2, 0.7, 0.5], radius: 0.03 },
  };

  test.each(Object.entries(SHAPES))('ragdolls that drop onto %s touch it, and stay out', async (_, shape) => {
    const crowd = await ragdollCrowd(gpu, { colliders: [shape] });
    const random = seededRandom(5);
    const within = (size) => (2 * random() - 1) * size;
    const ids = Array.from({ length: 16 }, () =>
      crowd.spawn({ position: [within(0.4), 1.6, within(0.4)], yaw: within(3) }),
    );
    for (const id of ids)
      crowd.ragdoll().start(id, { impulse: [within(60), -100, within(60)], joint: 'humanoid:Head' });
    const deepest = await deepestDuring(crowd, ids, shape, 70);
    expect(deepest).toBeGreaterThan(0);
    expect(deepest).toBeLessThan(0.02);
    await runUntilAsleep(crowd, ids);
  });

  test.each([10, 40, 100])('a thin wall stops a ragdoll at %i m/s', async (speed) => {
    const wall = { center: [5, 0, 0], size: [0.02, 40, 40], yaw: 0.2 };
    const crowd = await ragdollCrowd(gpu, { colliders: [wall] });
    const ids = [0, 1, 2, 3].map((i) => crowd.spawn({ position: [i * 0.3, 2, 0], yaw: i }));
    crowd.ragdoll().start(ids, { velocity: [speed, 0, 0] });
    expect(await deepestDuring(crowd, ids, wall, Math.ceil(300 / speed) + 6)).toBeLessThan(0.02);
    for (const id of ids) expect((await centerOf(crowd, id)).x).toBeLessThan(5);
  });

  test('the last of 1,024 holds a ragdoll far from the origin, until it is taken away', async () => {
    const [x, z] = [20_000.37, -30_000.11];
    const others = Array.from({ length: 1023 }, (_, i) => ({ center: [x + 9 + i, 1, z], radius: 0.5 }));
    const table = { center: new Vector3(x, 1, z), size: new Vector3(6, 0.1, 6) };
    const crowd = await ragdollCrowd(gpu);
    crowd.ragdoll().setColliders([...others, table]);
    const id = crowd.spawn({ position: [x, 1.1, z] });
    crowd.ragdoll().start(id, { velocity: [1, 0, 0] });
    await runUntilAsleep(crowd, id);
    const [drawn] = await readBodies(crowd, [id]);
    expect(Math.abs(depthIn(({ y }) => y - 1.05, drawn))).toBeLessThan(0.01);

    crowd.ragdoll().setColliders(others);
    crowd.ragdoll().start(id, { velocity: [0, 0.1, 0] });
    await runUntilAsleep(crowd, id);
    expect((await centerOf(crowd, id)).y).toBeLessThan(0.3);
  });

  test('one that appears in a ragdoll moves it out without throwing it', async () => {
    const crowd = await ragdollCrowd(gpu, { gravity: 0 });
    const id = crowd.spawn({ position: [0, 5, 0] });
    crowd.ragdoll().start(id, { velocity: [0, 0.1, 0] });
    run(gpu.engine, 0.4);
    const ball = { center: [0, 6, 0.35], radius: 0.5 };
    crowd.ragdoll().setColliders([ball]);
    expect(await deepestDuring(crowd, [id], ball, 1)).toBeGreaterThan(0.15);
    run(gpu.engine, 0.35);
    expect(await deepestDuring(crowd, [id], ball, 1)).toBeLessThan(0.01);
    const out = await centerOf(crowd, id);
    run(gpu.engine, 0.25);
    expect((await centerOf(crowd, id)).distanceTo(out)).toBeLessThan(0.04);
  });

  test.each([
    [{}, 'colliders must be a list'],
    [[null], 'colliders[0] must be a box { center, size }, a sphere'],
    [[{ center: [0, 0, 0], radius: -1 }], 'colliders[0]: radius must be'],
    [[{ center: [0, NaN, 0], radius: 1 }], 'colliders[0]: center[1] must be'],
    [[{ position: [0, 0, 0], size: [1, 1, 1] }], 'unknown option "position"'],
    [[{ center: [0, 0, 0], size: [1, 1, 1], yaw: 1, rotation: [0, 0, 0, 1] }], 'either yaw or rotation'],
    [[{ center: [0, 0, 0], size: [1, 1, 1], rotation: [0, 0, 0, 0] }], 'a quaternion other than zero'],
    [[{ start: [0, 0, 0], radius: 1 }], 'colliders[0]: end must be'],
    [
      new Array(1025).fill({ center: [0, 0, 0], radius: 1 }),
      '1025 colliders are more than the limit of 1024',
    ],
  ])('bad colliders are refused: %#', async (colliders, message) => {
    const crowd = await ragdollCrowd(gpu);
    expect(() => crowd.ragdoll().setColliders(colliders)).toThrow(message);
  });
});
