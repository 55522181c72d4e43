// Undoes the translations of in-stack.wgsl once the stack has run. Another character gets this scratch memory in the next
// pose, and stack/sample.wgsl writes only the translations that clips or modifiers move.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginOverlay(invocation.x)) {
    return;
  }
  beginScratch();
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    let joint = drivenJoints.items[driven].liveJoint;
    if (joint != NOT_DRIVEN) {
      setLocalTranslation(joint, restLocalTranslation(joint));
    }
  }
}
