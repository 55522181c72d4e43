// In: each agent's velocity and goal yaw. Out: its rotation and its gait row. It runs once in each update.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginSimulated(invocation.x)) {
    // Only an order's final yaw is a yaw as the game means it.
    var agent = Agent();
    agent.yawAndDistance = agents[row].yawAndDistance;
    steer(abs(simulatedTransforms[row].goalYaw - finalYawOf(agent)) > 1e-5);
  }
}
