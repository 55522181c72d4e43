// For the characters that stop sharing. In: their last records, in a far page. Out: those, in a page's previous palette.
@group(0) @binding(0) var<uniform> palettePage: Page;
@group(0) @binding(1) var<storage, read> visibleList: array<VisibleCharacter>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let slot = invocation.x;
  if (slot >= palettePage.capacity || palettePage.first + slot >= visibleListLength()) {
    return;
  }
  let visible = visibleList[palettePage.first + slot];
  let source = lastFarRecordOf(visible.character - 1);
  if ((visible.flags & WAS_SHARED_BIT) != 0 && source != NO_FAR_RECORD) {
    let pose = poseOfSlot(slot, frame.recordStride);
    copyHeader(source, recordOfSlot(slot), pose);
    copyPose(bitcast<u32>(sourceRecords[source].w) & POSE_BITS, pose);
  }
}
