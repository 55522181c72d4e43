// Reads the fields that lead agents to their goals. src/agents/routes/layout.ts has the format. Positions are in
// level space.

@group(0) @binding(0) var<storage, read> routes: array<u32>;

const NO_ENTRY = 0xffffffffu;

// A vertex or a source, as one field sees it.
struct Node {
  position: vec3f,
  // Metres from here to the field's source.
  distance: f32,
  // The address of its VERTEX, or 0 for a source.
  vertex: u32,
  // The entry at which its way next bends, or NO_ENTRY for a source.
  root: u32,
}

fn routesFloat(address: u32) -> f32 {
  return bitcast<f32>(routes[address]);
}

fn routesVec3(address: u32) -> vec3f {
  return vec3f(routesFloat(address), routesFloat(address + 1u), routesFloat(address + 2u));
}

// The vertex at which a polygon's edge starts.
fn vertexOfEdge(polygon: u32, edge: u32) -> u32 {
  return routes[routes[routes[ROUTES_POLYGONS] + polygon] + edge];
}

// A binary search. Returns NO_ENTRY if the field does not cover the vertex.
fn entryOfVertex(field: u32, vertex: u32) -> u32 {
  let entries = routes[field + FIELD_ENTRIES];
  var count = routes[field + FIELD_ENTRY_COUNT];
  var first = 0u;
  while (count > 1u) {
    let half = count >> 1u;
    first += select(0u, half, (routes[entries + (first + half) * ENTRY_WORDS] >> ENTRY_DISTANCE_BITS) <= vertex);
    count -= half;
  }
  let isFound = count == 1u && (routes[entries + first * ENTRY_WORDS] >> ENTRY_DISTANCE_BITS) == vertex;
  return select(NO_ENTRY, first, isFound);
}

fn sourceAddress(field: u32, source: u32) -> u32 {
  return routes[field + FIELD_ENTRIES] + routes[field + FIELD_ENTRY_COUNT] * ENTRY_WORDS + source * SOURCE_WORDS;
}

fn nodeAt(field: u32, entry: u32) -> Node {
  let count = routes[field + FIELD_ENTRY_COUNT];
  if (entry >= count) {
    return Node(routesVec3(sourceAddress(field, entry - count) + SOURCE_POSITION), 0, 0u, NO_ENTRY);
  }
  let at = routes[field + FIELD_ENTRIES] + entry * ENTRY_WORDS;
  let words = vec2u(routes[at], routes[at + 1u]);
  let halves = words & vec2u((1u << ENTRY_DISTANCE_BITS) - 1u);
  let distance = f32((halves.x << ENTRY_DISTANCE_BITS) | halves.y) * routesFloat(field + FIELD_DISTANCE_UNIT);
  let vertex = routes[ROUTES_VERTICES] + (words.x >> ENTRY_DISTANCE_BITS) * VERTEX_WORDS;
  return Node(routesVec3(vertex + VERTEX_POSITION), distance, vertex, words.y >> ENTRY_DISTANCE_BITS);
}
