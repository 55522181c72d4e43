// What a modifier keeps for a character from one pose to the next. A row starts with the pose that last used it.
@group(0) @binding(0) var<storage, read_write> stackState: array<vec4u>;

// True where the state holds nothing of use: the character has just spawned or teleported, or in the last pose
// it was culled or the modifier was off.
var<private> isFresh: bool;

// In place of a pose's number, which starts at 2: the record of that pose was kept, so the state still goes with what is drawn.
const KEPT_POSE = 1u;

fn stateAddress(index: u32) -> u32 {
  return row * stackData[1].y + index;
}

fn beginState() {
  let lastPose = stackState[stateAddress(0)].x;
  isFresh = visible.previousSlot == 0 || (lastPose != KEPT_POSE && stackClock.pose - lastPose > 1);
  if (frame.isReadback == 0) {
    stackState[stateAddress(0)].x = select(stackClock.pose, KEPT_POSE, (visible.flags & SETTLED_BIT) != 0);
  }
}

fn loadState(index: u32) -> vec4f {
  return bitcast<vec4f>(stackState[stateAddress(1 + index)]);
}

// Does nothing while a character is posed only to be read back.
fn storeState(index: u32, value: vec4f) {
  if (frame.isReadback == 0) {
    stackState[stateAddress(1 + index)] = bitcast<vec4u>(value);
  }
}
