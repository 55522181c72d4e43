// In: a blend list. Out: the morph weights and skinning matrices of a palette record.
// One invocation walks one skeleton, branch by branch, with the parent's skinning matrix in registers.
// It needs no scratch memory, and no inverse binds: see src/bake/rig/bind-frame.ts.

const NO_PARENT = 0xffffffffu;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  readBlendList();
  blendVectors();

  // Branches come largest first. Those too small to see stay at rest and only move with their parents.
  let minLength = select(frame.minJointSize * frame.size / visible.screenSize, 0, visible.screenSize >= FULL_SIZE);
  var step = 0u;
  var at = frame.branchesAt;
  var branch = rig[at];
  if (bitcast<f32>(branch.z) >= minLength) {
    loop {
      poseBranch(branchBase(branch, rigVector(at + 1)), step, branch.y);
      step = branch.y;
      at += 2;
      branch = rig[at];
      if (bitcast<f32>(branch.z) < minLength) {
        break;
      }
    }
  }
  for (; step < frame.derivedCount; step++) {
    deriveEntry(frame.derivedAt + step * 4);
  }
}

// Few translations and scales ever move. The ones that move are parked in their joint's palette entry, which is written later.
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
    if (vector.x < frame.jointCount) {
      palette[entryAddress(vector.x) + vector.y] = vec4f(value, 0);
    } else {
      storeWeightEntry(vector.x - frame.jointCount, value);
    }
    index++;
    if (index >= frame.vectorCount) {
      break;
    }
  }
}

// The base of a branch: its parent's skinning matrix, moved and scaled by however far its first joint differs
// from the bind pose. `writeBranches` in src/bake/rig/rig-data.ts gives the layout.
fn branchBase(branch: vec4u, offset: vec4f) -> Affine {
  var parent = IDENTITY;
  if (branch.x != NO_PARENT) {
    parent = loadAffine(entryAddress(branch.x));
  }
  var shift = offset.xyz;
  if (branch.w != NO_PARENT) {
    shift += palette[entryAddress(branch.w) + CHANNEL_TRANSLATION].xyz;
  }
  return withTranslation(parent * offset.w, vec4f(shift, 1) * parent);
}

fn poseBranch(base: Affine, first: u32, end: u32) {
  var step = first;
  loop {
    poseChain(base, &step);
    if (step >= end) {
      break;
    }
  }
}

// A step is one vec4: where the joint was bound, in the mesh's space; its number, with its JOINT_ flags.
fn poseChain(base: Affine, next: ptr<function, u32>) {
  let stepsAt = frame.stepsAt;
  let entriesAt = entryAddress(0);
  var skinning = base;
  loop {
    let step = rig[stepsAt + *next];
    let joint = stepJoint(step.w);
    let at = entriesAt + joint * ENTRY_STRIDE;
    skinning = rotateAboutPivot(skinning, blendBoundRotation(joint), bitcast<vec3f>(step.xyz));
    if (!IS_PLAIN && (step.w & JOINT_STRETCHES) != 0) {
      let scale = palette[at + CHANNEL_SCALE];
      let unbind = inverseBind(joint);
      let stretched = Affine(unbind[0] * scale.x, unbind[1] * scale.y, unbind[2] * scale.z);
      skinning = affineMultiply(affineMultiply(skinning, bindMatrix(joint)), stretched);
    }
    storeAffine(at, skinning);
    *next += 1;
    if ((step.w & JOINT_ENDS_CHAIN) != 0) {
      break;
    }
  }
}

// Applies the rotation about the pivot, then the matrix.
fn rotateAboutPivot(matrix: Affine, rotation: vec4f, pivot: vec3f) -> Affine {
  let rows = rotationRows(rotation);
  return Affine(rotateRow(matrix[0], rows, pivot), rotateRow(matrix[1], rows, pivot), rotateRow(matrix[2], rows, pivot));
}

fn rotateRow(row: vec4f, rows: mat3x3f, pivot: vec3f) -> vec4f {
  let rotated = rows * row.xyz;
  return vec4f(rotated, row.w + dot(row.xyz - rotated, pivot));
}

// An entry that is another entry times a constant: a joint at rest, or a second inverse bind for a joint.
fn deriveEntry(at: u32) {
  let entries = rig[at];
  storeAffine(entryAddress(entries.x), affineMultiply(loadAffine(entryAddress(entries.y)), rigAffine(at + 1)));
}
