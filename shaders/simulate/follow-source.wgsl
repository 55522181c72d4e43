// In: the transforms that motion-source.wgsl has moved. Out: their rotations and gait rows.
// This is a kernel of its own, so that it also runs when WebGPU refuses the user's buffers.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  if (simulatedTransforms[row].stamp != frame.now) {
    // It has been given no motion, so it stops where it was last drawn.
    var transform = simulatedTransforms[row];
    transform = movedBy(transform, transform.velocity * splitSecondsSince(transform.stamp).x);
    transform.velocity = vec3f();
    transform.stamp = frame.now;
    simulatedTransforms[row] = transform;
  }
  steer(false);
}
