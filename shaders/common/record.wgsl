// Reads the records of `palette`, which the including shader declares. See src/bake/rig/palette-layout.ts.

// In vec4s, from one of a pose's skinning matrices to the next.
const ENTRY_STRIDE = 3u;

// Where a palette slot's header starts.
fn recordOfSlot(slot: u32) -> u32 {
  return slot * frame.recordStride;
}

// Where a palette slot's pose starts.
fn poseOfSlot(slot: u32, recordStride: u32) -> u32 {
  return slot * recordStride;
}

fn poseOfRecord(record: u32) -> u32 {
  return record;
}

// Entry j is joint j's model matrix times an inverse bind. Its three rows are together.
fn entryOfPose(pose: u32, entry: u32) -> u32 {
  return pose + frame.matricesAt + entry * ENTRY_STRIDE;
}

fn loadAffine(at: u32) -> Affine {
  return Affine(palette[at], palette[at + 1], palette[at + 2]);
}

// From model space to world space.
fn recordMatrix(record: u32) -> Affine {
  return loadAffine(record);
}

// The rest of the position, too fine for the matrix to hold.
fn recordRemainder(record: u32) -> vec3f {
  return palette[record + RECORD_REMAINDER].xyz;
}
