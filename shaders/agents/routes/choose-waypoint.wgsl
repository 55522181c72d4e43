// Chooses the corner to head for. A field knows the way from each vertex of the agent's polygon, and the agent's own
// way nearly always bends first where one of those does. So it takes the best of those corners that it can see.

const CANDIDATE_COUNT = 3u;
// Only this many metres of the line to a corner are looked along. A vertex near the agent can see all of it.
const MAX_LOOK = 48.0;
// Ways that differ by less than this are equally long. It covers the rounding of a field's distances. In metres.
const SAME_LENGTH = 0.01;

struct Candidate {
  // Metres to the field's source, or FAR if the field does not cover the agent.
  distance: f32,
  entry: u32,
}

fn canSee(start: SurfacePoint, end: vec3f) -> bool {
  let line = end.xz - start.position.xz;
  let record = polygonRecord(polygonInSight(start, start.position.xz + clampLength(line, MAX_LOOK)));
  if (record == 0u || length(line) > MAX_LOOK) { return record != 0u; }
  return abs(polygonHeight(record, end.xz).height - end.y) < SAME_FLOOR;
}

fn distanceVia(start: SurfacePoint, node: Node) -> f32 {
  return distance(start.position.xz, node.position.xz) + node.distance;
}

fn chooseWaypoint(field: u32, start: SurfacePoint) -> Candidate {
  // The polygon is convex, so its own vertices are in sight.
  var best = Candidate(FAR, NO_ENTRY);
  // The roots of its vertices, best first.
  var candidates = array<Candidate, CANDIDATE_COUNT>(best, best, best);
  let count = edgeCount(polygonRecord(start.polygon));
  for (var edge = 0u; edge < count; edge++) {
    let entry = entryOfVertex(field, vertexOfEdge(start.polygon, edge));
    if (entry == NO_ENTRY) { continue; }
    let vertex = nodeAt(field, entry);
    if (distanceVia(start, vertex) < best.distance) { best = Candidate(distanceVia(start, vertex), entry); }
    var root = Candidate(distanceVia(start, nodeAt(field, vertex.root)), vertex.root);
    for (var rank = 0u; rank < CANDIDATE_COUNT; rank++) {
      let other = candidates[rank];
      if (other.entry == root.entry) { break; }
      if (root.distance < other.distance) {
        candidates[rank] = root;
        root = other;
      }
    }
  }
  let reach = routesFloat(field + FIELD_REACH);
  if (candidates[0].entry == NO_ENTRY || candidates[0].distance > reach) { return Candidate(FAR, NO_ENTRY); }

  // Once a candidate is in sight, so may its own root be: through a door, say, that no vertex looks through.
  var next = candidates[0];
  var rank = 0u;
  for (var looks = 0u; looks < CANDIDATE_COUNT + 2u; looks++) {
    if (next.distance > best.distance + SAME_LENGTH) { break; }
    let node = nodeAt(field, next.entry);
    if (canSee(start, node.position)) {
      best = next;
      if (node.root == NO_ENTRY) { break; }
      next = Candidate(distanceVia(start, nodeAt(field, node.root)), node.root);
      rank = CANDIDATE_COUNT;
    } else {
      rank++;
      if (rank >= CANDIDATE_COUNT) { break; }
      next = candidates[rank];
    }
  }
  if (best.distance > reach) { return Candidate(FAR, NO_ENTRY); }
  return best;
}
