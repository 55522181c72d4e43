// For the characters that stay far. In: their last headers. Out: those, in the far page's previous palette.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginFar(invocation.x)) {
    return;
  }
  let source = lastFarRecordOf(character);
  if ((visibility[row].flags & WAS_SHARED_BIT) != 0 && source != NO_FAR_RECORD) {
    copyHeader(source, record, bitcast<u32>(sourceRecords[source].w) & POSE_BITS);
  }
}
