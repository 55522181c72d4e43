// In: a vertex and a record. Out: the vertex in model space. It needs record.wgsl, and the shader that includes it declares
//
//   var<storage, read> phalanxMorphs: array<vec4f>;

// `morphRange` is the vertex's attribute of that name.
fn phalanxMorph(record: u32, morphRange: vec2u, vertex: PhalanxVertex) -> PhalanxVertex {
  let pose = phalanxPose(record);
  let end = morphRange.x + select(0, morphRange.y, phalanxHasMorphs(pose));
  var morphed = vertex;
  for (var delta = morphRange.x; delta < end; delta++) {
    let offset = phalanxMorphs[delta * 2];
    let word = u32(offset.w);
    let weight = phalanxWord(pose, word);
    morphed.position += offset.xyz * weight;
    morphed.normal += phalanxMorphs[delta * 2 + 1].xyz * weight;
  }
  return morphed;
}

// From the mesh's space to model space. `joints` and `weights` are the vertex's attributes.
// A joint whose weight is zero is not loaded.
fn phalanxSkin(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let pose = phalanxPose(record);
  var rows = phalanxMatrix(pose, joints.x) * weights.x;
  if (weights.y != 0) {
    rows += phalanxMatrix(pose, joints.y) * weights.y;
  }
  if (weights.z != 0) {
    rows += phalanxMatrix(pose, joints.z) * weights.z;
  }
  if (weights.w != 0) {
    rows += phalanxMatrix(pose, joints.w) * weights.w;
  }
  return phalanxTransform(rows, vertex);
}

// The same for a mesh whose vertices have at most two influences. It reads only x and y.
fn phalanxSkinTwo(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let pose = phalanxPose(record);
  var rows = phalanxMatrix(pose, joints.x) * weights.x;
  if (weights.y != 0) {
    rows += phalanxMatrix(pose, joints.y) * weights.y;
  }
  return phalanxTransform(rows, vertex);
}

// The same for a rigid mesh. It reads only the first joint.
fn phalanxSkinOne(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  return phalanxTransform(phalanxMatrix(phalanxPose(record), joints.x), vertex);
}
