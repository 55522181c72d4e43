// For the characters that begin to share. In: their last records, in a page of the palette. Out: those, in the far page's
// previous palette. Their poses go in the room that the last shared poses have left, as far as it reaches.
@group(0) @binding(0) var<uniform> sourcePage: Page;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginFar(invocation.x)) {
    return;
  }
  // No slot, or one of an earlier page, wraps around to a huge one.
  let slot = visibility[row].paletteSlot - SHARED_SLOT - 1 - sourcePage.first;
  if (slot >= sourcePage.capacity) {
    return;
  }
  let place = atomicLoad(&poseTable.poseCount) + atomicAdd(&poseTable.keptCount, 1);
  let pose = select(NO_POSE, poseOfSlot(place, frame.recordStride), place < sharing.poseCapacity);
  copyHeader(recordOfSlot(slot), record, pose);
  if (pose != NO_POSE) {
    copyPose(poseOfSlot(slot, frame.recordStride), pose);
  }
}
