import { add2, add3, blend2, blend3, blendSpace1D, blendSpace2D, clip, parseGraph, sub2 } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { solo } from '../control/rig.js';

const [idle, walk, run] = ['idle', 'walk', 'run'].map((name) => clip(name));

/** Each kind of node that smooths, arranged so that the weight of `walk` is the parameter x. */
const NODES = {
  blend2: (options) => blend2('x', idle, walk, options),
  blend3: (options) => blend3('x', run, idle, walk, options),
  add2: (options) => add2('x', idle, walk, options),
  add3: (options) => add3('x', run, idle, walk, options),
  blendSpace1D: (options) =>
    blendSpace1D(
      'x',
      [
        [0, idle],
        [1, walk],
      ],
      options,
    ),
  blendSpace2D: (options) =>
    blendSpace2D(
      ['x', 'y'],
      [
        [[0, 0], idle],
        [[1, 0], walk],
        [[0, 1], run],
      ],
      options,
    ),
};

/** The weight of `walk`, some seconds after x has dropped from 1 to 0. */
function weightAfter(graph, seconds) {
  const { crowd, id, run: advance, weights } = solo({ graph });
  crowd.parameter('x').set(id, 1);
  weights();
  crowd.parameter('x').set(id, 0);
  advance(seconds, 1 / 60);
  return Object.entries(weights()).find(([name]) => name.includes('walk'))[1];
}

test.each(Object.keys(NODES))('%s closes half of the gap in each halfLife', (type) => {
  for (const seconds of [0.2, 0.3, 0.6])
    expect(weightAfter(NODES[type]({ halfLife: 0.2 }), seconds)).toBeCloseTo(2 ** (-seconds / 0.2), 2);
});

test('smoothing is a time constant', () => {
  expect(weightAfter(NODES.blend2({ smoothing: 0.2 }), 0.2)).toBeCloseTo(Math.exp(-1), 3);
});

test('stored JSON keeps halfLife as it was written, and plays by it', () => {
  const node = NODES.blend2({ halfLife: 0.2 });
  const text = JSON.stringify(parseGraph(node));
  expect(JSON.parse(text)).toEqual({ version: 1, root: NODES.blend2({ halfLife: 0.2 }) });
  expect(weightAfter(parseGraph(text), 0.2)).toBeCloseTo(0.5, 3);
  solo({ graph: node });
  expect(node).toEqual(NODES.blend2({ halfLife: 0.2 }));
});

test('a snapshot of a graph with smoothing restores into the graph with the equal halfLife', () => {
  const before = solo({ graph: NODES.blend2({ smoothing: 0.25 / Math.LN2 }) });
  before.crowd.parameter('x').set(before.id, 1);
  const after = solo({ graph: NODES.blend2({ halfLife: 0.25 }) });
  after.crowd.restore(before.crowd.snapshot());
  expect(after.crowd.activeClips(before.id)).toEqual(before.crowd.activeClips(before.id));
});

test.each([
  [{ halfLife: 0.1, smoothing: 0.1 }, /^graph: both halfLife and smoothing are given/],
  [{ halfLife: -1 }, /^graph\.halfLife: expected >=0, not -1/],
])('%j is refused', (options, message) => {
  expect(() => parseGraph(sub2('x', idle, walk, options))).toThrow(message);
});
