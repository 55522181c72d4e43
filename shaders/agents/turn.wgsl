// In: each agent's velocity and goal yaw. Out: its rotation and its gait row. It runs once in each update.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginSimulated(invocation.x)) {
    steer();
  }
}
