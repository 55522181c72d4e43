// In a synced blend, each footstep fires once, whichever clip is the heaviest on either side of it.
import { blend2, blendSpace1D, blendSpace2D, clip, stateMachine } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { biped, makeClip, runFor, solo } from './rig.js';

/** Steps at 0.1 and 0.6 of a stride, `late` strides later. */
function gait(name, duration, late, { names = ['L', 'R'], strides = 1 } = {}) {
  const times = (phase) =>
    Array.from({ length: strides }, (_, i) => (((i + phase + strides) % strides) * duration) / strides);
  const events = {};
  names.forEach((step, i) => (events[step] = [...(events[step] ?? []), ...times(0.1 + i / 2 + late)]));
  return makeClip(name, duration, { events, markers: { a: times(0.3), b: times(0.8) } });
}

const character = biped(
  gait('slow', 1.1, 0),
  gait('late', 0.7, 0.05),
  gait('early', 0.9, -0.14),
  gait('long', 1.7, 0.08, { strides: 2 }),
  gait('plain', 1, 0, { names: ['step', 'step'] }),
  gait('plainLate', 0.6, 0.12, { names: ['step', 'step'] }),
  gait('arms', 1, 0, { names: ['up', 'down'] }),
  gait('armsLate', 0.8, 0.07, { names: ['up', 'down'] }),
);
const line = (names, options) =>
  blendSpace1D(
    'x',
    names.map((name, i) => [i / (names.length - 1), clip(name)]),
    options,
  );
const square = blendSpace2D(
  ['x', 'y'],
  ['slow', 'late', 'early', 'slow'].map((name, i) => [[i & 1, i >> 1], clip(name)]),
);

/** Gives every parameter a random value in each frame, and returns the names of the clips' own events. */
function steer({ crowd, id }, seed, frames, parameters = ['x']) {
  const random = seededRandom(seed);
  return Array.from({ length: frames }, () => {
    for (const name of parameters) crowd.parameter(name).set(id, random());
    return runFor(crowd, 1 / 60).flatMap(({ type, name }) => (type === 'event' ? name : []));
  }).flat();
}

const repeatsIn = (names) => names.filter((name, i) => name === names[i - 1]).length;

describe('left and right alternate', () => {
  test.each([
    ['in a 1D space', line(['slow', 'late'])],
    ['when one step lies across the end of the cycle', line(['slow', 'early', 'late'])],
    ['with smoothing', line(['slow', 'late'], { smoothing: 0.03 })],
    ['with markers that are not on the steps', line(['slow', 'late', 'early'], { sync: 'markers' })],
    ['with a clip of two strides', line(['slow', 'long'], { sync: 'markers' })],
    ['in a state', stateMachine({ states: { move: line(['slow', 'late']) } })],
    ['in a 2D space', square, ['x', 'y']],
    [
      'in nested blends',
      blend2('y', line(['slow', 'late']), line(['early', 'slow']), { sync: 'phase' }),
      ['x', 'y'],
    ],
  ])('%s', (_, graph, parameters = undefined) => {
    for (const speed of [1, -1]) {
      const played = solo({ character, graph });
      played.crowd.setSpeed(played.id, speed);
      const steps = steer(played, 1, 1500, parameters);
      expect(steps.length).toBeGreaterThan(45);
      expect(repeatsIn(steps)).toBe(0);
    }
  });

  test('in a masked layer and in its base', () => {
    const options = { sync: 'phase', mask: { subtrees: ['chest'] } };
    const graph = blend2(1, line(['slow', 'late']), line(['arms', 'armsLate']), options);
    const events = steer(solo({ character, graph }), 2, 1500);
    for (const names of [
      ['L', 'R'],
      ['up', 'down'],
    ]) {
      const own = events.filter((name) => names.includes(name));
      expect([own.length > 45, repeatsIn(own)]).toEqual([true, 0]);
    }
  });
});

test('steps with one name come twice in each cycle', () => {
  const played = solo({ character, graph: line(['plain', 'plainLate']) });
  const random = seededRandom(3);
  let [steps, cycles] = [0, 0];
  for (let frame = 0; frame < 1500; frame++) {
    const x = random();
    played.crowd.parameter('x').set(played.id, x);
    steps += played.run(1 / 60).filter((name) => name === 'step').length;
    cycles += 1 / 60 / (1 - x + 0.6 * x);
    // The earlier clip's steps are at 0.1 and 0.6, and the later clip's 0.12 after those.
    expect(steps).toBeGreaterThanOrEqual(Math.floor((cycles - 0.221) * 2) + 1);
    expect(steps).toBeLessThanOrEqual(Math.floor((cycles - 0.099) * 2) + 1);
  }
});

test('a step that has fired stays fired in a snapshot, and fires again in the next cycle', () => {
  const graph = line(['slow', 'late']);
  const first = solo({ character, graph });
  expect(first.run(0.12 * 1.1)).toEqual(['started slow', 'L']);
  first.crowd.parameter('x').set(first.id, 1);
  first.crowd.advance(0.001);
  const second = solo({ character, graph });
  second.crowd.restore(first.crowd.snapshot());
  for (const { run } of [first, second]) expect(run(0.8)).toEqual(['R', 'looped late', 'L']);
});
