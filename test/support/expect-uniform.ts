import { expect } from 'vitest';

/** The Kolmogorov–Smirnov test, at the 0.1% level. */
export function expectUniform(values, min, max) {
  const sorted = values.map((value) => (value - min) / (max - min)).sort((a, b) => a - b);
  expect([sorted[0] >= 0, sorted.at(-1) <= 1]).toEqual([true, true]);
  const distance = Math.max(...sorted.map((value, i) => Math.abs(value - (i + 0.5) / sorted.length)));
  expect(distance).toBeLessThan(1.95 / Math.sqrt(sorted.length));
}
