// Writes to a palette. record.wgsl has the readers.
@group(0) @binding(0) var<storage, read_write> palette: array<vec4f>;

// Where the pose that this invocation writes starts.
var<private> recordPose: u32;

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
  return frame.weightEntryCount;
}

// A kernel that calls this must call it for every entry, in rising order.
fn storeWeightEntry(entry: u32, weights: vec3f) {
  palette[recordPose + poseOffset(entry)] = vec4f(0, weights);
  noteActiveMorphs(entry, weights);
}

// The first entry's x is 1 if any morph has a weight. Curves do not count, since they move no vertex.
fn noteActiveMorphs(entry: u32, weights: vec3f) {
  let isMorph = entry * MORPHS_PER_ENTRY + vec3u(0, 1, 2) < vec3u(frame.morphCount);
  if (any(isMorph & (weights != vec3f()))) {
    palette[recordPose].x = 1;
  }
}

// Points a header to another pose.
fn storeRecordPose(record: u32, pose: u32) {
  palette[record].w = bitcast<f32>((headerWord(record) & ~POSE_BITS) | pose);
}
