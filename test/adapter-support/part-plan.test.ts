import { expect, test } from 'vitest';
import { planParts } from '../../src/adapter-support/part-plan.js';

test("the lists' room follows the wearers, and not the number of parts", () => {
  const plan = planParts([0, 990, 1000, 700, 100], 1000, 500, Infinity);
  expect(plan).toEqual({ listed: [1, 3, 4], unworn: [2], maxRecords: 10 + 300 + 500 });
});

test('where the lists would not fit in a binding, the most worn parts go without', () => {
  expect(planParts([100, 990, 700], 1000, 1000, 400)).toEqual({
    listed: [1, 2],
    unworn: [],
    maxRecords: 310,
  });
});
