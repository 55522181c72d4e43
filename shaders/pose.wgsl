// In: a recipe. Out: the morph weights and skinning matrices of a palette record.
// One invocation walks one skeleton, chain by chain, with the parent's matrix in registers. It needs no
// scratch memory: a chain's first parent is recovered from the palette.

const NO_PARENT = 0xffffffffu;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginJob(invocation.x)) {
    return;
  }
  readRecipe();
  blendVectors();

  // Chains come largest first. Those too small to see stay at rest and only follow their parents.
  let leastLength = select(frame.leastJointSize * frame.size / posed.screenSize, 0, posed.screenSize >= FULL_SIZE);
  var step = 0u;
  for (var index = 0u; index < frame.chainCount; index++) {
    let chain = rig[frame.chainsAt + index];
    if (bitcast<f32>(chain.z) < leastLength) {
      break;
    }
    poseChain(chain.x, step, chain.y);
    step = chain.y;
  }
  for (; step < frame.followerCount; step++) {
    follow(frame.followersAt + step * 4);
  }
}

// Few translations and scales ever move. Those that do wait in their joint's entry, which is not yet written.
fn blendVectors() {
  for (var index = 0u; index < frame.vectorCount; index++) {
    let vector = rig[frame.vectorsAt + index];
    palette[record + vector.z] = vec4f(blendVector(vector.x, vector.y), 0);
  }
}

fn poseChain(parent: u32, first: u32, end: u32) {
  var model = IDENTITY;
  if (parent != NO_PARENT) {
    model = affineMultiply(loadAffine(entryAddress(parent)), bindMatrix(parent));
  }
  var step = first;
  loop {
    let joint = rigWord(frame.stepsAt, step);
    let at = entryAddress(joint);
    var translation = restTranslation(joint);
    var scale = restScale(joint);
    if (channelVaries(joint, CHANNEL_TRANSLATION)) {
      translation = palette[at + CHANNEL_TRANSLATION].xyz;
    }
    if (channelVaries(joint, CHANNEL_SCALE)) {
      scale = palette[at + CHANNEL_SCALE].xyz;
    }
    model = affineMultiply(model, affineFromParts(translation, blendRotation(joint), scale));
    storeAffine(at, affineMultiply(model, inverseBind(joint)));
    continuing {
      step++;
      break if step >= end;
    }
  }
}

// An entry that is another entry times a constant: a joint at rest, or a second inverse bind for a joint.
fn follow(follower: u32) {
  let entries = rig[follower];
  storeAffine(entryAddress(entries.x), affineMultiply(loadAffine(entryAddress(entries.y)), rigAffine(follower + 1)));
}
