// In: the local pose of the live joints. Out: their palette entries.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginJob(invocation.x)) {
    return;
  }
  var joint = 0u;
  loop {
    joint = writeChain(joint);
    continuing {
      break if joint >= liveJointCount();
    }
  }
}

// Goes on while each joint is the child of the last. Returns the first that is not.
fn writeChain(first: Joint) -> Joint {
  var model = IDENTITY;
  if (parentOf(first) != NO_JOINT) {
    let parent = skeletonIndex(parentOf(first));
    model = affineMultiply(loadAffine(entryAddress(parent)), bindMatrix(parent));
  }
  var joint = first;
  loop {
    let index = skeletonIndex(joint);
    model = affineMultiply(model, localMatrix(joint));
    storeAffine(entryAddress(index), affineMultiply(model, inverseBind(index)));
    continuing {
      joint++;
      break if joint >= liveJointCount() || parentOf(joint) != joint - 1;
    }
  }
  return joint;
}
