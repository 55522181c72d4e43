// In: the due agents, with their orders, fields and polygons, and the bodies. Out: their legs and waypoints.
// An agent needs no memory of its path, so it finds its way from wherever it is pushed or put.
struct DueList {
  count: u32,
  added: u32,
  agents: array<DueAgent>,
}

@group(0) @binding(0) var<storage, read> dueList: DueList;

// Metres. A lone agent passes this far outside the mesh's corner.
const CORNER_GAP = 0.1;
// Metres. A waypoint is given up if the field finds the way this much longer than it was, as when a door has closed.
const MAX_LENGTHENING = 2.0;
// Metres. A character that the game moves may stand this much nearer to a wall than the mesh and its radius allow.
const TARGET_MARGIN = 0.2;
// Metres. Vertices that are this close together belong to one corner.
const CORNER_SIZE = 1.5;
// The cosine of half of a right angle. A sharper turn does not widen a band any more.
const MIN_MITRE = 0.7;
// No chain of parents is as long.
const MAX_FIELDS = 12u;

fn seesGoal(agent: Agent, own: Body, targetBody: u32, start: SurfacePoint) -> bool {
  var goal = fixedToLevel(vec3i(agent.goal.x, agent.goalHeight, agent.goal.y));
  if (isPursuer(agent)) {
    let offset = offsetBetween(own.position, bodies[targetBody].position);
    let short = offset - clampLength(offset, routesFloat(ROUTES_AGENT_RADIUS) + TARGET_MARGIN);
    goal = start.position + vec3f(short.x, heightBetween(own, bodies[targetBody]), short.y);
  } else if (orderOf(agent) == ORDER_FLEE) {
    let away = offsetBetween(agent.goal, own.position);
    let end = goal.xz + away * (distanceOf(agent) / max(length(away), 1e-6));
    goal = vec3f(end.x, 0, end.y);
  }
  let record = polygonRecord(polygonInSight(start, goal.xz));
  if (record == 0u || orderOf(agent) == ORDER_FLEE) { return record != 0u; }
  return abs(polygonHeight(record, goal.xz).height - goal.y) < SAME_FLOOR;
}

// Whether to go on to the old waypoint. Outside a corner, the next one comes in sight early, and heading for that would
// lead past the corner itself.
fn keepsWaypoint(own: Body, leg: u32, start: SurfacePoint, shortest: f32) -> bool {
  let offset = offsetBetween(own.position, agentStates[row].waypoint);
  if (!hasWaypoint(leg) || hasReachedWaypoint(leg, offset, unpack2x16float(own.velocity))) { return false; }
  let detour = length(offset) + distanceBeyondWaypoint(leg) - shortest;
  let width = offsetFromCorner(leg);
  if (detour > 2 * width + CORNER_GAP || detour < -width - MAX_LENGTHENING) { return false; }
  return polygonInSight(start, start.position.xz + clampLength(offset, MAX_LOOK)) != NO_POLYGON;
}

fn unit(vector: vec2f) -> vec2f {
  return vector / max(length(vector), 1e-6);
}

// Where the way goes on from a corner. The mesh rounds a building's corner with several vertices, which a band takes
// as one.
fn pointAfter(field: u32, corner: Node) -> vec2f {
  var next = nodeAt(field, corner.root);
  for (var count = 0u; count < 3u; count++) {
    if (next.root == NO_ENTRY || corner.distance - next.distance > CORNER_SIZE) { break; }
    next = nodeAt(field, next.root);
  }
  return next.position.xz;
}

