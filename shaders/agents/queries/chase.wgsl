// Whom an agent pursues: the member that its order names, or the enemy that engage.wgsl has chosen.
struct Pursuit {
  // NO_BODY if there is nobody.
  body: u32,
  // Metres to leave between the two bodies.
  distance: f32,
}

// Metres. A chaser aims this far inside its reach, so that it surely gets there.
const REACH_MARGIN = 0.08;

fn pursuitOf(agent: Agent, status: u32) -> Pursuit {
  var member = bitcast<u32>(agent.goal.x);
  var distance = distanceOf(agent);
  if (orderOf(agent) == ORDER_CHASE_ENEMY) {
    if (status == STATUS_IDLE) {
      return Pursuit(NO_BODY, 0);
    }
    member = enemyStates[row].enemy;
    distance = max(reachOf(agent), MIN_REACH) - REACH_MARGIN;
  }
  return Pursuit(bodyIndexOf(member), distance);
}
