// In: each agent's order, and the bodies. Out: the velocity that it would take if it were alone, and its status.

// Metres. An agent that is this close to where it is going is there.
const ARRIVAL_MARGIN = 0.02;
// Metres. A follower that has caught up sets off again once its target is this much farther away.
const FOLLOW_SLACK = 0.5;

// The body of the member that this agent pursues, or else its own.
var<private> targetBody: u32;

// The velocity along `offset` from which the agent can still stop within `remaining` metres.
fn approach(agent: Agent, offset: vec2f, remaining: f32) -> vec2f {
  let room = max(remaining, 0);
  // At half of its acceleration, which leaves some for avoiding.
  let speed = min(speedOf(agent), min(sqrt(accelerationOf(agent) * room), room / step.dt));
  return offset * (speed / max(length(offset), 1e-6));
}

fn moveToGoal(agent: Agent, own: Body, state: ptr<function, AgentState>) -> vec2f {
  if ((*state).status != STATUS_MOVING) {
    return vec2f();
  }
  let way = wayTo(agent.goal, own.position, agent, state);
  (*state).remaining = way.distance - withinOf(agent);
  if ((*state).remaining <= ARRIVAL_MARGIN && way.mayEnd) {
    (*state).status = endStatusOf(agent);
    return vec2f();
  }
  return approach(agent, way.offset, (*state).remaining);
}

// `distance` counts from body to body. A chaser aims at where its target is going to be.
fn pursue(agent: Agent, own: Body, other: Body, distance: f32, state: ptr<function, AgentState>) -> vec2f {
  let way = wayTo(other.position, own.position, agent, state);
  let offset = way.offset;
  let gap = way.distance - bodyRadius(own) - bodyRadius(other) - distance;
  let otherVelocity = select(unpack2x16float(other.velocity), vec2f(), hasWaypoint((*state).leg));
  (*state).remaining = gap;
  if (gap <= ARRIVAL_MARGIN && way.mayEnd) {
    (*state).status = STATUS_ARRIVED;
  } else if (gap > FOLLOW_SLACK) {
    (*state).status = STATUS_MOVING;
  }
  // It keeps pace with a target that moves away, so that it does not stop and start.
  let direction = offset / max(length(offset), 1e-6);
  let pace = direction * max(dot(otherVelocity, direction) + min(gap, 0), 0);
  if ((*state).status != STATUS_MOVING) {
    return clampLength(pace, speedOf(agent));
  }
  let lead = select(min(length(offset) / max(speedOf(agent), 0.1), 2) / 2, 0, orderOf(agent) == ORDER_FOLLOW);
  return clampLength(approach(agent, offset + otherVelocity * lead, gap) + pace, speedOf(agent));
}

fn flee(agent: Agent, own: Body, state: ptr<function, AgentState>) -> vec2f {
  var away = offsetBetween(agent.goal, own.position);
  (*state).remaining = distanceOf(agent) - length(away);
  if ((*state).status != STATUS_MOVING || (*state).remaining <= ARRIVAL_MARGIN) {
    (*state).status = max((*state).status, STATUS_ARRIVED);
    return vec2f();
  }
  if (hasWaypoint((*state).leg)) {
    let way = wayTo(agent.goal, own.position, agent, state);
    (*state).remaining = way.distance;
    away = way.offset;
  }
  if (all(away == vec2f())) {
    away = directionOfMember(own.member);
  }
  return approach(agent, away, (*state).remaining);
}

fn preferredVelocity(agent: Agent, own: Body, state: ptr<function, AgentState>) -> vec2f {
  switch (orderOf(agent)) {
    case ORDER_MOVE: {
      return moveToGoal(agent, own, state);
    }
    case ORDER_FOLLOW, ORDER_CHASE, ORDER_CHASE_ENEMY: {
      let pursuit = pursuitOf(agent, (*state).status);
      let index = pursuit.body;
      if (index == NO_BODY) {
        return vec2f();
      }
      targetBody = index;
      return pursue(agent, own, bodies[index], pursuit.distance, state);
    }
    case ORDER_FLEE: {
      return flee(agent, own, state);
    }
    case ORDER_VELOCITY: {
      return offsetBetween(vec2i(), agent.goal);
    }
    default: {
      return vec2f();
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  let agent = agents[row];
  let index = places[ownPlace()];
  let own = bodies[index];
  var state = agentStates[row];
  let oldStatus = state.status;
  var ordered = vec2f();
  targetBody = index;
  if (!isHeld(agent)) {
    ordered = preferredVelocity(agent, own, &state);
  }
  publishIntent(agent, index, own, ordered, oldStatus, &state);
  checkLeg(agent, own, DueAgent(index, targetBody), &state);
  agentStates[row] = state;
}
