// What a crowd's characters have in common. src/bake/rig/rig-data.ts writes it and gives the sections.
// It is bound as integers, since a float load may flush or alter their bits.
@group(0) @binding(0) var<storage, read> rig: array<vec4u>;

// Per joint, at the start of the buffer: inverse bind, bind, the rest rotation bound, and the two quaternions that
// undo binding. See src/bake/rig/bind-frame.ts.
const JOINT_STRIDE = 9u;

fn rigVector(at: u32) -> vec4f {
  return bitcast<vec4f>(rig[at]);
}

fn rigAffine(at: u32) -> Affine {
  return Affine(rigVector(at), rigVector(at + 1), rigVector(at + 2));
}

fn rigWord(section: u32, index: u32) -> u32 {
  return rig[section + (index >> 2)][index & 3];
}

// A joint's palette entry is its model matrix times this.
fn inverseBind(joint: u32) -> Affine {
  return rigAffine(joint * JOINT_STRIDE);
}

// A joint's model matrix is its palette entry times this.
fn bindMatrix(joint: u32) -> Affine {
  return rigAffine(joint * JOINT_STRIDE + 3);
}

fn boundRestRotation(joint: u32) -> vec4f {
  return rigVector(joint * JOINT_STRIDE + 6);
}

// Of the joint's bind frame, in the mesh's space.
fn bindRotation(joint: u32) -> vec4f {
  return rigVector(joint * JOINT_STRIDE + 8);
}

// From a word that also holds JOINT_ flags.
fn stepJoint(word: u32) -> u32 {
  return word & (JOINT_ENDS_CHAIN - 1);
}

// `target` is a joint, or the joint count plus a morph.
fn maskWeight(mask: u32, maskTarget: u32) -> f32 {
  return bitcast<f32>(rigWord(frame.masksAt, mask * frame.maskStride + maskTarget));
}

// Where a clip's table starts, in words, unless it is SEGMENTED: see src/bake/clips/table-layout.ts.
fn clipAddress(clip: u32) -> u32 {
  return rigWord(frame.clipsAt, clip);
}
