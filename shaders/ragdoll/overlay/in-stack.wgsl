// For a crowd with modifiers after its ragdoll, such as springs, which must see the ragdoll's pose.
// In: the pose rows. Out: the local pose of the driven joints that are live in the modifier stack.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginOverlay(invocation.x)) {
    return;
  }
  beginScratch();
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    let joint = drivenJoints.items[driven];
    if (joint.liveJoint != NOT_DRIVEN) {
      correctJoint(driven, joint);
    }
  }
}

fn correctJoint(driven: u32, joint: DrivenJoint) {
  let parent = parentMatrix(joint.liveJoint);
  let matrix = affineMultiply(parent, localMatrix(joint.liveJoint));
  var parentRotation = NO_ROTATION;
  if (joint.isFree == 0) {
    parentRotation = rotationOf(affineMultiply(parent, drivenJoints.items[joint.parent].inverseRest));
  }
  let rotation = rotationOf(affineMultiply(matrix, joint.inverseRest));
  let correction = correctionOf(driven, rotation, positionOf(matrix), parentRotation);
  turnJoint(joint.liveJoint, parent, correction.turn);
  setLocalTranslation(joint.liveJoint, localTranslation(joint.liveJoint) + untransformVector(parent, correction.shift));
}
