// Shortest paths among a level's boxes, from a visibility graph. It knows nothing of navigation meshes.
import { seededRandom } from '../support/random.js';
import { ground, wall, type Box, type Level } from './levels.js';

type Point = readonly [x: number, z: number];

/** `blocks` by `blocks` buildings of uneven sizes, with a few squares, so that no two ways are equally long. */
export function unevenTown(blocks: number, pitch = 16, seed = 1): Level {
  const random = seededRandom(seed);
  const size = blocks * pitch;
  const setback = (): number => pitch * (0.08 + 0.2 * random());
  const buildings: Box[] = [];
  for (let x = -size / 2; x < size / 2; x += pitch)
    for (let z = -size / 2; z < size / 2; z += pitch)
      if (random() > 0.1)
        buildings.push(wall(x + setback(), z + setback(), x + pitch - setback(), z + pitch - setback()));
  return ground(size, size, buildings);
}

/** Returns a function that gives the length of the shortest path that keeps `radius` from every box above the ground. */
export function shortestPaths({ boxes }: Level, radius: number): (start: Point, end: Point) => number {
  const blocks = boxes
    .filter(({ max }) => max[1] > 0)
    .map(({ min, max }) => [min[0] - radius, min[2] - radius, max[0] + radius, max[2] + radius]);
  const corners = blocks.flatMap(([x0, z0, x1, z1]): Point[] => [
    [x0, z0],
    [x0, z1],
    [x1, z0],
    [x1, z1],
  ]);
  const stretch = (a: Point, b: Point): number =>
    blocks.some((block) => crosses(a, b, block)) ? Infinity : Math.hypot(a[0] - b[0], a[1] - b[1]);
  const stretches = corners.map((a) => corners.map((b) => stretch(a, b)));

  return (start, end) => {
    const distances = corners.map((corner) => stretch(start, corner));
    const open = new Set(corners.keys());
    let shortest = stretch(start, end);
    while (open.size > 0) {
      const nearest = [...open].reduce((a, b) => (distances[b] < distances[a] ? b : a));
      open.delete(nearest);
      shortest = Math.min(shortest, distances[nearest] + stretch(corners[nearest], end));
      for (const other of open)
        distances[other] = Math.min(distances[other], distances[nearest] + stretches[nearest][other]);
    }
    return shortest;
  };
}

/** Whether a segment passes through the inside of a rectangle. */
function crosses(a: Point, b: Point, block: number[]): boolean {
  let [enter, leave] = [0, 1];
  for (const axis of [0, 1]) {
    const shares = [block[axis] + 1e-6, block[axis + 2] - 1e-6].map(
      (side) => (side - a[axis]) / (b[axis] - a[axis]),
    );
    enter = Math.max(enter, Math.min(...shares));
    leave = Math.min(leave, Math.max(...shares));
  }
  return enter < leave;
}
