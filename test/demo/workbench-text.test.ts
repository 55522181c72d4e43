import { parseGraph } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { formatJson } from '../../demo/workbench/graph/format-json.js';
import { locateProblem } from '../../demo/workbench/graph/locate-problem.js';
import { allNodes } from '../../demo/workbench/graph/nodes.js';
import { suggestGraph } from '../../demo/workbench/graph/suggest-graph.js';

/** The part of the text that the editor would mark, for what `parseGraph` says of it. */
function marked(text) {
  try {
    parseGraph(text);
  } catch ({ message }) {
    const { start, end } = locateProblem(text, message);
    return text.slice(start, end);
  }
}

const walk = { type: 'clip', clip: 'walk' };

test.each([
  ['a missing comma', '{ "type": "clip" "clip": "a" }', '"clip"'],
  ['a trailing comma', '{ "type": "rest", }', '}'],
  ['a bare word', '{ "type": rest }', 'rest'],
  ['text cut short', '{ "type": "rest"', '"rest"'],
  ['no text', '', ''],
  ['endless nesting', '['.repeat(100_000), '['],
  ['a mistyped option', formatJson({ ...walk, lopo: 'none' }), '"lopo"'],
  [
    'a fault in the node of a point',
    formatJson({
      type: 'blendSpace1D',
      parameter: 'x',
      points: [
        [0, walk],
        [1, { ...walk, speed: true }],
      ],
    }),
    '"speed": true',
  ],
  [
    'a fault in a state with an awkward name',
    formatJson({
      version: 1,
      root: { type: 'stateMachine', states: { ok: walk, 'a: "b"[0]': { type: 'clop' } } },
    }),
    '"clop"',
  ],
])('the editor marks %s', (_, text, expected) => expect(marked(text)).toBe(expected));

test.each([
  [[]],
  [['animation_0']],
  [['Idle', 'Walk', 'Jump']],
  [['idle', 'run', 'strafe_left', 'strafe_right']],
])('the graph suggested for %j is well formed and plays them all', (clips) => {
  const text = suggestGraph(clips, false);
  expect(parseGraph(text)).toEqual(JSON.parse(text));
  expect([...text.matchAll(/"clip": "(.*?)"/g)].map(([, name]) => name)).toEqual(clips);
});

test('the nodes of a random choice are found and marked, and a layout is not taken for a node', () => {
  const choice = { type: 'randomChoice', choices: [walk, { ...walk, layout: null }], layout: walk };
  expect(allNodes(choice).map(({ node }) => node.type)).toEqual(['randomChoice', 'clip', 'clip']);
  expect(marked(formatJson({ ...choice, choices: [walk, { ...walk, speedSpread: 2 }] }))).toBe(
    '"speedSpread": 2',
  );
});
