// Follows a straight line over the navigation mesh. Paths turn at its vertices, and agents slide along its walls, so a
// line that grazes a corner or a wall gets past.

// A point that is more polygons away than this is not in sight.
const MAX_SIGHT_POLYGONS = 64u;

// Whether a straight walk gets to `end`, and not to a floor above or below it.
fn isInSight(start: SurfacePoint, end: vec3f) -> bool {
  return isInSightIn(DIRECTORY_CURRENT, start, end);
}

// The polygon in which a straight walk to `end` arrives, or NO_POLYGON if a wall is in the way.
fn polygonInSight(start: SurfacePoint, end: vec2f) -> u32 {
  return polygonInSightIn(DIRECTORY_CURRENT, start, end);
}

fn isInSightIn(version: u32, start: SurfacePoint, end: vec3f) -> bool {
  let record = polygonRecordIn(version, polygonInSightIn(version, start, end.xz));
  if (record == 0u) { return false; }
  return abs(polygonHeight(record, end.xz).height - end.y) < SAME_FLOOR;
}

fn polygonInSightIn(version: u32, start: SurfacePoint, end: vec2f) -> u32 {
  let line = end - start.position.xz;
  if (length(line) <= SURFACE_TOLERANCE) { return start.polygon; }
  let direction = normalize(line);
  var polygon = start.polygon;
  for (var count = 0u; count < MAX_SIGHT_POLYGONS; count++) {
    let record = polygonRecordIn(version, polygon);
    if (record == 0u) { break; }
    let crossing = crossPolygon(record, end, direction);
    if (crossing.hasEnd) { return polygon; }
    polygon = crossing.next;
  }
  return NO_POLYGON;
}

struct LineInPolygon {
  hasEnd: bool,
  // The polygon beyond the portal by which the line leaves, or NO_POLYGON.
  next: u32,
}

// `direction` has unit length.
fn crossPolygon(record: u32, lineEnd: vec2f, direction: vec2f) -> LineInPolygon {
  let count = edgeCount(record);
  let aside = vec2f(-direction.y, direction.x);
  var crossing = LineInPolygon(false, NO_POLYGON);
  var bestMargin = -SURFACE_TOLERANCE;
  var isInside = false;
  var start = edgeStart(record, 0u) - lineEnd;
  for (var edge = 0u; edge < count; edge++) {
    let neighbor = edgeNeighbor(record, edge);
    let end = edgeStart(record, edge + 1u) - lineEnd;
    isInside = isInside != crossesRay(start, end);
    let nearest = nearestOnEdge(start, end);
    crossing.hasEnd |= dot(nearest, nearest) <= SURFACE_TOLERANCE * SURFACE_TOLERANCE;
    // The line leaves by an edge that starts on one side of it and ends on the other.
    let sides = vec2f(dot(start, aside), dot(end, aside));
    let margin = min(sides.x, -sides.y);
    if (neighbor != NO_POLYGON && sides.x > sides.y && margin > bestMargin) {
      bestMargin = margin;
      crossing.next = neighbor;
    }
    start = end;
  }
  crossing.hasEnd |= isInside;
  return crossing;
}
