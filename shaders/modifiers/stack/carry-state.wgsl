// In: one page of a modifier's state, as the last pose left it. Out: the state of those of its characters that are in
// another page now, or in a readback pose. Within a page, state.wgsl moves the state itself.
@group(0) @binding(0) var<storage, read> visibleList: array<VisibleCharacter>;
@group(0) @binding(1) var<uniform> sourcePage: StatePage;
@group(0) @binding(2) var<storage, read> sourceState: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let slot = statePage.first + invocation.x;
  if (invocation.x >= statePage.capacity || slot >= visibleListLength()) {
    return;
  }
  let start = stateSlotStart(invocation.x);
  // An earlier readback may have left a label with this pose's number. The first page is carried first.
  if (frame.isReadback != 0 && sourcePage.first == 0) {
    storeLabel(start, stackClock.pose, 0, STATE_NONE);
  }
  // No slot, or one in an earlier page, wraps around to a huge number.
  let source = visibleList[slot].previousSlot - 1 - sourcePage.first;
  if (source >= sourcePage.capacity) {
    return;
  }
  let sourceStart = stateSlotStart(source);
  let last = lastLabel(sourceStart);
  if (holdsState(last)) {
    let bank = freeBank(start);
    for (var at = 0u; at < statePage.bankVectors * STACK_BLOCK_SLOTS; at += STACK_BLOCK_SLOTS) {
      stackState[bankAddress(start, bank) + at] = sourceState[bankAddress(sourceStart, last.bank) + at];
    }
    storeLabel(start, stackClock.pose, bank, STATE_LIVE);
  }
}

fn lastLabel(sourceStart: u32) -> StateLabel {
  let current = unpackLabel(sourceState[labelAddress(sourceStart, stackClock.pose)]);
  // A readback may come after the pose whose number it has.
  if (frame.isReadback != 0 && current.pose == stackClock.pose) {
    return current;
  }
  return unpackLabel(sourceState[labelAddress(sourceStart, stackClock.pose - 1)]);
}
