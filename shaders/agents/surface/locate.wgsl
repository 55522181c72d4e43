// Finds the point of the navigation mesh that is nearest to a position, by searching rings of tiles around it.
//
// A difference in height counts double, so that an agent keeps to its floor. It counts only up to a limit, so that an
// agent far above or below the ground goes straight down or up.

const HEIGHT_WEIGHT = 2.0;
// In metres, like all costs here.
const MAX_HEIGHT_COST = 8.0;
// Beyond that limit, this still picks the nearest of several floors.
const FAR_HEIGHT_WEIGHT = 0.01;
// Added for a point that the agent could not have walked to in a straight line, before the mesh changed.
const OUT_OF_SIGHT_COST = 16.0;
// A rebuild moves walls by about a cell, so sight is tested to a point this far inside the new polygon.
const SIGHT_INSET = 0.25;
// A position within the level's bounds that has no mesh within this many tiles is not placed.
const MAX_RINGS = 64;

struct Search {
  // Its polygon is one of the previous mesh, or NO_POLYGON.
  start: SurfacePoint,
  best: SurfacePoint,
  cost: f32,
}

// Returns the position itself and NO_POLYGON if it finds nothing.
fn locate(position: vec3f) -> SurfacePoint {
  return relocate(SurfacePoint(position, NO_POLYGON));
}

// The same position, with its polygon only if that was where it stood before the mesh's latest change.
fn onPreviousMesh(hint: SurfacePoint) -> SurfacePoint {
  return SurfacePoint(hint.position, select(NO_POLYGON, hint.polygon, isOnPolygon(DIRECTORY_PREVIOUS, hint)));
}

// As `locate`, for a point from `onPreviousMesh`. If an obstacle covers it now, it stays on its side of the old walls.
fn relocate(start: SurfacePoint) -> SurfacePoint {
  let origin = surfaceVec2(SURFACE_TILE_ORIGIN);
  let tileSize = surfaceFloat(SURFACE_TILE_SIZE);
  let counts = vec2i(vec2u(surface[SURFACE_TILE_COUNTS], surface[SURFACE_TILE_COUNTS + 1u]));
  // From outside the level, the search starts at its border. That bounds the search, and keeps the numbers small.
  let point = clamp(start.position.xz, origin, origin + vec2f(counts) * tileSize);
  let inTiles = (point - origin) / tileSize;
  let home = min(vec2i(inTiles), counts - 1);
  let toBorders = 0.5 - abs(inTiles - vec2f(home) - 0.5);
  let ringCount = min(max(counts.x, counts.y), MAX_RINGS);

  let position = vec3f(point.x, start.position.y, point.y);
  var search = Search(SurfacePoint(position, start.polygon), SurfacePoint(start.position, NO_POLYGON), FAR);
  for (var ring = 0; ring < ringCount; ring++) {
    for (var index = 0; index < max(8 * ring, 1); index++) {
      let tile = home + ringOffset(ring, index);
      if (any(tile < vec2i(0)) || any(tile >= counts)) { continue; }
      searchTile(&search, surface[surface[SURFACE_TILES] + u32(tile.y * counts.x + tile.x)]);
    }
    if (search.cost <= (f32(ring) + min(toBorders.x, toBorders.y)) * tileSize) { break; }
  }
  if (search.best.polygon == NO_POLYGON) { return search.best; }
  // On a slope, the nearest point may be downhill. Only a wall should change x and z.
  let end = moveAlongSurface(search.best, point - search.best.position.xz);
  let xz = search.best.position.xz + end.offset;
  return SurfacePoint(vec3f(xz.x, end.ground.height, xz.y), end.polygon);
}

// Ring 0 is one tile, and ring n has 8n.
fn ringOffset(ring: i32, index: i32) -> vec2i {
  let offset = vec2i(index / 4 - ring, -ring);
  let turned = select(offset, vec2i(-offset.y, offset.x), (index & 1) != 0);
  return select(turned, -turned, (index & 2) != 0);
}

fn searchTile(search: ptr<function, Search>, list: u32) {
  let count = select(surface[list], 0u, list == 0u);
  let point = (*search).start.position.xz;
  for (var index = 1u; index <= count; index++) {
    let polygon = surface[list + index];
    let record = polygonRecord(polygon);
    let inBounds = clamp(point, surfaceVec2(record + POLYGON_MIN), surfaceVec2(record + POLYGON_MAX));
    if (distance(point, inBounds) < (*search).cost) { tryPolygon(search, polygon, record); }
  }
}

fn tryPolygon(search: ptr<function, Search>, polygon: u32, record: u32) {
  let start = (*search).start;
  let offset = offsetToPolygon(record, start.position.xz);
  let point = start.position.xz + offset;
  let position = vec3f(point.x, polygonHeight(record, point).height, point.y);
  // The limit keeps the level distance from being rounded away in the sum.
  let rise = min(abs(position.y - start.position.y), 1e4);
  var cost = length(offset) + min(rise * HEIGHT_WEIGHT, MAX_HEIGHT_COST) + rise * FAR_HEIGHT_WEIGHT;
  let isUnderfoot = length(offset) <= SURFACE_TOLERANCE && rise < SAME_FLOOR;
  if (cost < (*search).cost && start.polygon != NO_POLYGON && !isUnderfoot) {
    let inward = polygonCenter(record) - position;
    let inset = position + inward * (SIGHT_INSET / max(length(inward), SIGHT_INSET));
    cost += select(OUT_OF_SIGHT_COST, 0.0, isInSightIn(DIRECTORY_PREVIOUS, start, inset));
  }
  if (cost < (*search).cost) {
    (*search).best = SurfacePoint(position, polygon);
    (*search).cost = cost;
  }
}
