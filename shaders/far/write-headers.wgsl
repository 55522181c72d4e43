// In: a character's world transform, its appearance, and its bucket in the table of poses. Out: its header in a far page.
@group(0) @binding(0) var<storage, read> poseBuckets: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginFar(invocation.x)) {
    storeRecordHeader(record, poseOfSlot(poseTable.buckets[poseBuckets[row]].pose, frame.recordStride), row, character);
  }
}
