// Moves a point over the navigation mesh, and slides it along walls.
//
// The point goes to the place in its polygon that is nearest to the target. If that is on a portal, it does the same in
// the polygon beyond. Each leg lies within one convex polygon, so no offset and no rounding can take it through a wall or
// on to another floor. Its end is a local minimum of the distance to the target, so it rests in a corner.

// After this many polygons, the move ends short of its target.
const MAX_MOVE_POLYGONS = 24u;

struct SurfaceMove {
  // How far the point got. It is exactly the wanted offset unless a wall was in the way.
  offset: vec2f,
  polygon: u32,
  ground: SurfaceHeight,
}

struct Crossing {
  outOf: u32,
  into: u32,
}

// `start.polygon` must exist.
fn moveAlongSurface(start: SurfacePoint, offset: vec2f) -> SurfaceMove {
  let origin = start.position.xz;
  var end = SurfaceMove(vec2f(), start.polygon, SurfaceHeight());
  var record = 0u;
  var next = Crossing(NO_POLYGON, start.polygon);
  // At a vertex, polygons may lead on both ways round it. This is the way to try second.
  var otherWay = Crossing(NO_POLYGON, NO_POLYGON);
  var leastSquared = FAR;
  for (var count = 0u; count < MAX_MOVE_POLYGONS; count++) {
    let polygon = next.into;
    let visited = polygonRecord(polygon);
    let nearest = nearestOnOutline(visited, origin, offset, next.outOf);
    let shortfall = select(nearest.offset, vec2f(), nearest.isInside);
    if (dot(shortfall, shortfall) < leastSquared) {
      leastSquared = dot(shortfall, shortfall);
      end.offset = offset + shortfall;
      end.polygon = polygon;
      record = visited;
    }
    if (nearest.beyond.y != NO_POLYGON) { otherWay = Crossing(polygon, nearest.beyond.y); }
    next = Crossing(polygon, nearest.beyond.x);
    if (next.into == NO_POLYGON) {
      next = otherWay;
      otherWay.into = NO_POLYGON;
    }
    if (leastSquared == 0.0 || next.into == NO_POLYGON) { break; }
  }
  end.ground = polygonHeight(record, origin + end.offset);
  return end;
}
