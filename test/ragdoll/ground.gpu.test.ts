import { createHeightfield } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { centerOfMass, depthIn, readBodies } from './fall-measures.js';
import { ragdollCrowd, run, runUntilAsleep, STEP } from './falling.js';

const gpu = useEngine();

/** 16 m square, about a centre. */
function fieldOf(heightAt, cellSize, [x, z] = [0, 0]) {
  const columns = 16 / cellSize + 1;
  const heights = Float32Array.from({ length: columns ** 2 }, (_, at) =>
    heightAt((at % columns) * cellSize - 8, Math.floor(at / columns) * cellSize - 8),
  );
  return createHeightfield({ heights, columns, cellSize, origin: [x - 8, z - 8] });
}

/** Of the lowest point of a sphere: it looks below the centre, and on two rings around it. */
function depthInField(field, drawn) {
  const distance = (radius) => (point) => {
    let least = point.y - field.heightAt(point.x, point.z);
    for (let i = 0; i < 16; i++) {
      const away = radius * (i % 2 ? 0.45 : 0.85);
      const height = field.heightAt(point.x + away * Math.cos(i * 2.4), point.z + away * Math.sin(i * 2.4));
      least = Math.min(least, Math.hypot(away, Math.max(point.y - height, 0)));
    }
    return least;
  };
  return Math.max(...drawn.map((body) => depthIn(distance(body.radius), [body])));
}

async function centerOf(crowd, id) {
  return centerOfMass(crowd.ragdoll().bodies, (await readBodies(crowd, [id]))[0]);
}

describe('a heightfield', () => {
  const FAR = [10_000.3, -20_000.6];
  const FIELDS = {
    'hills, far from the origin': [(x, z) => 0.5 * Math.sin(x * 1.3) * Math.cos(z), 0.25, FAR],
    'random bumps as wide as a limb is long': [(x, z) => 0.15 * Math.sin(x * 37.1 + z * z * 11.3), 0.5],
    stairs: [(x) => 0.17 * Math.floor(x / 0.3125), 0.03125],
  };

  test.each(Object.entries(FIELDS))('of %s holds ragdolls until they sleep', async (_, shape) => {
    const [field, [x, z] = [0, 0]] = [fieldOf(...shape), shape[2]];
    const crowd = await ragdollCrowd(gpu, { ground: field });
    const ids = Array.from({ length: 12 }, (_, i) => {
      const position = [x + Math.cos(i), field.heightAt(x, z) + 1.4, z + Math.sin(i)];
      const id = crowd.spawn({ position, yaw: i });
      crowd.ragdoll().start(id, { velocity: [3 * Math.sin(2 * i), 0, 3 * Math.cos(2 * i)] });
      return id;
    });
    for (let step = 0; step < 15; step++) {
      run(gpu.engine, 6 * STEP);
      for (const drawn of await readBodies(crowd, ids)) expect(depthInField(field, drawn)).toBeLessThan(0.02);
    }
    await runUntilAsleep(crowd, ids, 4);
    for (const drawn of await readBodies(crowd, ids))
      expect(Math.abs(depthInField(field, drawn))).toBeLessThan(0.02);
  });

  test('that is too steep for friction lets a ragdoll slide, until it is replaced', async () => {
    const cliff = createHeightfield({ heights: [200, -200, 200, -200], columns: 2, cellSize: 200, origin: [-100, -100] }); // prettier-ignore
    const crowd = await ragdollCrowd(gpu, { ground: cliff });
    const id = crowd.spawn({ position: [0, 1, 0] });
    crowd.ragdoll().start(id);
    run(gpu.engine, 2);
    const sliding = await centerOf(crowd, id);
    expect(sliding.y).toBeLessThan(-7);
    expect(sliding.y).toBeGreaterThan(-2 * sliding.x);

    const floor = sliding.y - 2;
    crowd.ragdoll().setGround({ heights: new Array(4).fill(floor), columns: 2 });
    await runUntilAsleep(crowd, id);
    expect((await centerOf(crowd, id)).y - floor).toBeCloseTo(0.15, 0.5);
  });
});

describe("the user's ground", () => {
  // `settings`, `bodies` and `gravity` are names of the solver's too.
  const wgsl = `
    @group(0) @binding(0) var<storage, read> settings: array<f32>;
    fn bodies(xz: vec2f) -> bool { return xz.x > settings[0]; }
    const gravity = 1.0;
    fn groundHeight(xz: vec2f) -> f32 { return select(gravity, settings[1], bodies(xz)); }`;
  const [WALL_AT, FLOOR] = [3, 1];
  const toSolid = ({ x, y }) => Math.min(y - FLOOR, WALL_AT - x);

  function walledCrowd() {
    const buffer = gpu.device.createBuffer({
      size: 16,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
    });
    gpu.device.queue.writeBuffer(buffer, 0, Float32Array.of(WALL_AT, 9));
    return ragdollCrowd(gpu, { ground: { wgsl, buffers: () => ({ settings: buffer }) } });
  }

  test('may have a wall, which stops a ragdoll and does not lift it', async () => {
    const crowd = await walledCrowd();
    const ids = [4, 12, 40].map((speed) => {
      const id = crowd.spawn({ position: [1.5, FLOOR + 0.3, 0], yaw: speed });
      crowd.ragdoll().start(id, { velocity: [speed, 0, 0] });
      return id;
    });
    for (let step = 0; step < 40; step++) {
      gpu.engine.update(STEP);
      for (const drawn of await readBodies(crowd, ids)) expect(depthIn(toSolid, drawn)).toBeLessThan(0.02);
    }
    await runUntilAsleep(crowd, ids);
    for (const id of ids) expect((await centerOf(crowd, id)).y).toBeLessThan(FLOOR + 0.8);
  });

  test('lets an arm that begins in a wall out through its face', async () => {
    const crowd = await walledCrowd();
    const id = crowd.spawn({ position: [WALL_AT - 0.6, FLOOR, 0] });
    crowd.ragdoll().start(id);
    gpu.engine.update(0);
    expect(depthIn(toSolid, (await readBodies(crowd, [id]))[0])).toBeGreaterThan(0.2);
    run(gpu.engine, 0.4);
    expect(depthIn(toSolid, (await readBodies(crowd, [id]))[0])).toBeLessThan(0.02);
    expect((await centerOf(crowd, id)).y).toBeLessThan(FLOOR + 1.1);
  });
});

test.each([
  [{ gravity: -1 }, 'gravity must be'],
  [{ gravity: [0, NaN, 0] }, 'gravity[1] must be'],
  [{ friction: 11 }, 'friction must be'],
  [{ ground: 0 }, 'a heightfield or { wgsl }'],
])('%o is refused', async (options, message) => {
  await expect(ragdollCrowd(gpu, options)).rejects.toThrow(message);
});

test('setGround is refused unless the ground is a heightfield', async () => {
  const crowd = await ragdollCrowd(gpu);
  expect(() => crowd.ragdoll().setGround({ heights: [0, 0, 0, 0], columns: 2 })).toThrow(
    'only a heightfield',
  );
});
