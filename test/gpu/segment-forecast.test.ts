import { expect, test } from 'vitest';
import { forecastSegments } from '../../src/gpu/clips/segment-forecast.js';
import { seededRandom } from '../support/random.js';

/** Where a shader that rounds each operation to 32 bits samples. `kind` is 0 to repeat, 1 to hold, 2 for ping-pong. */
function shaderTime({ time, rate, kind }, elapsed, duration) {
  const f = Math.fround;
  const raw = f(time + f(rate * f(elapsed)));
  const period = kind === 2 ? 2 * duration : duration;
  const isInRange = kind === 1 || (raw >= 0 && raw <= period);
  const wrapped = isInRange ? raw : f(raw - f(Math.floor(f(raw / period)) * period));
  return Math.min(Math.max(kind === 2 && wrapped > duration ? f(period - wrapped) : wrapped, 0), duration);
}

test('property: a sample is never in a segment sooner than was forecast, even on a border', () => {
  const random = seededRandom(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const late = [];
  for (let round = 0; round < 3000; round++) {
    let end = 0;
    const borders = Float32Array.from({ length: 9 }, (_, i) => (end += i && 0.1 + random() * 40));
    const sample = {
      time: Math.fround(pick([pick([...borders]), random() * end])),
      rate: Math.fround(pick([0, 1, -1, 1e4 * (random() - 0.5), random() - 0.5])),
      elapsed: pick([0, random() * 400]),
      kind: pick([0, 1, 2]),
    };
    const delays = new Map();
    const horizon = forecastSegments(borders, sample, (segment, delay) => {
      if (!delays.has(segment)) delays.set(segment, delay);
    });
    const probes = [
      0,
      random() * Math.min(horizon, 100),
      ...[...delays.values()].map((at) => at * 0.9999999),
    ];
    for (const delay of probes) {
      const time = shaderTime(sample, sample.elapsed + delay, borders[8]);
      const segment = borders.subarray(0, 8).findLastIndex((start) => start <= time);
      if (!(delays.get(segment) <= delay)) late.push({ sample, delay, segment });
    }
  }
  expect(late.slice(0, 3)).toEqual([]);
});
