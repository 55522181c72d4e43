// In: the fitted bodies. Out: the few pairs that are kept from passing through each other.
import { vec3d } from '../../common/math/index.js';
import type { RagdollBody } from '../model.js';
import { distanceBetweenAxes, type Capsule } from './geometry.js';

const MAX_PAIRS = 20;

export function collidingPairs(bodies: readonly RagdollBody[]): [number, number][] {
  const capsules: Capsule[] = bodies.map(({ start, end, radius }) => ({
    start: [...start],
    end: [...end],
    radius,
  }));
  const pairs: { pair: [number, number]; score: number }[] = [];
  bodies.forEach((body, b) => {
    for (let a = 0; a < b; a++) {
      const reach = capsules[a].radius + capsules[b].radius;
      if (body.parent === a || distanceBetweenAxes(capsules[a], capsules[b]) < reach) continue;
      pairs.push({ pair: [a, b], score: reach / vec3d.distance(capsules[a].start, capsules[b].start) });
    }
  });
  return pairs
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_PAIRS)
    .map(({ pair }) => pair);
}
