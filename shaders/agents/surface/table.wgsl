// Reads the navigation mesh from a `PolygonTable`. src/agents/surface/layout.ts has the format.
// Positions are in level space, and a vec2f is x and z. A `record` is the address of a polygon's words.

@group(0) @binding(0) var<storage, read> surface: array<u32>;

struct SurfacePoint {
  position: vec3f,
  polygon: u32,
}

fn surfaceFloat(address: u32) -> f32 {
  return bitcast<f32>(surface[address]);
}

fn surfaceVec2(address: u32) -> vec2f {
  return vec2f(surfaceFloat(address), surfaceFloat(address + 1u));
}

fn surfaceVec3(address: u32) -> vec3f {
  return vec3f(surfaceVec2(address), surfaceFloat(address + 2u));
}

// `version` is DIRECTORY_CURRENT or DIRECTORY_PREVIOUS. Returns 0 if no polygon has this index.
fn polygonRecordIn(version: u32, polygon: u32) -> u32 {
  if (polygon >= surface[SURFACE_POLYGON_LIMIT]) { return 0u; }
  return surface[surface[SURFACE_DIRECTORY] + polygon * DIRECTORY_WORDS + version];
}

fn polygonRecord(polygon: u32) -> u32 {
  return polygonRecordIn(DIRECTORY_CURRENT, polygon);
}

fn polygonCenter(record: u32) -> vec3f {
  return surfaceVec3(record + POLYGON_CENTER);
}

fn edgeCount(record: u32) -> u32 {
  return surface[record + POLYGON_EDGE_COUNT];
}

// An edge ends at the start of `edge + 1`, even the last.
fn edgeStart(record: u32, edge: u32) -> vec2f {
  let start = record + POLYGON_WORDS + edge * EDGE_WORDS + EDGE_START;
  return vec2f(surfaceFloat(start), surfaceFloat(start + 2u));
}

// The polygon beyond an edge, or NO_POLYGON for a wall.
fn edgeNeighbor(record: u32, edge: u32) -> u32 {
  return surface[record + POLYGON_WORDS + edge * EDGE_WORDS + EDGE_NEIGHBOR];
}

// Points out of the polygon, and is as long as the edge.
fn edgeNormal(start: vec2f, end: vec2f) -> vec2f {
  return vec2f(start.y - end.y, end.x - start.x);
}
