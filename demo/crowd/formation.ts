// Where everyone belongs: in companies, on rings that wheel about the origin. The first characters are the innermost.
import { BLUE, GOLD, IVORY, ORANGE, RED, TEAL } from '../shared/colors.js';

export interface Post {
  /** Metres from the origin. */
  readonly radius: number;
  /** Radians about +Y at time 0. */
  readonly angle: number;
  /** Radians a second. */
  readonly turnRate: number;
  readonly tint: number[];
}

/** By ring, in metres a second. The sign is the direction. */
const PACES = [0, 1.1, -5, -1.1, 1.1, 0, -1.1, 5, 1.1, -1.1];
const TINTS = [IVORY, RED, GOLD, BLUE, TEAL, IVORY, RED, ORANGE, BLUE, GOLD, TEAL];
const FIRST_RADIUS = 2.6;
const RING_WIDTH = 5.4;
const LANES = 3;
const LANE_WIDTH = 1.25;
/** A company's ranks, with one left empty behind it. */
const RANKS = 9;

/** Every post in turn, without end. */
export function* posts(): Generator<Post, never> {
  for (let ring = 0; ; ring++) {
    const inner = FIRST_RADIUS + ring * RING_WIDTH;
    const pace = PACES[ring % PACES.length];
    const isRunning = Math.abs(pace) > 2;
    const ranks = Math.floor((2 * Math.PI * inner) / (isRunning ? 4.5 : 1.55));
    const turnRate = pace / (inner + LANE_WIDTH);
    const tint = TINTS[ring % TINTS.length];
    const stray = (): number => (Math.random() - 0.5) * (isRunning ? 0.8 : 0.15);
    for (let rank = 0; rank < ranks; rank++) {
      for (let lane = 0; lane < LANES && (rank + 1) % RANKS > 0; lane++) {
        const radius = inner + (lane + stray() / 2) * LANE_WIDTH;
        yield { radius, angle: ((rank + stray()) / ranks) * 2 * Math.PI, turnRate, tint };
      }
    }
  }
}
