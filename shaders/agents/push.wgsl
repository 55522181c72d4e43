// In: the pushes since the last step, at most one for each agent. Out: those agents' velocities.
struct Pushes {
  count: u32,
  entries: array<Push>,
}

struct Push {
  slot: u32,
  // World space, in metres per second.
  x: f32,
  z: f32,
}

@group(0) @binding(0) var<storage, read> pushes: Pushes;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= pushes.count) {
    return;
  }
  let push = pushes.entries[invocation.x];
  // The subtraction wraps for a slot of an earlier page.
  let inPage = push.slot - characterPage.first;
  if (inPage < characterPage.capacity && beginSimulated(inPage)) {
    let velocity = clampLength(simulatedTransforms[row].velocity.xz + vec2f(push.x, push.z), f32(MAX_SPEED));
    simulatedTransforms[row].velocity = vec3f(velocity.x, 0, velocity.y);
  }
}
