// In: the bodies, and what this step's search has found. Out: each member's enemy, whether that is in its reach, and the
// status of an agent that chases it.

// Metres. An enemy in reach has left once it is this much farther away, so that jostling fires no more events.
const LEAVING_MARGIN = 0.25;
// Metres. An enemy that is up to this much higher or lower can be reached, as on a slope or on stairs.
const MIN_VERTICAL_REACH = 1.5;

// Metres by which the other body is beyond the member's reach. 0 or less within it.
fn beyondReach(own: Body, other: Body) -> f32 {
  let reach = max(reachOf(agents[row]), MIN_REACH);
  let gap = length(offsetBetween(own.position, other.position)) - bodyRadius(own) - bodyRadius(other);
  return max(gap - reach, abs(heightBetween(own, other)) - max(reach, MIN_VERTICAL_REACH));
}

// A member stays with an enemy in reach, even when another comes closer.
fn chooseEnemy(old: EnemyState, found: u32) -> EnemyState {
  let own = ownMember();
  let isValid = enemyPhase(old) != ENEMY_NONE && areLiveEnemies(own, old.enemy) &&
    pairBirth(own, old.enemy) == old.birthAndPhase >> PHASE_BITS;
  if (found == 0 || (isValid && enemyPhase(old) >= ENEMY_IN_REACH)) {
    return inPhase(old, select(ENEMY_NONE, enemyPhase(old), isValid));
  }
  return inPhase(EnemyState(found - 1, pairBirth(own, found - 1) << PHASE_BITS), ENEMY_OUT_OF_REACH);
}

// The order's distance is how far the agent sees, or 0 for no limit.
fn chaseStatus(phase: u32, own: Body, other: Body) -> u32 {
  let distance = length(vec3f(offsetBetween(own.position, other.position), heightBetween(own, other)));
  let sight = distanceOf(agents[row]);
  let isSeen = sight == 0 || distance <= sight;
  return select(select(STATUS_IDLE, STATUS_MOVING, isSeen), STATUS_ARRIVED, phase >= ENEMY_IN_REACH);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let state = chooseEnemy(enemyStates[row], foundEnemies[ownPlace()]);
  foundEnemies[ownPlace()] = 0;
  let isChasing = orderOf(agents[row]) == ORDER_CHASE_ENEMY;
  var phase = enemyPhase(state);
  var status = STATUS_IDLE;
  if (phase != ENEMY_NONE) {
    let own = bodies[places[ownPlace()]];
    let other = bodies[bodyIndexOf(state.enemy)];
    let isInReach = beyondReach(own, other) <= select(0, LEAVING_MARGIN, phase >= ENEMY_IN_REACH);
    phase = select(ENEMY_OUT_OF_REACH, max(phase, ENEMY_IN_REACH), isInReach);
    status = chaseStatus(phase, own, other);
    // intend.wgsl passes over an agent that its graph holds, but one that strikes must still face its enemy.
    if (isChasing && isInReach && isHeld(agents[row])) {
      agentStates[row].waypoint = other.position;
    }
  }
  enemyStates[row] = inPhase(state, phase);
  if (isChasing) {
    agentStates[row].status = status;
    agentStates[row].remaining *= f32(status != STATUS_IDLE);
  }
}
