// In: a recipe. Out: the morph weights and skinning matrices of a palette record.
// One invocation walks one skeleton, chain by chain, with the parent's skinning matrix in registers.
// It needs no scratch memory, and no inverse binds: see src/gpu/rig/bind-frame.ts.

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
  let fade = readCrossFade();
  var skinning = IDENTITY;
  var step = 0u;
  for (var index = 0u; index < frame.chainCount; index++) {
    let chain = rig[frame.chainsAt + index];
    if (bitcast<f32>(chain.z) < leastLength) {
      break;
    }
    if (chain.x != JOINT_POSED_LAST) {
      skinning = IDENTITY;
      if (chain.x != NO_PARENT) {
        skinning = loadAffine(entryAddress(chain.x));
      }
    }
    skinning = poseChain(skinning, step, chain.y, chain.w, fade);
    step = chain.y;
  }
  for (; step < frame.followerCount; step++) {
    follow(frame.followersAt + step * 4);
  }
}

// Few translations and scales ever move. Those that do wait in their joint's entry, which is not yet written.
fn blendVectors() {
  if (frame.vectorCount == 0) {
    return;
  }
  var index = 0u;
  loop {
    let vector = rig[frame.vectorsAt + index];
    var value = blendVector(vector.x, vector.y);
    if (vector.w != NO_PARENT) {
      value = vec4f(value, 1) * bindMatrix(vector.w);
    }
    palette[record + vector.z] = vec4f(value, 0);
    continuing {
      index++;
      break if index >= frame.vectorCount;
    }
  }
}

// A step is two vec4s. Both points are in the mesh's space, as at the bind pose:
//   where the parent holds the joint at rest; the joint's number, with its JOINT_ flags
//   where the joint was bound; its scale, where that is even and never moves
// A joint whose translation moves starts a chain, and is its `mover`. Returns the last joint's skinning matrix.
fn poseChain(parent: Affine, first: u32, end: u32, mover: u32, fade: CrossFade) -> Affine {
  let stepsAt = frame.stepsAt;
  let entriesAt = entryAddress(0);
  var skinning = parent;
  var isMoved = mover != NO_PARENT;
  var moved = vec3f();
  if (isMoved) {
    moved = palette[entryAddress(mover) + CHANNEL_TRANSLATION].xyz;
  }
  var step = first;
  loop {
    let held = rig[stepsAt + step * 2];
    let bound = rigVector(stepsAt + step * 2 + 1);
    let joint = held.w & (JOINT_MOVES - 1);
    let at = entriesAt + joint * 3;
    let position = select(bitcast<vec3f>(held.xyz), moved, isMoved);
    isMoved = false;
    var rotation: vec4f;
    if (IS_PLAIN) {
      rotation = crossFadeRotation(fade, joint);
    } else {
      rotation = blendBoundRotation(joint);
    }
    let turn = affineFromParts(vec3f(), rotation, vec3f(bound.w));
    skinning = affineMultiply(skinning, withTranslation(turn, position - vec4f(bound.xyz, 0) * turn));
    if (!IS_PLAIN && (held.w & JOINT_STRETCHES) != 0) {
      let scale = palette[at + CHANNEL_SCALE];
      let unbind = inverseBind(joint);
      let stretched = Affine(unbind[0] * scale.x, unbind[1] * scale.y, unbind[2] * scale.z);
      skinning = affineMultiply(affineMultiply(skinning, bindMatrix(joint)), stretched);
    }
    storeAffine(at, skinning);
    continuing {
      step++;
      break if step >= end;
    }
  }
  return skinning;
}

// An entry that is another entry times a constant: a joint at rest, or a second inverse bind for a joint.
fn follow(follower: u32) {
  let entries = rig[follower];
  storeAffine(entryAddress(entries.x), affineMultiply(loadAffine(entryAddress(entries.y)), rigAffine(follower + 1)));
}
