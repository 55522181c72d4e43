import { readFileSync } from 'node:fs';
import {
  blend2,
  blendSpace1D,
  blendSpace2D,
  clip,
  oneShot,
  parseGraph,
  PhalanxError,
  stateMachine,
  timeScale,
} from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { graphJsonSchema, SCHEMA_PATH } from '../../tools/graph-json-schema.js';
import { pickFrom, randomGraph } from '../control/random-graph.js';
import { biped, solo } from '../control/rig.js';
import { seededRandom } from '../support/random.js';

const character = biped();
const walk = clip('walk');
const machine = (transition) =>
  stateMachine({
    states: { a: walk, b: walk },
    transitions: [transition].flat(),
    parameters: { speed: 2, up: true },
  });
const cyclic = blend2('x', walk, walk);
cyclic.b = timeScale(1, cyclic);

test.each([
  [
    blendSpace1D('x', [
      [0, walk],
      [1, clip('rnu')],
    ]),
    /^graph\.points\[1\]: no clip "rnu".*Known: "idle"/,
  ],
  [
    blend2(1, walk, walk, { mask: { subtrees: ['Chest'] } }),
    /^graph\.mask\.subtrees\[0\]: no joint "Chest".*mean "chest"/,
  ],
  [blend2(1, walk, walk, { mask: {} }), /mask is empty/],
  [blend2(1, walk, 'run'), /^graph\.b: expected a node, such as clip\("run"\)/],
  [clip('walk', { lop: 'none' }), /^graph: unknown option "lop". Did you mean "loop"/],
  [clip('walk', { speed: NaN }), /^graph\.speed: expected number/],
  [clip('attack', { section: ['from', 'too'] }), /no marker "too".*mean "to"/],
  [{ type: 'blend', amount: 1 }, /^graph\.type: no kind of node "blend"/],
  [machine({ from: 'a', to: 'c' }), /^graph\.transitions\[0\]\.to: no state "c"/],
  [machine({ from: 'a' }), /^graph\.transitions\[0\]: "to" is missing/],
  [machine({ from: 'a', to: 'b', fdae: 1 }), /unknown option "fdae"/],
  [machine({ from: 'a', to: 'b', when: 'sped > 1' }), /^graph\.transitions\[0\]\.when: .*mean "speed"/],
  [machine({ from: 'a', to: 'b', when: 'speed >' }), /cannot read "speed >"/],
  [machine({ from: 'a', to: 'b', when: 'speed.constructor' }), /cannot read/],
  [machine({ from: 'a', to: 'b', trigger: 'speed' }), /must be a trigger/],
  [machine({ from: 'a', to: 'b', curve: [0, 0.5] }), /end at 1/],
  [
    machine([
      { from: 'a', to: 'b', auto: true },
      { from: 'b', to: 'a', auto: true },
    ]),
    /cycle that takes no time: a -> b -> a/,
  ],
  [cyclic, /^graph\.b\.input: a cycle/],
  [oneShot('s', oneShot('s', walk, walk), walk), /another node .* named "s"/],
  [
    blendSpace1D('x', [
      [1, walk],
      [1, walk],
    ]),
    /lies where points\[0\] does/,
  ],
  [blendSpace1D('x', [[1, clip('idle')]], { sync: 'markers' }), /no marker in common/],
  [blendSpace2D(['x', 'y'], [[[0, 0], walk]], { triangles: [[0, 1, 2]] }), /only points 0 to 0/],
  [
    { version: 1, parameters: { speed: 0 }, root: blend2('sped', walk, walk) },
    /^graph\.root: no parameter "sped"/,
  ],
  [{ version: 2, root: walk }, /reads version 1/],
  ['<html>', /not JSON/],
])('refusal %# names the place and the remedy', (graph, message) => {
  expect(() => solo({ character, graph })).toThrow(
    expect.objectContaining({ code: 'invalid-graph', message: expect.stringMatching(message) }),
  );
});

test('a graph that is too deep, or that doubles at each level, is refused at once', () => {
  let [deep, wide] = [walk, walk];
  for (let i = 0; i < 1e5; i++) deep = timeScale(1, deep);
  for (let i = 0; i < 50; i++) wide = blend2('x', wide, wide);
  for (const graph of [deep, wide])
    expect(() => parseGraph(graph)).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
});

