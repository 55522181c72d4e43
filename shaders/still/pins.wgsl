// What is known of each pinned palette slot, and whether its record still shows its character's pose.

// The CPU's side. The layout is PIN in src/still/pinned-slots.ts.
struct Pin {
  // The character's slot plus 1. 0 for a gap.
  character: u32,
  // Changes with the character, and with any input to its pose other than its blend list.
  version: u32,
  // For how long the character must be posed before its record is kept.
  settleSeconds: f32,
}

// The GPU's side. It is written with the record, so both are left alone if the user never submits a pose.
struct PinState {
  // Of the pose in the record.
  version: u32,
  signature: u32,
  // Since the first of the present run of poses.
  seconds: f32,
  stage: u32,
}

const STAGE_SETTLING = 0u;
const STAGE_KEPT = 1u;
// The previous palette, for motion vectors, has the kept record too.
const STAGE_COPIED = 2u;

const MOVING = 0u;

@group(0) @binding(0) var<storage, read> pins: array<Pin>;
@group(0) @binding(1) var<storage, read_write> pinStates: array<PinState>;

// A hash of a blend list, or MOVING if its pose changes with time. It leaves out the stamp and the velocity, so a list
// that is only refreshed, or a character that is only moved, keeps its signature.
fn signatureOf(row: u32) -> u32 {
  let entryCount = openBlendList(row);
  var hash = mixHash(entryCount, blendListWord(row, BLEND_LIST_RESETS));
  var change = 0.0;
  for (var index = 0u; index < entryCount; index++) {
    let drivers = entryWord(index, BLEND_ENTRY_DRIVERS);
    hash = mixHash(mixHash(hash, drivers), entryWord(index, BLEND_ENTRY_CODE));
    hash = mixHash(mixHash(hash, entryWord(index, BLEND_ENTRY_TIME)), entryWord(index, BLEND_ENTRY_WEIGHT));
    change += abs(entryFloat(index, BLEND_ENTRY_RATE)) + abs(entryFloat(index, BLEND_ENTRY_SLOPE));
    if ((drivers & DRIVERS_IS_EASED) != 0) {
      let easing = index * EASING_WORDS;
      change += abs(entryFloat(entryCount, easing)) + abs(entryFloat(entryCount, easing + 1));
    }
  }
  return select(max(hash, 1), MOVING, change > 0);
}

fn mixHash(hash: u32, word: u32) -> u32 {
  let product = (hash * 31 + word) * 0x9e3779b1;
  return product ^ (product >> 15);
}

fn isSamePose(pin: Pin, state: PinState, signature: u32) -> bool {
  return state.version == pin.version && state.signature == signature && signature != MOVING;
}
