// In: a joint's path over a loop, and how far it turns. Out: the frame that follows it at a constant velocity and yaw rate.
// A point on the ground is treated as the complex number z + ix, so that a yaw is a product and the fit is linear.

export type Point = readonly [x: number, z: number];

/** Near a whole turn the loop closes wherever the frame starts, so that closing it does not say where. */
const MIN_CLOSING_GAIN = 0.5;

const add = (a: Point, b: Point, factor = 1): Point => [a[0] + b[0] * factor, a[1] + b[1] * factor];
const scale = (a: Point, factor: number): Point => add([0, 0], a, factor);
const multiply = (a: Point, b: Point): Point => [a[0] * b[1] + a[1] * b[0], a[1] * b[1] - a[0] * b[0]];
const divide = (a: Point, b: Point): Point => scale(multiply(a, [-b[0], b[1]]), 1 / (b[0] ** 2 + b[1] ** 2));
const heading = (yaw: number): Point => [Math.sin(yaw), Math.cos(yaw)];

export const subtract = (a: Point, b: Point): Point => add(a, b, -1);
export const rotate = (point: Point, yaw: number): Point => multiply(point, heading(yaw));
export const mean = (points: readonly Point[]): Point =>
  points.reduce((sum, point) => add(sum, point, 1 / points.length), [0, 0]);

export interface SteadyFrames {
  /** x, y, z and yaw, for each of the positions. */
  readonly frames: Float64Array;
  /** The frame's velocity in its own space, per length of the loop. */
  readonly travel: Point;
}

/** A frame that stands still, and from which the joint is at `anchor` on average. */
export function standingFrames(positions: readonly Point[], anchor: Point, yaw: number): SteadyFrames {
  const [x, z] = subtract(mean(positions), rotate(anchor, yaw));
  return { frames: Float64Array.from(positions.flatMap(() => [x, 0, z, yaw])), travel: [0, 0] };
}

/**
 * The frame from which the joint ends where it began, and is at `anchor` on average.
 * @param positions Evenly spaced over the loop, with both of its ends.
 */
export function movingFrames(
  positions: readonly Point[],
  anchor: Point,
  startYaw: number,
  turn: number,
): SteadyFrames {
  const last = positions.length - 1;
  const yaws = positions.map((_, i) => startYaw + (turn * i) / last);
  // The frame's position is start + arc × travel.
  const arcs = yaws.map((yaw, i) => {
    const chord = turn === 0 ? i / last : (2 * Math.sin((yaw - startYaw) / 2)) / turn;
    return scale(heading((startYaw + yaw) / 2), chord);
  });
  const origins = positions.map((position, i) => subtract(position, rotate(anchor, yaws[i])));
  const meanInFrame = (points: readonly Point[]): Point =>
    mean(points.slice(1).map((point, i) => rotate(point, -yaws[i + 1])));
  // To centre the joint: travel = base - slope × start.
  const base = divide(meanInFrame(origins), meanInFrame(arcs));
  const slope = divide(meanInFrame(arcs.map(() => heading(0))), meanInFrame(arcs));
  // To close the loop: gain × start = gap.
  const gain = subtract(subtract(heading(0), heading(turn)), multiply(arcs[last], slope));
  const gap = subtract(subtract(origins[last], rotate(origins[0], turn)), multiply(arcs[last], base));
  const start =
    Math.hypot(...gain) > MIN_CLOSING_GAIN
      ? divide(gap, gain)
      : mean(origins.map((origin, i) => subtract(origin, multiply(arcs[i], base))));
  const travel = subtract(base, multiply(slope, start));
  // What then remains of the gap is spread over the loop.
  const remainder = subtract(gap, multiply(gain, start));
  const frames = arcs.flatMap((arc, i) => {
    const [x, z] = add(add(start, multiply(arc, travel)), remainder, i / last);
    return [x, 0, z, yaws[i]];
  });
  return { frames: Float64Array.from(frames), travel };
}
