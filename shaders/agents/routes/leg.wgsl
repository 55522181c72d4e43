// The stretch of its route that an agent is on. find-waypoints.wgsl writes `AgentState.leg`, and on open ground it
// stays 0.

// The low 16 bits are a half float: the metres from the waypoint to the goal.

// When it wraps, the leg is found again.
const LEG_CLOCK_SHIFT = 16u;
const LEG_CLOCK_BITS = 5u;
// How wide of its corner the waypoint lies, in steps of LEG_OFFSET_STEP metres.
const LEG_OFFSET_SHIFT = 21u;
const LEG_OFFSET_BITS = 6u;
const LEG_OFFSET_STEP = 0.175;
// It heads for `AgentState.waypoint`, and not straight for its goal.
const LEG_HAS_WAYPOINT = 1u << 27u;
// No wall is between the agent and its goal, and they are on one floor.
const LEG_SEES_GOAL = 1u << 28u;
// Its field does not lead from where it is, and the CPU has yet to be told.
const LEG_IS_LOST = 1u << 29u;
// It was found with an earlier order's field, or with the agent's own.
const LEG_IS_PROVISIONAL = 1u << 30u;
const LEG_IS_FINAL = 1u << 31u;

// Metres. From here on, an agent looks for its next waypoint.
const WAYPOINT_RADIUS = 0.4;

struct Way {
  // To the point to head for.
  offset: vec2f,
  // Metres to the goal, along the route.
  distance: f32,
  // Whether the agent has arrived if that is short enough.
  mayEnd: bool,
}

// Its route or its goal is about to change.
fn isRoutePending(agent: Agent) -> bool {
  return (agent.route & (ROUTE_IS_PENDING | ROUTE_AWAITS_SPOT)) != 0u;
}

fn isPursuer(agent: Agent) -> bool {
  return orderOf(agent) >= ORDER_FOLLOW;
}

// The bit that a leg gets if it is found now.
fn legKindOf(agent: Agent) -> u32 {
  return select(LEG_IS_FINAL, LEG_IS_PROVISIONAL, (agent.route & ROUTE_IS_PENDING) != 0u);
}

// Whether the distance that is left is known: the agent follows its route, or sees its goal.
fn knowsWay(agent: Agent, leg: u32) -> bool {
  let hasLeg = (agent.route & ROUTE_FIELD) == 0u || (leg & (LEG_SEES_GOAL | LEG_HAS_WAYPOINT)) != 0u;
  return hasLeg && !isRoutePending(agent);
}

// How close to come to `Agent.goal`. An agent goes right up to a stand-in.
fn withinOf(agent: Agent) -> f32 {
  return select(distanceOf(agent), 0, (agent.route & ROUTE_IS_STAND_IN) != 0u);
}

// The status of an agent that has come to `Agent.goal`.
fn endStatusOf(agent: Agent) -> u32 {
  return select(STATUS_ARRIVED, STATUS_BLOCKED, (agent.route & (ROUTE_IS_SHORT | ROUTE_IS_GROUP_SHORT)) != 0u);
}

fn hasWaypoint(leg: u32) -> bool {
  return (leg & LEG_HAS_WAYPOINT) != 0u;
}

// A leg is found only after a step's intent. So an agent that keeps its field keeps its waypoint for that step, or an
// order in every frame would leave it with none.
fn legAfterOrder(agent: Agent, leg: u32) -> u32 {
  return select(0u, leg & (LEG_SEES_GOAL - 1u), (agent.route & ROUTE_FIELD) != 0u);
}

fn offsetFromCorner(leg: u32) -> f32 {
  return f32(extractBits(leg, LEG_OFFSET_SHIFT, LEG_OFFSET_BITS)) * LEG_OFFSET_STEP;
}

// `offset` leads to the waypoint. An agent in a crowd may never come near that, so walking away from it counts too.
fn hasReachedWaypoint(leg: u32, offset: vec2f, velocity: vec2f) -> bool {
  let radius = WAYPOINT_RADIUS + offsetFromCorner(leg) / 4;
  return length(offset) < select(radius, radius + offsetFromCorner(leg) + 1, dot(offset, velocity) < 0);
}

fn distanceBeyondWaypoint(leg: u32) -> f32 {
  return unpack2x16float(leg & 0xffffu).x;
}

// `position` and `goal` are fixed-point world xz. Without a waypoint, the goal becomes the state's.
fn wayTo(goal: vec2i, position: vec2i, agent: Agent, state: ptr<function, AgentState>) -> Way {
  let leg = (*state).leg;
  if (hasWaypoint(leg)) {
    let offset = offsetBetween(position, (*state).waypoint);
    // A corner is never the end, so the agent must not slow down for it.
    let least = distanceOf(agent) + 2 * radiusOf(agent) + 1;
    return Way(offset, max(length(offset) + distanceBeyondWaypoint(leg), least), false);
  }
  (*state).waypoint = goal;
  let offset = offsetBetween(position, goal);
  return Way(offset, length(offset), knowsWay(agent, leg));
}
