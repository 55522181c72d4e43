// In: each member's enemy. Out: an event for each that has come within reach since the CPU was last told.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x) || enemyPhase(enemyStates[row]) != ENEMY_IN_REACH || reachOf(agents[row]) == 0) {
    return;
  }
  let state = enemyStates[row];
  if (reportEvent(SimulationEvent(ownMember(), ENEMY_EVENT + (state.birthAndPhase >> PHASE_BITS), state.enemy))) {
    enemyStates[row] = inPhase(state, ENEMY_REPORTED);
  }
}
