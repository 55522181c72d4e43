// How a modifier's state is stored: by palette slot, so a character that is not posed takes no room.
//
// A slot has two banks of state. A character that keeps its slot works in place. One that arrives copies its state into
// the bank that the last pose did not use, since the slot's last owner may be copying from the other at the same time.
// For the same reason a slot has two labels, which poses write in turns.
@group(0) @binding(0) var<storage, read_write> stackState: array<vec4u>;
@group(0) @binding(1) var<uniform> statePage: StatePage;

// The palette slots that one buffer of state holds.
struct StatePage {
  first: u32,
  capacity: u32,
  bankVectors: u32,
}

// What one pose left in a slot.
struct StateLabel {
  pose: u32,
  bank: u32,
  status: u32,
}

const STATE_NONE = 0u;
// Good for the next pose only.
const STATE_LIVE = 1u;
// Of a still character, whose record is kept. It is good for as long as that is drawn.
const STATE_KEPT = 2u;

const STATE_LABELS = 2u;

// `slot` counts from the start of its page.
fn stateSlotStart(slot: u32) -> u32 {
  return stackSlotStart(slot, STATE_LABELS + 2 * statePage.bankVectors);
}

fn labelAddress(start: u32, pose: u32) -> u32 {
  return start + (pose & 1) * STACK_BLOCK_SLOTS;
}

fn bankAddress(start: u32, bank: u32) -> u32 {
  return start + (STATE_LABELS + bank * statePage.bankVectors) * STACK_BLOCK_SLOTS;
}

fn unpackLabel(words: vec4u) -> StateLabel {
  return StateLabel(words.x, words.y, words.z);
}

fn loadLabel(start: u32, pose: u32) -> StateLabel {
  return unpackLabel(stackState[labelAddress(start, pose)]);
}

// `pose` chooses between the two labels.
fn storeLabel(start: u32, pose: u32, bank: u32, status: u32) {
  stackState[labelAddress(start, pose)] = vec4u(stackClock.pose, bank, status, 0);
}

fn holdsState(label: StateLabel) -> bool {
  return label.status == STATE_KEPT || (label.status == STATE_LIVE && stackClock.pose - label.pose <= 1);
}

// The bank that no invocation of this pose copies from.
fn freeBank(start: u32) -> u32 {
  let last = loadLabel(start, stackClock.pose - 1);
  return select(0, 1 - last.bank, holdsState(last));
}
