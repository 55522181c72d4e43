import * as regrouped from 'wgpu-matrix';
import * as published from 'wgpu-matrix/dist/3.x/wgpu-matrix.module.js';
import { expect, test } from 'vitest';

const numbers = (seed) => Array.from({ length: 16 }, (_, i) => Math.sin(seed * 17 + i * i));

function outcome(run, inputs) {
  try {
    return run(...inputs.map((input) => (input > 0 ? numbers(input) : -input)));
  } catch (error) {
    return error.name;
  }
}

test.each(Object.keys(regrouped))('%s gives exactly what the published package does', (space) => {
  expect(regrouped[space]).not.toBe(published[space]);
  expect(Object.keys(regrouped[space]).sort()).toEqual(Object.keys(published[space]).sort());
  // A whole number stands for an array, and a negative one for a scalar.
  const calls = [[], [1], [1, 2], [1, -0.3], [1, 2, 3], [1, 2, -0.3], [-0.1, -0.2, -0.3, -0.4]];
  for (const name of Object.keys(published[space]).filter((name) => name !== 'random')) {
    for (const inputs of calls)
      expect(outcome(regrouped[space][name], inputs), name).toEqual(outcome(published[space][name], inputs));
  }
});
