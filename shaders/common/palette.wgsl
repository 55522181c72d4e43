// Writes the pose at `recordPose`, and the header at `record`. record.wgsl has the readers.
@group(0) @binding(0) var<storage, read_write> palette: array<vec4f>;

fn entryAddress(entry: u32) -> u32 {
  return entryOfPose(recordPose, entry);
}

fn storeAffine(at: u32, matrix: Affine) {
  palette[at] = matrix[0];
  palette[at + 1] = matrix[1];
  palette[at + 2] = matrix[2];
}

// Morph weights and then curves, MORPHS_PER_ENTRY to an entry.
fn weightEntryCount() -> u32 {
  return frame.matricesAt - RECORD_MORPHS;
}

fn weightEntryAddress(entry: u32) -> u32 {
  return recordPose + RECORD_MORPHS + entry;
}

fn loadWeightEntry(entry: u32) -> vec3f {
  return palette[weightEntryAddress(entry)].xyz;
}

// A kernel that calls this must call it for every entry, in rising order.
fn storeWeightEntry(entry: u32, weights: vec3f) {
  palette[weightEntryAddress(entry)] = vec4f(weights, 0);
}

// Changes one entry of weights that are already stored.
fn changeWeightEntry(entry: u32, weights: vec3f) {
  palette[weightEntryAddress(entry)] = vec4f(weights, 0);
}

// Only for an attached character, whose header has room for any matrix.
fn storeRecordMatrix(record: u32, matrix: Affine, remainder: vec3f) {
  storeAffine(record, matrix);
  palette[record + RECORD_REMAINDER] = vec4f(remainder, palette[record + RECORD_REMAINDER].w);
}
