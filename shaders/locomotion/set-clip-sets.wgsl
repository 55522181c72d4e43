// In: the nodes that simulated characters play. Out: the clip sets in their gait rows.
// The CPU chooses the clip set, but cannot upload it: it shares a word with the strides that the GPU counts.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let playing = playingNodesOfRow();
  if (simulatedTransforms[row].owner == OWNER_CPU || playing.modes == 0) {
    return;
  }
  let clipSet = playing.table / u32(gaitTables[0].x);
  gaitRows[row].strides = (clipSet << CLIP_SET_SHIFT) | (gaitRows[row].strides & STRIDE_MASK);
}