test.each([
  ['speed > 1 + 0.5 * 2', false],
  ['(speed > 1) == up && !(speed != 2)', true],
  ['abs(-speed) % 2 == 0 && min(speed, 1) < max(0, speed / 1)', true],
  ['false || 0 / 0', false],
])('%s is %s', (when, holds) => {
  const { crowd, id } = solo({ character, graph: machine({ from: 'a', to: 'b', when }) });
  expect(crowd.state(id)).toBe(holds ? 'b' : 'a');
});

test('names such as __proto__ are only names', () => {
  const text = `{"type":"stateMachine","parameters":{"__proto__":true},"transitions":[{"from":"constructor","to":"__proto__","when":"__proto__"}],
    "states":{"constructor":{"type":"rest"},"__proto__":{"type":"clip","clip":"walk"}}}`;
  const { crowd, id } = solo({ character, graph: text });
  expect([crowd.state(id), crowd.parameter('__proto__').get(id)]).toEqual(['__proto__', 1]);
  expect(() => crowd.parameter('toString')).toThrow(/no parameter/);
});

test('graphs round-trip through JSON, and the published schema is current', () => {
  for (let seed = 0; seed < 20; seed++) {
    const { graph } = randomGraph(seededRandom(seed));
    expect(parseGraph(JSON.stringify(parseGraph(graph)))).toEqual(graph);
  }
  expect(JSON.parse(readFileSync(SCHEMA_PATH, 'utf8')), 'run `npx tsx tools/graph-json-schema.ts`').toEqual(
    graphJsonSchema(),
  );
});

function playsOrIsRefused(graph) {
  try {
    const { crowd, id } = solo({ character, graph });
    crowd.advance(0.7);
    return crowd.activeClips(id).every(({ time, weight }) => Number.isFinite(time + weight))
      ? 'plays'
      : 'not finite';
  } catch (error) {
    if (error instanceof PhalanxError) return 'refused';
    throw new Error(JSON.stringify(graph), { cause: error });
  }
}

test('a mutated graph plays or gets a typed error', () => {
  const outcomes = new Set();
  for (let seed = 0; seed < 1500; seed++) {
    const random = seededRandom(seed);
    const pick = pickFrom(random);
    const graph = JSON.parse(JSON.stringify(randomGraph(random).graph));
    const places = [];
    JSON.stringify(graph, function (key, value) {
      if (key !== '') places.push([this, key]);
      return value;
    });
    const [owner, key] = pick(places);
    const [donor, donorKey] = pick(places);
    owner[key] = pick([
      undefined,
      null,
      0,
      -1,
      1e9,
      1e-300,
      '',
      'a',
      '__proto__',
      true,
      [],
      {},
      [[]],
      structuredClone(donor[donorKey]),
    ]);
    outcomes.add(playsOrIsRefused(graph));
  }
  expect([...outcomes].sort()).toEqual(['plays', 'refused']);
});

test('a mutated condition plays or gets a typed error', () => {
  const random = seededRandom(1);
  const pick = pickFrom(random);
  const tokens = [
    ...'()[]!-+*/%<>?:.,;&|"\'\\ 01e',
    'speed',
    'up',
    '&&',
    '==',
    'min(',
    'abs(',
    'this',
    'null',
    '()',
  ];
  const outcomes = new Set();
  for (let trial = 0; trial < 1500; trial++) {
    const parts = ['abs(', 'speed', ')', '>', '1', '&&', '!', 'up'];
    parts.splice(Math.floor(random() * 9), Math.floor(random() * 4), pick(tokens), pick(['', '', ...tokens]));
    outcomes.add(playsOrIsRefused(machine({ from: 'a', to: 'b', when: parts.join('') })));
  }
  outcomes.add(
    playsOrIsRefused(machine({ from: 'a', to: 'b', when: `${'('.repeat(500)}up${')'.repeat(500)}` })),
  );
  expect([...outcomes].sort()).toEqual(['plays', 'refused']);
});