// Sets the waypoint beside a node, and returns the leg.
fn headFor(field: u32, node: Node, own: Body, start: SurfacePoint) -> u32 {
  var waypoint = node.position.xz;
  var width = 0.0;
  if (node.vertex != 0u) {
    let outward = vec2f(routesFloat(node.vertex + VERTEX_OUTWARD), routesFloat(node.vertex + VERTEX_OUTWARD + 1u));
    let clearance = routesFloat(node.vertex + VERTEX_CLEARANCE);
    let gap = min(CORNER_GAP + max(bodyRadius(own) - routesFloat(ROUTES_AGENT_RADIUS), 0), clearance / 2);
    let ahead = waypoint - start.position.xz;
    let before = unit(ahead);
    let after = unit(pointAfter(field, node) - waypoint);
    // 1 or -1, by the side on which the corner's walls lie.
    let side = select(-1.0, 1.0, dot(vec2f(-before.y - after.y, before.x + after.x), outward) < 0);
    let inward = vec2f(-before.y, before.x) * side;
    // The bisector of the turn. In a sharp turn the band has to be wider along it than across the way.
    let bisector = unit(before - after - inward - vec2f(-after.y, after.x) * side);
    let mitre = bisector / max(-dot(bisector, inward), MIN_MITRE);
    // Never so wide that the agent would have reached the waypoint already.
    let widest = max(min(clearance - 2 * gap, length(ahead) - CORNER_SIZE), 0);
    var offset = outward * gap + mitre * offsetInBand(own, inward, widest);
    for (var tries = 0u; tries < 3u; tries++) {
      if (polygonInSight(start, start.position.xz + clampLength(ahead + offset, MAX_LOOK)) != NO_POLYGON) { break; }
      // The last resort is the corner itself, which is in sight.
      offset *= select(0.6, 0, tries == 2u);
    }
    waypoint += offset;
    width = length(offset);
  }
  agentStates[row].waypoint = levelToFixed(vec3f(waypoint.x, 0, waypoint.y)).xz;
  let steps = min(u32(width / LEG_OFFSET_STEP), (1u << LEG_OFFSET_BITS) - 1u);
  return LEG_HAS_WAYPOINT | (steps << LEG_OFFSET_SHIFT) | pack2x16float(vec2f(min(node.distance, 65000), 0));
}

// Returns the leg, without its clock. With no bit set, the agent heads straight for its goal, and hopes.
fn findLeg(agent: Agent, own: Body, targetBody: u32, leg: u32) -> u32 {
  let position = toLevel(simulatedTransforms[row].position, simulatedTransforms[row].remainder);
  let start = SurfacePoint(position, agentStates[row].polygon);
  if (polygonRecord(start.polygon) == 0u) { return 0u; }
  var hasClearWay = seesGoal(agent, own, targetBody, start);

  var field = agent.route & ROUTE_FIELD;
  var choice = Candidate(FAR, NO_ENTRY);
  let hasOneTarget = isPursuer(agent) && orderOf(agent) != ORDER_CHASE_ENEMY;
  var isFirst = true;
  var isCurrent = true;
  for (var depth = 0u; depth < MAX_FIELDS && field != 0u && !hasClearWay; depth++) {
    isCurrent = isCurrent && routes[field + FIELD_IS_CURRENT] != 0u;
    if (routes[field + FIELD_SOURCE_COUNT] != 0u) {
      // A target that jumps, or stands off the mesh, is in nobody's sight.
      hasClearWay = isFirst && hasOneTarget && routes[sourceAddress(field, 0u) + SOURCE_POLYGON] == start.polygon;
      isFirst = false;
      choice = chooseWaypoint(field, start);
      if (choice.entry != NO_ENTRY) { break; }
    }
    field = routes[field + FIELD_PARENT];
  }

  if (hasClearWay) {
    // A crowd finishes rounding its last corner.
    if (offsetFromCorner(leg) < WAYPOINT_RADIUS || orderOf(agent) != ORDER_MOVE) { return LEG_SEES_GOAL; }
    choice.distance = length(offsetBetween(own.position, agent.goal));
  }
  if (keepsWaypoint(own, leg, start, choice.distance)) { return leg & (LEG_IS_LOST - 1u); }
  if (hasClearWay) { return LEG_SEES_GOAL; }
  let mayBeLost = isCurrent && (hasOneTarget || orderOf(agent) == ORDER_MOVE);
  if (choice.entry == NO_ENTRY) { return select(0u, LEG_IS_LOST, mayBeLost); }
  let node = nodeAt(field, choice.entry);
  if (node.vertex == 0u && choice.distance < WAYPOINT_RADIUS) { return 0u; }
  return headFor(field, node, own, start);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= dueList.count) {
    return;
  }
  let due = dueList.agents[invocation.x];
  let own = bodies[due.body];
  row = extractBits(own.member, 0u, SLOT_BITS) - characterPage.first;
  let agent = agents[row];
  let old = agentStates[row].leg;
  var leg = findLeg(agent, own, due.targetBody, old) | legKindOf(agent);
  leg &= ~select(0u, LEG_IS_LOST, (leg & LEG_IS_PROVISIONAL) != 0u);
  agentStates[row].leg = insertBits(leg, old >> LEG_CLOCK_SHIFT, LEG_CLOCK_SHIFT, LEG_CLOCK_BITS);
}
