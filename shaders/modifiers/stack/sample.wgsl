// In: a recipe. Out: the local pose of the live joints.
// A translation or a scale that nothing moves is not written: it is still as clear-pose.wgsl left it.

// Which translations move is noted in one word, and which scales in another.
const JOINTS_PER_BATCH = 32u;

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
  // A bit per joint: translations, then scales.
  var moving = vec2u();
  var joint = first;
  loop {
    let index = skeletonIndex(joint);
    let varies = vec2(channelVaries(index, CHANNEL_TRANSLATION), channelVaries(index, CHANNEL_SCALE));
    moving |= vec2u(varies) << vec2u(joint - first);
    setLocalRotation(joint, blendRotation(index));
    continuing {
      joint++;
      break if joint >= end;
    }
  }
  if (all(moving == vec2u())) {
    return;
  }
  loop {
    let isScale = moving.x == 0;
    let next = first + firstTrailingBit(select(moving.x, moving.y, isScale));
    let value = blendVector(skeletonIndex(next), select(CHANNEL_TRANSLATION, CHANNEL_SCALE, isScale));
    stackPose[poseAddress(next, select(0u, 2u, isScale))].xyz = value;
    moving &= moving - vec2u(vec2(!isScale, isScale));
    continuing {
      break if all(moving == vec2u());
    }
  }
}
