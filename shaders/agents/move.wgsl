// In: each agent's body, with the velocity and the separation that avoid.wgsl has chosen. Out: its transform.

// The yaw that a standing agent turns to, or NO_YAW.
fn goalYawOf(agent: Agent, own: Body, state: AgentState) -> f32 {
  if (state.status == STATUS_MOVING || isHeld(agent)) {
    return f32(NO_YAW);
  }
  let toTarget = offsetBetween(own.position, state.waypoint);
  if (orderOf(agent) >= ORDER_FOLLOW && any(toTarget != vec2f())) {
    return atan2(toTarget.x, toTarget.y);
  }
  return finalYawOf(agent);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  let agent = agents[row];
  let own = bodies[places[ownPlace()]];
  var transform = simulatedTransforms[row];
  var velocity = vec2f();
  var offset = vec2f();
  if (!isHeld(agent)) {
    let change = unpack2x16float(own.wantedVelocity) - transform.velocity.xz;
    velocity = transform.velocity.xz + clampLength(change, accelerationOf(agent) * step.dt);
    offset = velocity * step.dt + unpack2x16float(own.separation);
  }
  transform = walk(transform, offset, velocity);
  transform.goalYaw = goalYawOf(agent, own, agentStates[row]);
  endStep(transform);
}
