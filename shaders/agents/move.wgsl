// In: each agent's body, with the `Choice` that avoid.wgsl has made. Out: its transform.

// Seconds in which the heading of a hindered agent follows its velocity.
const HEADING_TIME = 0.25;
const FULL_TURN = 6.2831853;

// What `walk` returns: as much of a move and a velocity as the ground allows, in world space.
struct Walk {
  offset: vec3f,
  velocity: vec3f,
}

// The yaw for an agent that others hinder. The slower it is, the more it faces the way that it wants to go, since its
// velocity is then mostly jostling.
fn hinderedYaw(preferred: vec2f, velocity: vec2f, oldYaw: f32) -> f32 {
  let facing = velocity + preferred * 2 * saturate(1 - length(velocity) / length(preferred));
  if (dot(facing, facing) < 1e-12) {
    return oldYaw;
  }
  let yaw = atan2(facing.x, facing.y);
  let lag = oldYaw - yaw - FULL_TURN * round((oldYaw - yaw) / FULL_TURN);
  return yaw + select(lag * (1 - step.dt / HEADING_TIME), 0, oldYaw == f32(NO_YAW));
}

// The yaw that an agent turns to. With NO_YAW it faces its velocity.
fn goalYawOf(agent: Agent, own: Body, transform: SimulatedTransform) -> f32 {
  let status = agentStates[row].status;
  let hasEnemyInReach = orderOf(agent) == ORDER_CHASE_ENEMY && status == STATUS_ARRIVED;
  if ((isHeld(agent) && !hasEnemyInReach) || status == STATUS_IDLE) {
    return f32(NO_YAW);
  }
  let isMoving = status == STATUS_MOVING;
  let isStanding = bodyIs(own, BODY_IS_STANDING);
  let toTarget = offsetBetween(own.position, agentStates[row].waypoint);
  if (orderOf(agent) >= ORDER_FOLLOW && (isStanding || !isMoving) && any(toTarget != vec2f())) {
    return atan2(toTarget.x, toTarget.y);
  }
  if (!isMoving) {
    return finalYawOf(agent);
  }
  let preferred = unpack2x16float(own.intent);
  if (isStanding || all(choiceOf(own).velocity == preferred)) {
    return f32(NO_YAW);
  }
  return hinderedYaw(preferred, transform.velocity.xz, transform.goalYaw);
}

// A separation takes away the velocity that it opposes, and adds none: bodies do not bounce.
fn afterImpact(velocity: vec2f, separation: vec2f) -> vec2f {
  let share = -dot(velocity, separation) / max(dot(separation, separation), 1e-12);
  return velocity + separation * clamp(share, 0, 1 / step.dt);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  let agent = agents[row];
  let index = places[ownPlace()];
  let own = bodies[index];
  // Only the fields that change, which halves the loads and the stores.
  var transform = SimulatedTransform();
  transform.position = simulatedTransforms[row].position;
  transform.remainder = simulatedTransforms[row].remainder;
  transform.velocity = simulatedTransforms[row].velocity;
  transform.goalYaw = simulatedTransforms[row].goalYaw;
  var velocity = vec2f();
  var offset = vec2f();
  if (!isHeld(agent)) {
    let choice = choiceOf(own);
    bodies[index].member = ownMember();
    agentStates[row].progress = (agentStates[row].progress & 0xffff0000) | packSignals(choice.signals);
    let change = choice.velocity - transform.velocity.xz;
    velocity = transform.velocity.xz + clampLength(change, accelerationOf(agent) * step.dt);
    offset = velocity * step.dt + choice.separation;
    velocity = afterImpact(velocity, choice.separation);
  }
  let walked = walk(transform, offset, velocity);
  // Even a move by nothing would round the position anew.
  if (any(walked.offset != vec3f())) {
    transform = movedBy(transform, walked.offset);
  }
  transform.velocity = walked.velocity;
  simulatedTransforms[row].position = transform.position;
  simulatedTransforms[row].remainder = transform.remainder;
  simulatedTransforms[row].velocity = transform.velocity;
  simulatedTransforms[row].goalYaw = goalYawOf(agent, own, transform);
  simulatedTransforms[row].stamp = step.endStamp;
}
