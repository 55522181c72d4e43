// Where the benchmark's agents start, and where they are sent.
import { town, type Level } from '../../test/agents/levels.js';
import { createRandom } from '../controlled-crowd.js';

/** Metres. */
export const RADIUS = 0.25;
/** Metres per second. */
export const SPEED = 1.34;
/** Metres per second squared. */
export const ACCELERATION = 6;
/** Agents per square metre of a busy street. */
export const BUSY_STREET = 0.3;
/** The same for the largest crowds, whose town would otherwise take too long to bake. */
export const PACKED_STREET = 0.8;
/** Metres. */
const BLOCK = 20;
const STREET = 10;
const PITCH = BLOCK + STREET;
/** Metres between a start and the nearest wall. */
const MARGIN = 0.5;

/** World xyz for each agent. */
export interface Journeys {
  readonly starts: Float64Array;
  readonly goals: Float64Array;
}

/** A square of ground around the origin. */
export interface Ground {
  /** Metres along a side. */
  readonly size: number;
  /** Undefined for open ground. */
  readonly level: Level | undefined;
  isFree(x: number, z: number): boolean;
}

/** The smallest town whose streets hold this many at a density. */
export function townFor(count: number, density = BUSY_STREET): Ground {
  const blocks = 2 * Math.ceil(Math.sqrt(count / density / (PITCH ** 2 - BLOCK ** 2)) / 2 - 0.1) || 2;
  const size = blocks * PITCH + STREET;
  const isInStreet = (along: number): boolean =>
    Math.abs(((along + size / 2) % PITCH) - STREET / 2) < STREET / 2 - MARGIN;
  return {
    size,
    level: town({ blocks, block: BLOCK, street: STREET }),
    isFree: (x, z) =>
      Math.max(Math.abs(x), Math.abs(z)) < size / 2 - MARGIN && (isInStreet(x) || isInStreet(z)),
  };
}

export function openGroundFor(count: number): Ground {
  return { size: Math.sqrt(count / BUSY_STREET), level: undefined, isFree: () => true };
}

/** The xz of the free points of a square lattice, in no order. Each is moved a little, but keeps its distance from the others. */
function latticePoints({ size, isFree }: Ground, spacing: number): number[][] {
  const random = createRandom();
  const jitter = (): number => (random() - 0.5) * Math.max(spacing - 2 * RADIUS, 0);
  const points: number[][] = [];
  for (let x = -size / 2; x < size / 2; x += spacing) {
    for (let z = -size / 2; z < size / 2; z += spacing) {
      const point = [x + jitter(), z + jitter()];
      if (!isFree(point[0], point[1])) continue;
      // Neighbours in a crowd are seldom neighbours in memory.
      const other = Math.floor(random() * (points.length + 1));
      points.push(points[other]);
      points[other] = point;
    }
  }
  return points;
}

function toPositions(count: number, pointAt: (index: number) => readonly number[]): Float64Array {
  const positions = new Float64Array(count * 3);
  for (let i = 0; i < count; i++) [positions[i * 3], positions[i * 3 + 2]] = pointAt(i);
  return positions;
}

/** Agents all over the ground, each sent to one of `goalCount` places. */
export function spreadJourneys(ground: Ground, count: number, goalCount: number): Journeys {
  let points: number[][] = [];
  for (let spacing = ground.size / Math.sqrt(count); points.length < count; spacing *= 0.9)
    points = latticePoints(ground, spacing);
  return {
    starts: toPositions(count, (index) => points[index]),
    goals: toPositions(count, (index) => points[count - 1 - (index % goalCount)]),
  };
}

/** Agents that stand shoulder to shoulder around the origin, and are all sent there. */
export function gatheredJourneys(ground: Ground, count: number): Journeys {
  const points = latticePoints(ground, 2.2 * RADIUS);
  const distances = Float64Array.from(points, ([x, z]) => Math.abs(x) + Math.abs(z));
  const limit = distances.slice().sort()[count - 1];
  const nearest = points.filter((_, index) => distances[index] <= limit);
  return { starts: toPositions(count, (index) => nearest[index]), goals: new Float64Array(count * 3) };
}

/**
 * The mean speed at which agents have come nearer to their goals, as the crow flies. It throws if that is too low for a
 * crowd that is finding its way, since a step of agents that stand would look fast.
 */
export function checkProgress(
  who: string,
  { starts, goals }: Journeys,
  positions: ArrayLike<number>,
  seconds: number,
): number {
  let metres = 0;
  for (let at = 0; at < starts.length; at += 3) {
    metres += Math.hypot(goals[at] - starts[at], goals[at + 2] - starts[at + 2]);
    metres -= Math.hypot(goals[at] - positions[at], goals[at + 2] - positions[at + 2]);
  }
  const speed = metres / (starts.length / 3) / seconds;
  if (!(speed > SPEED / 5)) throw new Error(`${who}'s agents near their goals at only ${speed} m/s.`);
  return speed;
}
