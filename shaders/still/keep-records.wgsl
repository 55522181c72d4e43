// After culling, with an invocation per pinned slot. In: the visible list. Out: a gap there for each pinned slot that
// culling has not filled, and flags that say which records are kept.
@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<storage, read> visibility: array<VisibilityRecord>;
@group(0) @binding(2) var<storage, read_write> visibleList: array<VisibleCharacter>;

// Seconds. Springs take only a few steps in one pose, so a long frame counts for no more than this.
const MAX_SETTLING_STEP = 0.1;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let slot = invocation.x;
  if (slot >= frame.pinnedSlotCount) {
    return;
  }
  let pin = pins[slot];
  // A gap, or a character of an earlier page, wraps around to a huge row.
  let row = pin.character - 1 - characterPage.first;
  if (row < characterPage.capacity) {
    if (visibility[row].paletteSlot == slot + 1) {
      visibleList[slot] = keepOrPose(slot, pin, row, visibleList[slot]);
    } else {
      visibleList[slot] = VisibleCharacter();
    }
  } else if (pin.character == 0) {
    visibleList[slot] = VisibleCharacter();
  }
}

fn keepOrPose(slot: u32, pin: Pin, row: u32, culled: VisibleCharacter) -> VisibleCharacter {
  var visible = culled;
  // An attached character's root modifiers run with its other modifiers, and they change its header.
  if (HAS_ROOT_MODIFIERS && (visible.flags & ATTACHED_BIT) != 0) {
    pinStates[slot].signature = MOVING;
    return visible;
  }
  let state = pinStates[slot];
  let signature = signatureOf(row);
  let isSame = isSamePose(pin, state, signature);
  if (isSame && state.stage != STAGE_SETTLING) {
    visible.flags |= KEPT_BIT | select(0, COPIED_BIT, state.stage == STAGE_COPIED);
    if (frame.keepsPrevious != 0 && state.stage != STAGE_COPIED) {
      pinStates[slot].stage = STAGE_COPIED;
    }
    return visible;
  }

  // Springs start afresh in a character that was not in the last pose.
  let seconds = select(0, state.seconds + min(frame.dt, MAX_SETTLING_STEP), isSame && visible.previousSlot != 0);
  let isSettled = seconds >= pin.settleSeconds && signature != MOVING;
  pinStates[slot] = PinState(pin.version, signature, seconds, select(STAGE_SETTLING, STAGE_KEPT, isSettled));
  visible.flags |= select(0, SETTLED_BIT, isSettled);
  // No animation LOD, since the record must do however near the camera comes.
  visible.screenSize = FULL_SIZE;
  return visible;
}
