// Changes a record that an earlier kernel has written. It needs palette.wgsl.

fn loadWeightEntry(entry: u32) -> vec3f {
  return palette[recordPose + poseOffset(entry)].yzw;
}

// Changes one entry of weights that are already stored.
fn changeWeightEntry(entry: u32, weights: vec3f) {
  let at = recordPose + poseOffset(entry);
  palette[at] = vec4f(palette[at].x, weights);
  noteActiveMorphs(entry, weights);
}

// Only for a header with COLUMN_MATRIX, which is any header in a crowd that has attached characters.
fn storeRecordMatrix(record: u32, matrix: Affine, remainder: vec3f) {
  palette[record] = vec4f(positionOf(matrix), palette[record].w);
  palette[record + 1] = vec4f(remainder, palette[record + 1].w);
  storeAffine(record + 2, matrix);
}
