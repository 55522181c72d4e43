// Copies the parts of a record from `sourceRecords` to `palette`.
@group(0) @binding(0) var<storage, read> sourceRecords: array<vec4f>;

// The copy points to `pose`, and has the columns of the source. So `record` must have room for those.
fn copyHeader(source: u32, record: u32, pose: u32) {
  let word = bitcast<u32>(sourceRecords[source].w);
  let columns = word & (COLUMN_MATRIX | COLUMN_TINT | COLUMN_HIDDEN_PARTS | COLUMN_USER_DATA);
  let length = frame.outfitLength + 3 + countOneBits(columns) + countOneBits(word & COLUMN_MATRIX);
  for (var i = 0u; i < length; i++) {
    palette[record - frame.outfitLength + i] = sourceRecords[source - frame.outfitLength + i];
  }
  storeRecordPose(record, pose);
}

fn copyPose(source: u32, pose: u32) {
  for (var at = 0u; at < frame.poseLength * BLOCK_SLOTS; at += ENTRY_STRIDE) {
    storeAffine(pose + at, Affine(sourceRecords[source + at], sourceRecords[source + at + 1], sourceRecords[source + at + 2]));
  }
}
