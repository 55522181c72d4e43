// In: a blend list. Out: the local pose of the live joints, and with BLENDS_WEIGHTS the record's morph weights and curves.
// A translation or a scale that nothing moves is not written: it is still as clear-pose.wgsl left it.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  if (isForOtherVariant()) {
    return;
  }
  beginScratch();
  readBlendList();
  // Not in the loop's condition: lavapipe may crash on a buffer that is first read in a loop, and again after it.
  let resetCount = writtenCount();
  for (var index = 0u; index < resetCount; index++) {
    resetTranslationAndScale(writtenJoint(index));
  }
  sampleRotations();
  if (frame.stackVectorCount > 0) {
    sampleVectors();
  }
  if (!HAS_SCALES && stackScratch.forkCount > 0) {
    storeForks();
  }
  if (BLENDS_WEIGHTS) {
    sampleWeights();
  }
}

// Parents first, so that each fork starts from the one above it.
fn storeForks() {
  var fork = 0u;
  loop {
    let parts = stackComposeParts(NO_JOINT, stackData[1 + fork].x, false);
    storePose(poseAddress(liveJointCount() + fork, 0), vec4f(parts.translation, parts.scale));
    storePose(poseAddress(liveJointCount() + fork, 1), parts.rotation);
    fork++;
    if (fork >= stackScratch.forkCount) {
      break;
    }
  }
}

fn sampleWeights() {
  for (var entry = 0u; entry < weightEntryCount(); entry++) {
    storeWeightEntry(entry, blendVector(frame.jointCount + entry, CHANNEL_TRANSLATION));
  }
}

// In the parent's space. The two quaternions undo the binding: see src/bake/rig/bind-frame.ts.
fn blendRotation(joint: u32) -> vec4f {
  let at = joint * JOINT_STRIDE;
  return quatMultiply(quatMultiply(rigVector(at + 7), blendTerms(joint)), rigVector(at + 8));
}

fn sampleRotations() {
  var joint = 0u;
  loop {
    joint = sampleRun(joint);
    if (joint >= liveJointCount()) {
      break;
    }
  }
}

// Goes on while the joints have the same weights in the masks. Returns the first that has not.
fn sampleRun(first: Joint) -> Joint {
  let stackJointsAt = frame.stackJointsAt;
  var end = liveJointCount();
  if (HAS_MASKS) {
    end = rig[stackJointsAt + first].z;
    findTerms(stepJoint(rig[stackJointsAt + first].x));
  }
  var joint = first;
  loop {
    setLocalRotation(joint, blendRotation(stepJoint(rig[stackJointsAt + joint].x)));
    joint++;
    if (joint >= end) {
      break;
    }
  }
  return end;
}

fn sampleVectors() {
  var index = 0u;
  loop {
    let vector = rig[frame.stackVectorsAt + index];
    stackPose[poseAddress(vector.z, select(0u, 2u, vector.y == CHANNEL_SCALE))].xyz = blendVector(vector.x, vector.y);
    index++;
    if (index >= frame.stackVectorCount) {
      break;
    }
  }
}
