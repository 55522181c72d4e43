// What foot placement remembers of the pose at the previous time.
//
// The state is a header and two banks. A pose reads one bank and writes the other. A pose that is repeated at the same
// time reads the same bank again. So it gives the same result, or takes in a transform that has been set meanwhile.

// In each bank: the character's position and its remainder, and then the other files' vectors.
const POSITION_VECTORS = 2u;
// A character that moves farther between two poses, in hip heights, has been put somewhere else.
const MAX_DRIFT = 4.0;

// False where the previous pose says nothing about this pose.
var<private> hasHistory: bool;
// Seconds since the previous pose. Above 0 if there is a history.
var<private> elapsed: f32;
// World space: the character's position in the previous pose, minus its position now.
var<private> drift: vec3f;
var<private> readBank: u32;

fn beginHistory() {
  // The bank that the last pose read, and its `elapsed`.
  let header = select(loadState(0), vec4f(), isFresh);
  let isRepeat = deltaTime() == 0;
  readBank = u32((header.x != 0) == isRepeat);
  elapsed = select(deltaTime(), header.y, isRepeat);
  hasHistory = !isFresh & (elapsed > 0);
  drift = offsetFromCharacter(recall(0).xyz, recall(1).xyz);
  hasHistory = hasHistory & all(abs(drift) <= vec3f(MAX_DRIFT * settings.hipHeight * worldScale));
  elapsed = select(0, elapsed, hasHistory);
  drift = select(vec3f(), drift, hasHistory);
  storeState(0, vec4f(f32(readBank), elapsed, 0, 0));
  remember(0, vec4f(positionOf(stackTransform), 0));
  remember(1, vec4f(stackRemainder, 0));
}

// Zero without a history.
fn recall(index: u32) -> vec4f {
  return select(vec4f(), loadState(1 + readBank * BANK_VECTORS + index), hasHistory);
}

fn remember(index: u32, value: vec4f) {
  storeState(1 + (1 - readBank) * BANK_VECTORS + index, value);
}

// What a change since the previous pose is multiplied by to give its rate. 0 without a history.
fn perSecond() -> f32 {
  return select(0, 1 / max(elapsed, 1e-6), hasHistory);
}

// The weight that exponential smoothing gives to the previous pose's value.
fn decayOver(timeConstant: f32) -> f32 {
  return select(0, exp(-min(elapsed / max(timeConstant, 1e-6), 30)), hasHistory & (timeConstant > 0));
}
