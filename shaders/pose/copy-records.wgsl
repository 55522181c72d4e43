// Copies palette records into the order of a visible list: for a readback, and to keep the last pose for motion vectors.

@group(0) @binding(0) var<uniform> sourcePage: Page;
@group(0) @binding(1) var<uniform> palettePage: Page;
@group(0) @binding(2) var<storage, read> visibleList: array<VisibleCharacter>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let slot = invocation.x;
  if (slot >= palettePage.capacity || palettePage.first + slot >= visibleListLength()) {
    return;
  }
  let visible = visibleList[palettePage.first + slot];
  var source = visible.previousSlot - 1 - sourcePage.first;
  // A character that was not in the last pose takes its present record, so that it shows no motion.
  if (FILLS_NEW_RECORDS) {
    source = select(sourcePage.capacity, slot, visible.character != 0 && visible.previousSlot == 0);
  }
  if (source < sourcePage.capacity) {
    let pose = poseOfSlot(slot, frame.recordStride);
    copyHeader(recordOfSlot(source), recordOfSlot(slot), pose);
    if ((visible.flags & COPIED_BIT) == 0) {
      copyPose(poseOfSlot(source, frame.recordStride), pose);
    }
  }
}
