// In: a recipe. Out: the local pose of the live joints.
// A translation or a scale that nothing moves is not written: it is still as clear-pose.wgsl left it.

// Which translations and scales move is noted in one word, two bits a joint.
const JOINTS_PER_BATCH = 16u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginJob(invocation.x)) {
    return;
  }
  readRecipe();
  for (var index = 0u; index < writtenCount(); index++) {
    resetTranslationAndScale(writtenJoint(index));
  }
  var first = 0u;
  loop {
    sampleBatch(first, min(first + JOINTS_PER_BATCH, liveJointCount()));
    continuing {
      first += JOINTS_PER_BATCH;
      break if first >= liveJointCount();
    }
  }
}

fn sampleBatch(first: Joint, end: Joint) {
  var moving = 0u;
  var joint = first;
  loop {
    let index = skeletonIndex(joint);
    setLocalRotation(joint, blendRotation(index));
    let bits = u32(channelVaries(index, CHANNEL_TRANSLATION)) | (u32(channelVaries(index, CHANNEL_SCALE)) << 1);
    moving |= bits << ((joint - first) * 2);
    continuing {
      joint++;
      break if joint >= end;
    }
  }
  if (moving == 0) {
    return;
  }
  loop {
    let bit = firstTrailingBit(moving);
    let isScale = bit % 2 == 1;
    let value = blendVector(skeletonIndex(first + bit / 2), select(CHANNEL_TRANSLATION, CHANNEL_SCALE, isScale));
    stackPose[poseAddress(first + bit / 2, select(0u, 2u, isScale))].xyz = value;
    continuing {
      moving &= moving - 1;
      break if moving == 0;
    }
  }
}
