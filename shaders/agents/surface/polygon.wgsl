// The geometry of one polygon of the navigation mesh. Seen from above, it is convex.

// A point this far outside a polygon still counts as on it. It covers the rounding of level space. In metres.
const SURFACE_TOLERANCE = 0.002;
// The same for heights, which a slope magnifies.
const HEIGHT_TOLERANCE = 0.01;
// Two heights that differ by less than this are on the same floor. In metres.
const SAME_FLOOR = 0.75;
// A portal that is only this much farther than a wall is as near. Otherwise rounding could stop a slide at a vertex.
const TIE_TOLERANCE = 1e-4;
const FAR = 1e30;

struct SurfaceHeight {
  height: f32,
  // The rise per metre of x and of z.
  slope: vec2f,
}

struct OutlinePoint {
  isInside: bool,
  // From the given point to the nearest point of the outline.
  offset: vec2f,
  // The polygons beyond the edges that the nearest point is on: two at a vertex. NO_POLYGON fills the rest.
  beyond: vec2u,
}

// The point of the outline that is nearest to `origin + offset`. The two are kept apart, so that a small offset is not
// rounded away. `ignored` is a neighbour to leave out of `beyond`.
fn nearestOnOutline(record: u32, origin: vec2f, offset: vec2f, ignored: u32) -> OutlinePoint {
  let count = edgeCount(record);
  var nearest = OutlinePoint(false, vec2f(sqrt(FAR)), vec2u(NO_POLYGON));
  // Of the two nearest portals.
  var portalsSquared = vec2f(FAR);
  var start = (edgeStart(record, 0u) - origin) - offset;
  for (var edge = 0u; edge < count; edge++) {
    let end = (edgeStart(record, edge + 1u) - origin) - offset;
    let point = nearestOnEdge(start, end);
    let squared = dot(point, point);
    if (squared < dot(nearest.offset, nearest.offset)) { nearest.offset = point; }
    let neighbor = edgeNeighbor(record, edge);
    if (neighbor != NO_POLYGON && neighbor != ignored) {
      if (squared < portalsSquared.x) {
        nearest.beyond = vec2u(neighbor, nearest.beyond.x);
        portalsSquared = vec2f(squared, portalsSquared.x);
      } else if (squared < portalsSquared.y) {
        nearest.beyond.y = neighbor;
        portalsSquared.y = squared;
      }
    }
    nearest.isInside = nearest.isInside != crossesRay(start, end);
    start = end;
  }
  let isTied = sqrt(portalsSquared) <= vec2f(length(nearest.offset) + TIE_TOLERANCE);
  nearest.beyond = select(vec2u(NO_POLYGON), nearest.beyond, isTied);
  return nearest;
}

// Whether an edge crosses the ray from (0, 0) along +x. An odd count of such edges means inside. A test of each
// edge's side would not do: far from the origin, rounding can turn a short edge so that its line cuts the polygon.
fn crossesRay(start: vec2f, end: vec2f) -> bool {
  let rises = end.y > 0.0;
  return (start.y > 0.0) != rises && (start.x * end.y > start.y * end.x) == rises;
}

// The point of an edge that is nearest to (0, 0).
fn nearestOnEdge(start: vec2f, end: vec2f) -> vec2f {
  let along = end - start;
  let normal = edgeNormal(start, end);
  let foot = normal * (dot(start, normal) / max(dot(along, along), 1e-12));
  return select(select(foot, end, dot(end, along) <= 0.0), start, dot(start, along) >= 0.0);
}

// From a point to the nearest point of a polygon, seen from above.
fn offsetToPolygon(record: u32, point: vec2f) -> vec2f {
  let nearest = nearestOnOutline(record, point, vec2f(), NO_POLYGON);
  return select(nearest.offset, vec2f(), nearest.isInside);
}

// The surface at a point that is on the polygon.
fn polygonHeight(record: u32, point: vec2f) -> SurfaceHeight {
  let center = polygonCenter(record);
  let offset = vec3f(point - center.xz, 1.0);
  let heights = surface[record + POLYGON_HEIGHTS];
  var triangle = 0u;
  if (heights != 0u) {
    triangle = findTriangle(heights, offset);
  }
  let slope = surfaceVec2(select(triangle + TRIANGLE_HEIGHT, record + POLYGON_SLOPE, triangle == 0u));
  let atCenter = select(surfaceFloat(triangle + TRIANGLE_HEIGHT + 2u), center.y, triangle == 0u);
  return SurfaceHeight(dot(slope, offset.xy) + atCenter, slope);
}

// The address of the triangle that a point is in, or least outside of.
// `offset` is x and z from the polygon's centre, and 1.
fn findTriangle(heights: u32, offset: vec3f) -> u32 {
  let side = surface[heights + HEIGHTS_SIDE];
  let inCells = (offset.xy - surfaceVec2(heights + HEIGHTS_CORNER)) * surfaceVec2(heights + HEIGHTS_SCALE);
  let cell = vec2u(clamp(inCells, vec2f(0.0), vec2f(f32(side) - 1.0)));
  let list = heights + HEIGHTS_CELLS + cell.y * side + cell.x;
  let end = surface[list + 1u];

  var best = 0u;
  var bestMargin = -FAR;
  for (var entry = surface[list]; entry < end && bestMargin < 0.0; entry++) {
    let triangle = heights + surface[heights + entry];
    let u = dot(surfaceVec3(triangle + TRIANGLE_U), offset);
    let v = dot(surfaceVec3(triangle + TRIANGLE_V), offset);
    let margin = min(min(u, v), 1.0 - u - v);
    best = select(best, triangle, margin > bestMargin);
    bestMargin = max(bestMargin, margin);
  }
  return best;
}

// `version` is DIRECTORY_CURRENT or DIRECTORY_PREVIOUS. `point.polygon` may be any number.
fn isOnPolygon(version: u32, point: SurfacePoint) -> bool {
  let record = polygonRecordIn(version, point.polygon);
  if (record == 0u) { return false; }
  if (length(offsetToPolygon(record, point.position.xz)) > SURFACE_TOLERANCE) { return false; }
  return abs(polygonHeight(record, point.position.xz).height - point.position.y) <= HEIGHT_TOLERANCE;
}
