// In: one polygon, which may be concave and not quite flat. Out: its triangles, wound as the polygon is.
import earcut from 'earcut';

/** Clipping ears cannot pause, and at worst takes time that grows with the square of the corners. */
export const MAX_CLIPPED_CORNERS = 4096;

/** `coordinate(corner, axis)` gives the polygon's points. Returns at most `count - 2` triangles of its corners. */
export function triangulate(count: number, coordinate: (corner: number, axis: number) => number): number[] {
  const outline = count > 3 && count <= MAX_CLIPPED_CORNERS ? flatten(count, coordinate) : undefined;
  const isConvexAt = (corner: number): boolean =>
    !outline || turn(outline, (corner + count - 1) % count, corner, (corner + 1) % count) >= 0;
  const triangles: number[] = [];
  let corner = 0;
  while (corner < count && isConvexAt(corner)) corner++;
  if (corner === count || count === 4) {
    // A fan from the only concave corner of a quad stays inside it.
    const first = corner % count;
    for (let i = 1; i < count - 1; i++) triangles.push(first, (first + i) % count, (first + i + 1) % count);
    return triangles;
  }
  const ears = earcut(outline!);
  for (let at = 0; at < ears.length; at += 3) {
    const [a, b, c] = ears.slice(at, at + 3);
    triangles.push(...(turn(outline!, a, b, c) >= 0 ? [a, b, c] : [a, c, b]));
  }
  return triangles;
}

/** The corners as xy pairs, counter-clockwise, seen along the axis from which the polygon looks largest. */
function flatten(count: number, coordinate: (corner: number, axis: number) => number): number[] {
  const areas = [0, 1, 2].map((axis) => {
    const [x, y] = [(axis + 1) % 3, (axis + 2) % 3];
    let area = 0;
    for (let from = count - 1, to = 0; to < count; from = to++)
      area += (coordinate(from, x) - coordinate(to, x)) * (coordinate(from, y) + coordinate(to, y));
    return area;
  });
  const axis = areas.reduce(
    (best, area, index) => (Math.abs(area) > Math.abs(areas[best]) ? index : best),
    0,
  );
  const outline: number[] = [];
  for (let corner = 0; corner < count; corner++)
    outline.push(
      coordinate(corner, (axis + 1) % 3) * Math.sign(areas[axis]),
      coordinate(corner, (axis + 2) % 3),
    );
  return outline;
}

/** Positive if the path from a over b to c turns left. */
function turn(xy: readonly number[], a: number, b: number, c: number): number {
  const [x, y] = [xy[b * 2], xy[b * 2 + 1]];
  return (x - xy[a * 2]) * (xy[c * 2 + 1] - y) - (y - xy[a * 2 + 1]) * (xy[c * 2] - x);
}
