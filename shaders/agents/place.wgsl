// In: each member's transform, and its rank in its cell. Out: its body, and in `places` that body's index.
// It also starts the state afresh for a new order or a new owner.
@group(0) @binding(0) var<storage, read> cells: array<u32>;

// The share of the way to its true position that the smoothed position of a game-moved member covers in a step.
const TRACKING_GAIN = 0.25;
// Metres per second. Anything faster is a teleport.
const MAX_TRACKED_SPEED = 30.0;
// Anything slower stands.
const MIN_TRACKED_SPEED = 0.05;

// The game need not give a velocity, and it moves a character once in an update, which may have several steps or none.
// So the velocity is that of a smoothed position.
fn trackedVelocity(position: vec2i) -> vec2f {
  var lag = offsetBetween(agentStates[row].waypoint, position);
  if (length(lag) * TRACKING_GAIN > MAX_TRACKED_SPEED * step.dt) {
    lag = vec2f();
  }
  agentStates[row].waypoint = position - vec2i(lag * (1 - TRACKING_GAIN) * f32(FIXED_PER_METRE));
  return lag * TRACKING_GAIN / step.dt;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x) || places[ownPlace()] == NO_BODY) {
    return;
  }
  let agent = agents[row];
  let position = memberPosition();
  let epoch = epochOf(agent, simulatedTransforms[row].handover);
  if (agentStates[row].epoch != epoch) {
    var state = AgentState();
    state.epoch = epoch;
    state.status = knownStatusOf(agent);
    state.reportedStatus = state.status;
    state.leg = legAfterOrder(agent, agentStates[row].leg);
    state.waypoint = select(position.xz, agentStates[row].waypoint, hasWaypoint(state.leg));
    state.closest = 1e9;
    state.polygon = agentStates[row].polygon;
    agentStates[row] = state;
  }

  // intend.wgsl gives an agent its intent. Any other member intends what it does.
  var flags = (agent.flags & ((1u << ORDER_SHIFT) - 1)) | select(0, BODY_IS_FIXED, isHeld(agent));
  var velocity = simulatedTransforms[row].velocity.xz;
  var intent = vec2f();
  if (simulatedTransforms[row].owner != system.owner) {
    velocity = trackedVelocity(position.xz);
    let isStanding = length(velocity) < MIN_TRACKED_SPEED;
    flags |= BODY_IS_FIXED | select(0, BODY_IS_STANDING, isStanding);
    intent = select(velocity, vec2f(), isStanding);
  }
  let radiusAndHeight = (agent.radiusAndSpeed & 0xffff) | (bitcast<u32>(position.y >> HEIGHT_SHIFT) << 16);

  let index = cells[cellOf(position.xz)] + places[ownPlace()];
  places[ownPlace()] = index;
  bodies[index] = Body(position.xz, pack2x16float(velocity), radiusAndHeight, flags, pack2x16float(intent), ownMember(), 0);
}
