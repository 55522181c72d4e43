// In: each agent's state. Out: an event for each whose status has changed since the CPU was last told, or that is lost.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  // The state may be older than the agent's row, so the order's serial is taken from the state.
  let serial = extractBits(agentStates[row].epoch, 1, SERIAL_BITS);
  if ((agentStates[row].leg & LEG_IS_LOST) != 0) {
    if (reportEvent(SimulationEvent(ownMember(), EVENT_LOST, serial))) {
      agentStates[row].leg &= ~LEG_IS_LOST;
    }
  }
  let status = agentStates[row].status;
  if (status == agentStates[row].reportedStatus) {
    return;
  }
  if (reportEvent(SimulationEvent(ownMember(), status, serial))) {
    agentStates[row].reportedStatus = status;
  }
}
