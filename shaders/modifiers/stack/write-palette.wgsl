// In: the local pose of the live joints. Out: their palette entries.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  beginScratch();
  var joint = 0u;
  loop {
    joint = writeChain(joint);
    if (joint >= liveJointCount()) {
      break;
    }
  }
}

// Goes on while each joint is the child of the last. Returns the first that is not.
fn writeChain(first: Joint) -> Joint {
  let stackJointsAt = frame.stackJointsAt;
  let entriesAt = entryAddress(0);
  let parent = rig[stackJointsAt + first].y;
  var model = IDENTITY;
  if (parent != NO_JOINT) {
    model = affineMultiply(loadAffine(entriesAt + parent * ENTRY_STRIDE), bindMatrix(parent));
  }
  var joint = first;
  loop {
    let step = rig[stackJointsAt + joint].x;
    let index = stepJoint(step);
    model = affineMultiply(model, localMatrix(joint));
    storeAffine(entriesAt + index * ENTRY_STRIDE, affineMultiply(model, inverseBind(index)));
    joint++;
    if ((step & JOINT_ENDS_CHAIN) != 0) {
      break;
    }
  }
  return joint;
}
