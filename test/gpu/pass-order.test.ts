import fc from 'fast-check';
import { expect, test } from 'vitest';
import { orderPasses } from '../../src/gpu/passes/pass.js';

const pass = (name, ...after) => ({ name, after, encode() {} });

test('every pass that is needed is listed once, after all that it depends on', () => {
  const graphs = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.array(fc.nat(), { maxLength: 3 })), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(graphs, (rows) => {
      const passes = [];
      for (const [name, picks] of rows)
        passes.push(
          pass(name, ...(passes.length > 0 ? picks.map((pick) => passes[pick % passes.length]) : [])),
        );
      const ordered = orderPasses(passes.toReversed());
      expect(ordered).toHaveLength(passes.length);
      for (const each of passes)
        for (const earlier of each.after)
          expect(ordered.indexOf(earlier)).toBeLessThan(ordered.indexOf(each));
    }),
    { seed: 1 },
  );
});

test('passes of one name are next to each other across crowds', () => {
  const crowd = () => pass('pose', pass('cull'));
  const modified = () => pass('pose', pass('modifiers', pass('cull')));
  expect(orderPasses([crowd(), modified(), crowd(), modified()]).map(({ name }) => name)).toEqual([
    ...['cull', 'cull', 'cull', 'cull'],
    ...['pose', 'pose', 'modifiers', 'modifiers'],
    ...['pose', 'pose'],
  ]);
});

test('a circle of dependencies is cut, and no pass is lost', () => {
  const first = pass('first');
  const second = pass('second', first);
  first.after.push(second);
  expect(orderPasses([second])).toEqual([first, second]);
});
