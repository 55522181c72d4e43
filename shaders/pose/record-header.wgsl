// In: a world transform and an appearance. Out: a palette record's header, and its entries in the draw lists.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  countDrawLists(invocation.x);
  if (!beginHeader(invocation.x)) {
    return;
  }
  storeRecordHeader(record, recordPose, row, visible.character - 1);
  addToDrawLists();
}
