// Reads a baked mesh through the public API.
import { expect } from 'vitest';
import type { Navigation } from '../../src/navigation/index.js';

/** World points every 5 cm along the outline of every polygon. */
export function outlinePoints(navigation: Navigation): number[][] {
  const { origin, positions, lines } = navigation.debugMesh();
  const points = [];
  for (let at = 0; at < lines.length; at += 2) {
    const [from, to] = [lines[at], lines[at + 1]].map((vertex) =>
      origin.map((start, axis) => start + positions[vertex * 3 + axis]),
    );
    const steps = Math.ceil(Math.hypot(to[0] - from[0], to[2] - from[2]) / 0.05);
    for (let step = 0; step < steps; step++)
      points.push(from.map((start, axis) => start + ((to[axis] - start) * step) / steps));
  }
  return points;
}

/** Seen from above, with floors that are over each other counted each. */
export function meshArea(navigation: Navigation): number {
  const { positions, triangles } = navigation.debugMesh();
  let area = 0;
  for (let at = 0; at < triangles.length; at += 3) {
    const [a, b, c] = [...triangles.subarray(at, at + 3)].map((vertex) => positions.subarray(vertex * 3));
    area += ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2;
  }
  return area;
}

/** By default, the mesh ends between one radius and a radius and a cell from a straight wall or ledge. */
export const MARGIN = { least: 0.25, most: 0.375 };

/** @param areaFor The area that is left if the mesh keeps a margin from every wall and ledge. */
export function expectArea(area: number, areaFor: (margin: number) => number): void {
  const limits = [areaFor(MARGIN.least), areaFor(MARGIN.most)];
  expect(area).toBeGreaterThan(least(limits) - 0.05);
  expect(area).toBeLessThan(greatest(limits) + 0.05);
}

export function pathLength({ points }: { points: number[][] }): number {
  return points
    .slice(1)
    .reduce((sum, [x, , z], at) => sum + Math.hypot(x - points[at][0], z - points[at][2]), 0);
}

export const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b));
export const greatest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b));
