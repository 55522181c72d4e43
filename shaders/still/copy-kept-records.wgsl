// The last step of a readback pose. In: the drawn palette. Out: for each character whose record is kept, the very morph
// weights and skinning matrices that are drawn. Posing it again would not give them, since its modifiers have gone on.
@group(0) @binding(0) var<uniform> sourcePage: Page;
@group(0) @binding(1) var<storage, read> pinnedSlots: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  // A character with no pinned slot, or one in an earlier page, wraps around to a huge slot.
  let slot = pinnedSlots[row] - 1;
  let source = slot - sourcePage.first;
  if (source >= sourcePage.capacity) {
    return;
  }
  let state = pinStates[slot];
  if (state.stage != STAGE_SETTLING && isSamePose(pins[slot], state, signatureOf(row))) {
    copyPose(poseOfSlot(source, frame.recordStride), recordPose);
  }
}
