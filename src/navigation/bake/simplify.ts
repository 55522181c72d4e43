/**
 * Douglas-Peucker: the ends of a line, and as few of the other points as keep it close.
 *
 * @param error How far a point is from the segment between two others, where 1 is the most that is allowed.
 */
export function simplify<Point>(
  points: readonly Point[],
  error: (point: Point, from: Point, to: Point) => number,
): Point[] {
  const kept = [points[0]];
  const ends = [points.length - 1];
  for (let from = 0; ends.length > 0;) {
    const to = ends[ends.length - 1];
    let worst = -1;
    let worstError = 1;
    for (let index = from + 1; index < to; index++) {
      const value = error(points[index], points[from], points[to]);
      if (value <= worstError) continue;
      worst = index;
      worstError = value;
    }
    if (worst >= 0) ends.push(worst);
    else kept.push(points[(from = ends.pop()!)]);
  }
  return kept;
}
