// For the characters that stay far. In: their last headers. Out: those, in the far page's previous palette.
// It also marks there the characters that were not drawn in the last pose, for fill-new.wgsl.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginFar(invocation.x)) {
    return;
  }
  let found = visibility[row];
  let source = lastFarRecordOf(character);
  if ((found.flags & WAS_SHARED_BIT) != 0 && source != NO_FAR_RECORD) {
    copyHeader(source, record, bitcast<u32>(sourceRecords[source].w) & POSE_BITS);
  } else if (found.paletteSlot == SHARED_SLOT) {
    // Any normal float will do for the rest of the word.
    palette[record].w = bitcast<f32>(NO_HEADER | (1u << 30));
  }
}
