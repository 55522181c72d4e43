// In: a blend list. Out: the morph weights and skinning matrices of a palette record.
// One invocation walks one skeleton, branch by branch, with the parent's skinning matrix in registers.
// It needs no scratch memory, and no inverse binds: see src/bake/rig/bind-frame.ts.

const NO_PARENT = 0xffffffffu;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  if (isForOtherVariant()) {
    return;
  }
  readBlendList();

  // Branches come largest first. Those too small to see are dropped: they stay at rest, and only move with their parents.
  let minLength = select(frame.minJointSize * frame.size / visible.screenSize, 0, visible.screenSize >= FULL_SIZE);
  blendVectors(minLength);
  var next = NextBranch(frame.branchesAt, rig[frame.branchesAt], frame.stepsAt);
  poseBranches(&next, minLength, false);
  // Loaded again, since Mesa 22's OpenGL driver loses what a loop loaded in its last turn.
  next.branch = rig[next.at];
  poseBranches(&next, 0, true);
  for (var index = 0u; index < frame.derivedCount; index++) {
    deriveEntry(frame.derivedAt + index * 4);
  }
}

// Few translations and scales ever move. The ones that move are parked in their joint's palette entry, which is written later.
// They come after the morph weights, in the order of their branches.
fn blendVectors(minLength: f32) {
  var at = frame.vectorsAt;
  var vector = rig[at];
  if (bitcast<f32>(vector.z) < minLength) {
    return;
  }
  loop {
    var value = blendVector(vector.x, vector.y);
    if (vector.w != NO_PARENT) {
      value = vec4f(value, 1) * bindMatrix(vector.w);
    }
    if (vector.x < frame.jointCount) {
      palette[entryAddress(vector.x) + vector.y] = vec4f(value, 0);
    } else {
      storeWeightEntry(vector.x - frame.jointCount, value);
    }
    at++;
    vector = rig[at];
    if (bitcast<f32>(vector.z) < minLength) {
      break;
    }
  }
}

// Where a branch is in the rig, its first vec4, and where its first step is. `writeBranches` in src/bake/rig/rig-data.ts
// gives the layout.
struct NextBranch {
  at: u32,
  branch: vec4u,
  stepAt: u32,
}

// Up to the first that is shorter than `minLength`. `isDropped` is a constant at each call.
fn poseBranches(next: ptr<function, NextBranch>, minLength: f32, isDropped: bool) {
  if (bitcast<f32>((*next).branch.z) < minLength) {
    return;
  }
  loop {
    let endAt = frame.stepsAt + (*next).branch.y;
    if (HAS_MASKS && !isDropped) {
      let first = rig[(*next).stepAt].w;
      if ((first & JOINT_CHANGES_MASKS) != 0) {
        findTerms(stepJoint(first));
      }
    }
    poseSteps(branchBase((*next).at, (*next).branch, isDropped), (*next).stepAt, endAt, isDropped);
    *next = NextBranch((*next).at + 3, rig[(*next).at + 3], endAt);
    if (bitcast<f32>((*next).branch.z) < minLength) {
      break;
    }
  }
}

// The base of a branch: its parent's skinning matrix, moved and scaled by however far its first joint differs
// from the bind pose.
fn branchBase(at: u32, branch: vec4u, isDropped: bool) -> Affine {
  var parent = IDENTITY;
  if (branch.x != NO_PARENT) {
    parent = loadAffine(entryAddress(branch.x));
  }
  let offset = rigVector(at + 1 + u32(isDropped));
  var shift = offset.xyz;
  if (!isDropped && branch.w != NO_PARENT) {
    shift += palette[entryAddress(branch.w) + CHANNEL_TRANSLATION].xyz;
  }
  return withTranslation(parent * offset.w, vec4f(shift, 1) * parent);
}

// A step is one vec4: where the joint was bound, in the mesh's space; its number, with its JOINT_ flags.
fn poseSteps(base: Affine, firstAt: u32, endAt: u32, isDropped: bool) {
  let entriesAt = entryAddress(0);
  var stepAt = firstAt;
  var parent = base;
  loop {
    let step = rig[stepAt];
    let joint = stepJoint(step.w);
    let at = entriesAt + joint * ENTRY_STRIDE;
    var rotation: vec4f;
    if (isDropped) {
      rotation = boundRestRotation(joint);
    } else {
      rotation = blendTerms(joint);
    }
    let pivot = bitcast<vec3f>(step.xyz);
    var skinning = transformAboutPivot(parent, rotationRows(rotation), pivot);
    if (!IS_PLAIN && (step.w & JOINT_STRETCHES) != 0) {
      var scale: vec3f;
      if (isDropped) {
        scale = restVector(joint, CHANNEL_SCALE);
      } else {
        scale = palette[at + CHANNEL_SCALE].xyz;
      }
      skinning = transformAboutPivot(skinning, stretchRows(joint, scale), pivot);
    }
    storeAffine(at, skinning);
    parent = selectAffine(skinning, base, (step.w & JOINT_ENDS_CHAIN) != 0);
    stepAt++;
    if (stepAt >= endAt) {
      break;
    }
  }
}

fn selectAffine(a: Affine, b: Affine, takesB: bool) -> Affine {
  return Affine(select(a[0], b[0], takesB), select(a[1], b[1], takesB), select(a[2], b[2], takesB));
}

// A scale along the joint's own axes, in bind space.
fn stretchRows(joint: u32, scale: vec3f) -> mat3x3f {
  let axes = rotationRows(bindRotation(joint));
  return mat3x3f((axes[0] * scale) * axes, (axes[1] * scale) * axes, (axes[2] * scale) * axes);
}

// Applies the 3x3 about the pivot, then the matrix.
fn transformAboutPivot(matrix: Affine, rows: mat3x3f, pivot: vec3f) -> Affine {
  return Affine(pivotRow(matrix[0], rows, pivot), pivotRow(matrix[1], rows, pivot), pivotRow(matrix[2], rows, pivot));
}

fn pivotRow(row: vec4f, rows: mat3x3f, pivot: vec3f) -> vec4f {
  let product = rows * row.xyz;
  return vec4f(product, row.w + dot(row.xyz - product, pivot));
}

// An entry that is another entry times a constant: a second inverse bind for a joint.
fn deriveEntry(at: u32) {
  let entries = rig[at];
  storeAffine(entryAddress(entries.x), affineMultiply(loadAffine(entryAddress(entries.y)), rigAffine(at + 1)));
}
