// Reads a header that an earlier kernel has written. It needs record.wgsl.

fn poseOfRecord(record: u32) -> u32 {
  return headerWord(record) & POSE_BITS;
}

// From model space to world space.
fn recordMatrix(record: u32) -> Affine {
  let first = palette[record];
  if ((bitcast<u32>(first.w) & COLUMN_MATRIX) != 0) {
    return withTranslation(loadAffine(record + 2), first.xyz);
  }
  let rotation = palette[record + 2];
  let scale = dot(rotation, rotation);
  return affineFromParts(first.xyz, rotation * inverseSqrt(scale), vec3f(scale));
}

// The rest of the position, too fine for the matrix to hold.
fn recordRemainder(record: u32) -> vec3f {
  return palette[record + 1].xyz;
}
