// In: the bodies, and what this step's search has found. Out: each member's enemy, whether that is in its reach, and the
// status of an agent that chases it.

// Metres. An enemy in reach has left once it is this much farther away, so that jostling fires no more events.
const LEAVING_MARGIN = 0.25;
// Metres. An enemy that is up to this much higher or lower can be reached, as on a slope or on stairs.
const MIN_VERTICAL_REACH = 1.5;

// Metres by which the other body is beyond the member's reach. 0 or less within it.
fn beyondReach(agent: Agent, own: Body, other: Body) -> f32 {
  let reach = max(reachOf(agent), MIN_REACH);
  let gap = length(offsetBetween(own.position, other.position)) - bodyRadius(own) - bodyRadius(other);
  return max(gap - reach, abs(heightBetween(own, other)) - max(reach, MIN_VERTICAL_REACH));
}

// The order's distance is how far a chaser sees, or 0 for no limit.
fn isSeen(agent: Agent, own: Body, other: Body) -> bool {
  let distance = length(vec3f(offsetBetween(own.position, other.position), heightBetween(own, other)));
  return distanceOf(agent) == 0 || distance <= distanceOf(agent);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let agent = agents[row];
  let own = liveMember(ownMember());
  let old = enemyStates[row];
  let oldBirth = old.birthAndPhase >> PHASE_BITS;
  let oldPhase = select(ENEMY_NONE, enemyPhase(old), own.birth <= oldBirth);
  let found = foundEnemies[ownPlace()];
  foundEnemies[ownPlace()] = 0;

  // A member stays with an enemy in reach, even when another comes closer.
  let wasInReach = oldPhase >= ENEMY_IN_REACH;
  let takesFound = found != 0 && !wasInReach;
  let name = select(old.enemy, found - 1, takesFound);
  let enemy = liveMember(name);
  let birth = pairBirth(own, enemy);
  let isKnown = takesFound || (oldPhase != ENEMY_NONE && birth == oldBirth);
  let isChasing = orderOf(agent) == ORDER_CHASE_ENEMY;
  var phase = ENEMY_NONE;
  var status = STATUS_IDLE;
  if (isKnown && areEnemyTeams(own.team, enemy.team)) {
    let body = bodies[own.body];
    let other = bodies[enemy.body];
    let isInReach = beyondReach(agent, body, other) <= select(0, LEAVING_MARGIN, wasInReach);
    phase = select(ENEMY_OUT_OF_REACH, max(oldPhase, ENEMY_IN_REACH), isInReach);
    status = select(select(STATUS_IDLE, STATUS_MOVING, isSeen(agent, body, other)), STATUS_ARRIVED, isInReach);
    // intend.wgsl passes over an agent that its graph holds, but one that strikes must still face its enemy.
    if (isChasing && isInReach && isHeld(agent)) {
      agentStates[row].waypoint = other.position;
    }
  }
  enemyStates[row] = inPhase(EnemyState(name, birth << PHASE_BITS), phase);
  if (isChasing) {
    agentStates[row].status = status;
    agentStates[row].remaining *= f32(status != STATUS_IDLE);
  }
}
