import { footPlacement } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { move, walker } from '../locomotion/walking.js';
import { useEngine } from '../support/engine.js';
import { overFrames, slideOf, spawnTwins, traceLegs } from './foot-trace.js';
import { pose, worst } from './posing.js';
import { fieldOf, stairs } from './terrain.js';

const gpu = useEngine();
const PERSON = walker();
const FEET = ['LeftFoot', 'RightFoot'];

/** Metres a second. A jump of one riser in a frame of 1/60 s would be 10. */
const MAX_CLIMB_RATE = 3.6;

const climbRateOf = (trace, part) =>
  worst(
    overFrames(trace, (sample, previous) => {
      return Math.abs(sample.placed[part].y - previous.placed[part].y) / (sample.time - previous.time);
    }),
  );

/** Walks at 1 m/s, with the character on a ramp along the stairs, or else on the treads. */
async function climb(flight, { ground = flight, heading = 0, size = 1, lock, steps, onTreads, onFrame }) {
  // Edges are not looked for in a smooth heightfield, so a field with steps must undo that when it is swapped in.
  const first = ground.heights ? fieldOf(() => 0) : ground.wgsl ? { wgsl: ground.wgsl } : ground;
  const modifiers = [footPlacement({ ground: first, lock })];
  const crowd = await gpu.crowd({ character: PERSON, graph: move(), modifiers });
  if (ground.heights) crowd.modifier('footPlacement').configure({ ground });
  const ids = spawnTwins(crowd, { scale: size, yaw: heading, position: [0, 0, 0.05 * size] });
  crowd.setMotion(ids, { velocity: [Math.sin(heading) * size, 0, Math.cos(heading) * size] });
  const each = () => {
    const [x, , z] = crowd.position(ids[0]);
    crowd.setTransform(ids, { position: [x, (onTreads ? flight.heightAt : flight.rampAt)(x, z), z] });
    onFrame?.(crowd, ids[1]);
  };
  // The start of the walk is not on trial.
  gpu.engine.advance(1);
  return traceLegs(crowd, ids, { seconds: 2.5, steps, each });
}

describe('on stairs, feet neither jump nor enter a step, and planted feet are on a tread', () => {
  test.each([
    ['up', {}],
    ['down', { heading: Math.PI }],
    ['across', { heading: 1 }],
    ['with the character jumping from tread to tread', { onTreads: true }],
    ['at 30 frames a second', { steps: [1 / 30] }],
    ['at 144 frames a second', { steps: [1 / 144], heading: 2.6 }],
    ['at scale 4', { size: 4 }],
    ['steep ones', { riser: 0.2, tread: 0.27 }],
    ['of a heightfield', { isField: true }],
    ['up, locked', { lock: true }],
    ['down, locked', { lock: true, heading: Math.PI }],
  ])('%s', async (_, { riser = 0.17, tread = 0.32, isField, ...options }) => {
    const { size = 1 } = options;
    const flight = stairs(riser * size, tread * size);
    const ground = isField ? fieldOf(flight.heightAt, { cellSize: 0.02, side: 8.96 }) : flight;
    const trace = await climb(flight, { ground, ...options });
    for (const part of ['contact', 'ankle', 'hip'])
      expect(climbRateOf(trace, part)).toBeLessThan(MAX_CLIMB_RATE * size);

    const clearanceOf = ({ x, y, z }) => (y - ground.heightAt(x, z)) / size;
    for (const samples of trace) {
      expect(Math.min(...samples.map(({ placed }) => clearanceOf(placed.contact)))).toBeGreaterThan(-0.01);
      // A planted sole may rest on its heel, with the toes over a lower tread. It may take a few frames to come down.
      const isResting = ({ placed: { contact } }) =>
        Math.abs(contact.y / size / riser - Math.round(contact.y / size / riser)) * riser < 0.01;
      const planted = samples.filter(({ height }) => height < 0.002);
      expect(planted.filter(isResting).length / planted.length).toBeGreaterThan(0.85);
    }
    if (options.lock) expect(slideOf(trace, 'placed', 0.002, 0)[1]).toBeLessThan(0.1);
  });
});

describe("with the game's hits", () => {
  test('a foot that crosses an edge does not jump', async () => {
    const flight = stairs(0.17, 0.32);
    const onFrame = (crowd, id) => {
      const hits = FEET.flatMap((foot) => {
        const [x, , z] = crowd.jointMatrix(id, foot).slice(12);
        return [x, flight.heightAt(x, z), z, 0, 1, 0];
      });
      crowd.modifier('footPlacement').set(id, 'hits', hits);
    };
    expect(climbRateOf(await climb(flight, { ground: 'hits', onFrame }), 'contact')).toBeLessThan(
      MAX_CLIMB_RATE,
    );
  });

  test('a standing foot goes to a new hit at once', async () => {
    const crowd = await gpu.crowd({
      character: PERSON,
      graph: move(),
      modifiers: [footPlacement({ ground: 'hits' })],
    });
    const id = crowd.spawn();
    for (const height of [0, 0.2, -0.1]) {
      crowd.modifier('footPlacement').set(id, 'hits', [0, height, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0]);
      expect((await pose(crowd, id, 1 / 60)).at('LeftToeBase').y).toBeCloseTo(height, 3);
    }
  });
});

test('a hill is no edge: at a run, the ground ahead changes nothing', async () => {
  const heightAt = (z) => 0.4 * Math.sin(z);
  const wgsl = 'fn groundHeight(xz: vec2f) -> f32 { return 0.4 * sin(xz.y); }';
  const hipHeights = [];
  // Hits tell only of the ground under each foot.
  for (const ground of [{ wgsl }, 'hits']) {
    const crowd = await gpu.crowd({
      character: PERSON,
      graph: move(),
      modifiers: [footPlacement({ ground })],
    });
    const ids = spawnTwins(crowd);
    crowd.setMotion(ids, { velocity: [0, 0, 4] });
    const each = () => {
      const z = crowd.position(ids[0])[2];
      crowd.setTransform(ids, { position: [0, heightAt(z), z] });
      const places = FEET.map((foot) => crowd.jointMatrix(ids[0], foot)[14]);
      const hits = places.flatMap((at) => [0, heightAt(at), at, 0, 1, -0.4 * Math.cos(at)]);
      if (ground === 'hits') crowd.modifier('footPlacement').set(ids[1], 'hits', hits);
    };
    hipHeights.push(
      (await traceLegs(crowd, ids, { seconds: 1.6, each }))[0].map(({ placed }) => placed.hip.y),
    );
  }
  expect(worst(hipHeights[0].map((height, frame) => Math.abs(height - hipHeights[1][frame])))).toBeLessThan(
    0.015,
  );
});
