// In: a character's world transform, its appearance, and its bucket in the table of poses. Out: its header in a far page.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginFar(invocation.x)) {
    let pose = poseTable.buckets[visibility[row].paletteSlot - SHARED_SLOT].pose;
    storeRecordHeader(record, poseOfSlot(pose, frame.recordStride), row, character);
  }
}
