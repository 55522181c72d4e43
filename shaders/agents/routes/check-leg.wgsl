// The part of intend.wgsl that lists the agents whose legs are due to be found again.
struct DueList {
  count: u32,
  added: atomic<u32>,
  agents: array<DueAgent>,
}

@group(0) @binding(0) var<storage, read_write> dueList: DueList;

// Metres per second. A leg's clock gains a tick in each step for each of these in the agent's speed, or part of one.
const SPEED_PER_TICK = 1.5;
const MAX_TICKS = 8u;

fn checkLeg(agent: Agent, own: Body, due: DueAgent, state: ptr<function, AgentState>) {
  let isUnderWay = (*state).status == STATUS_MOVING || (isPursuer(agent) && due.targetBody != due.body);
  if ((agent.route & ROUTE_FIELD) == 0u || isHeld(agent) || !isUnderWay) { return; }
  let leg = (*state).leg;
  let isNew = (leg & legKindOf(agent)) == 0u;
  // Clocks start apart, which spreads a crowd's work over all steps.
  let before = extractBits(select(leg >> LEG_CLOCK_SHIFT, row, isNew), 0u, LEG_CLOCK_BITS);
  let clock = before + min(u32(speedOf(agent) / SPEED_PER_TICK) + 1u + u32(isPursuer(agent)), MAX_TICKS);
  (*state).leg = insertBits(leg, clock, LEG_CLOCK_SHIFT, LEG_CLOCK_BITS);

  let offset = offsetBetween(own.position, (*state).waypoint);
  let velocity = unpack2x16float(own.velocity);
  // Right at its waypoint it cannot wait, or it would overshoot and turn back.
  let isUrgent = length(offset) < 3 * length(velocity) * step.dt;
  let isNear = isUrgent || (clock / 4u != before / 4u && hasReachedWaypoint(leg, offset, velocity));
  if (isNew || (clock >> LEG_CLOCK_BITS) != 0u || (hasWaypoint(leg) && isNear)) {
    dueList.agents[atomicAdd(&dueList.added, 1u)] = due;
  }
}
