// In: each agent's state. Out: an event for each whose status has changed since the CPU was last told.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let status = agentStates[row].status;
  if (status == agentStates[row].reportedStatus) {
    return;
  }
  // The state may be older than the agent's row, so the order's serial is taken from the state.
  if (reportEvent(SimulationEvent(ownMember(), status, extractBits(agentStates[row].epoch, 1, SERIAL_BITS)))) {
    agentStates[row].reportedStatus = status;
  }
}
