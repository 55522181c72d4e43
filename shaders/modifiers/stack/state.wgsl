// What a modifier keeps for a character from one pose to the next. state-slots.wgsl has the layout.

// True where the state holds nothing of use: the character has just spawned or teleported, or in the last pose
// it was culled or the modifier was off.
var<private> isFresh: bool;
var<private> stackBankStart: u32;

fn stateSlot() -> u32 {
  return palettePage.first + paletteSlot - statePage.first;
}

fn beginState() {
  let start = stateSlotStart(stateSlot());
  var label = loadLabel(start, stackClock.pose);
  // Otherwise carry-state.wgsl has brought the state here, or the modifier has already run in this pose.
  if (label.pose != stackClock.pose) {
    label = fetchState(start);
  }
  isFresh = visible.previousSlot == 0 || label.status == STATE_NONE;
  stackBankStart = bankAddress(start, label.bank);
  if (frame.isReadback == 0) {
    let isSettled = (visible.flags & SETTLED_BIT) != 0;
    storeLabel(start, stackClock.pose, label.bank, select(STATE_LIVE, STATE_KEPT, isSettled));
    // It may move again in any pose, odd or even. It has had this slot for a while, so nobody else reads the label.
    if (isSettled) {
      storeLabel(start, stackClock.pose - 1, label.bank, STATE_KEPT);
    }
  }
}

// Brings the state here from the slot that the character had in the last pose. Without any, it starts as zeros.
fn fetchState(start: u32) -> StateLabel {
  // No slot, or one in an earlier page, wraps around to a huge number.
  let source = visible.previousSlot - 1 - statePage.first;
  let isInPage = source < statePage.capacity;
  let sourceStart = select(start, stateSlotStart(source), isInPage);
  let last = loadLabel(sourceStart, stackClock.pose - 1);
  let hasState = isInPage && holdsState(last);
  var bank = last.bank;
  if (!hasState || sourceStart != start) {
    bank = freeBank(start);
    let destination = bankAddress(start, bank);
    let origin = select(destination, bankAddress(sourceStart, last.bank), hasState);
    for (var at = 0u; at < statePage.bankVectors * STACK_BLOCK_SLOTS; at += STACK_BLOCK_SLOTS) {
      stackState[destination + at] = stackState[origin + at] * u32(hasState);
    }
  }
  return StateLabel(stackClock.pose, bank, select(STATE_NONE, STATE_LIVE, hasState));
}

// For a pose in which the modifier is off. The label of a still character would otherwise last.
fn dropState() {
  storeLabel(stateSlotStart(stateSlot()), stackClock.pose, 0, STATE_NONE);
}

fn loadState(index: u32) -> vec4f {
  return bitcast<vec4f>(stackState[stackBankStart + index * STACK_BLOCK_SLOTS]);
}

// Does nothing while a character is posed only to be read back.
fn storeState(index: u32, value: vec4f) {
  if (frame.isReadback == 0) {
    stackState[stackBankStart + index * STACK_BLOCK_SLOTS] = bitcast<vec4u>(value);
  }
}
