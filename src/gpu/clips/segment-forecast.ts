// In: a sample's time, rate and loop mode. Out: the segments of its clip that the GPU reads now, and will read next.
import { keyBefore } from '../../assets/sample-clip.js';
import { loopTime, ENTRY_KIND } from '../../blend-list/layout.js';

/** The GPU works out a sample's time in 32 bits. This bounds its error, as a share of the terms that it adds. */
const TIME_ROUNDING = 2 ** -20;
/** How many segments are listed past the present ones. */
const SEGMENTS_AHEAD = 4;

export interface Sample {
  /** Seconds, as in a blend list, and how long ago the blend list was written. */
  time: number;
  rate: number;
  elapsed: number;
  /** A `ENTRY_KIND`. */
  kind: number;
}

/**
 * Calls `visit` for each segment in the order in which the sample reaches it.
 *
 * @param borders Seconds: the start of each segment, and then the clip's end.
 * @param visit `delay` is in seconds of crowd time, and 0 for a segment that is needed now.
 * @returns The delay after which the sample may be in a segment that was not visited.
 */
export function forecastSegments(
  borders: Float32Array,
  { time, rate, elapsed, kind }: Sample,
  visit: (segment: number, delay: number) => void,
): number {
  const count = borders.length - 1;
  const duration = borders[count];
  const now = time + rate * elapsed;
  // A time below 0 is wrapped by adding a cycle to it.
  const wrap = rate < 0 || now < 0 ? duration : 0;
  const margin = (Math.abs(time) + Math.abs(rate * elapsed) + wrap) * TIME_ROUNDING;
  // The walk starts behind the sample, and counts clip seconds from there.
  const from = rate < 0 ? now + margin : now - margin;
  let direction = rate < 0 ? -1 : 1;
  const period = 2 * duration;
  if (kind === ENTRY_KIND.pingPong && from - Math.floor(from / period) * period > duration) direction *= -1;
  let position = loopTime(from, duration, kind);
  let segment = Math.min(keyBefore(borders, position), count - 1);
  let distance = 0;

  let delay = 0;
  for (let ahead = 0, visits = 0; visits <= 2 * count; visits++) {
    if (delay > 0 && ++ahead > SEGMENTS_AHEAD) return delay;
    visit(segment, delay);
    const exit = borders[direction > 0 ? segment + 1 : segment];
    distance += Math.abs(exit - position);
    position = exit;
    if (segment + direction >= 0 && segment + direction < count) segment += direction;
    else if (kind === ENTRY_KIND.none) break;
    else if (kind === ENTRY_KIND.pingPong) direction *= -1;
    else {
      segment = count - 1 - segment;
      position = duration - position;
    }
    // The margin grows as the sample moves on, so it arrives a little early.
    const gap = distance * (1 - 2 * TIME_ROUNDING) - 2 * margin;
    delay = gap > 0 ? gap / Math.abs(rate) : 0;
    if (delay === Infinity) break;
  }
  return Infinity;
}
