// Reads the records of `palette`, which the including shader declares. src/bake/rig/record-layout.ts has the layout.

// The part of a header word that is the pose's address.
const POSE_BITS = COLUMN_MATRIX - 1;

// Where a palette slot's header starts.
fn recordOfSlot(slot: u32) -> u32 {
  return slot * frame.recordStride + (BLOCK_SLOTS - slot % BLOCK_SLOTS) * frame.poseLength + frame.outfitLength;
}

// Where a palette slot's pose starts.
fn poseOfSlot(slot: u32, recordStride: u32) -> u32 {
  let lane = slot % BLOCK_SLOTS;
  return (slot - lane) * recordStride + lane * 3;
}

fn headerWord(record: u32) -> u32 {
  return bitcast<u32>(palette[record].w);
}

// Entry j is joint j's model matrix times an inverse bind. Its three rows are together.
fn entryOfPose(pose: u32, entry: u32) -> u32 {
  return pose + (frame.weightCells + entry) * ENTRY_STRIDE;
}

// From the start of a pose to one of its vec4s, which lie in cells of three.
fn poseOffset(index: u32) -> u32 {
  return index / 3 * ENTRY_STRIDE + index % 3;
}

fn loadAffine(at: u32) -> Affine {
  return Affine(palette[at], palette[at + 1], palette[at + 2]);
}
