// Carries the bodies of a standing character from its last targets to its new ones. It is a part of the capture kernel.
//
// A flinch is kept as each joint's offset from the animation, and its velocities count from the animation's. So it is the
// same whether the character stands, sprints or is teleported, and without a push it is exactly the animation.
// A limp body has its own rotation and velocities in the world, and is moved only by the body that it hangs from.

// A flinch has all but died away this long before its end. What is left is scaled to nothing.
const FLINCH_TAIL_SECONDS = 0.3;
// The most that a limp limb feels, in the character's sizes and in radians, per second squared. A cut between two clips
// or a character that is moved in uneven steps would otherwise fling it.
const MAX_ACCELERATION = 50.0;
const MAX_ANGULAR_ACCELERATION = 400.0;
// In the character's sizes per second. A greater change of velocity in one update is a jump, and is not felt at all.
const MAX_VELOCITY_CHANGE = 8.0;
// In radians per second. A character that turns faster has been placed, and its limp limbs turn with it.
const MAX_TURN_SPEED = 25.0;
// The solver simulates no more of one update than this, so it would miss a part of any turn in a longer one.
const MAX_SIMULATED_SECONDS = 0.134;
// The first move of a character that the game places before each update shows only in the second capture.
const UNCERTAIN_CAPTURES = 2.0;

// A bit for each body that was limp at the last capture.
var<private> wasLimp: u32;

// Whether the targets' velocities are only now being found. A change in them is then no acceleration.
fn isFindingVelocities() -> bool {
  return loadHeader(HEADER_TRAVEL).w <= UNCERTAIN_CAPTURES;
}

fn isPlacedTurn(turn: vec4f) -> bool {
  return quatAngle(turn) > select(MAX_TURN_SPEED * capture.seconds, 1e-3, capture.seconds > MAX_SIMULATED_SECONDS);
}

fn isJolt(body: u32, velocity: vec3f, size: f32) -> bool {
  return !isFindingVelocities() & (distance(velocity, loadBody(body, BODY_TARGET_VELOCITY).xyz) > MAX_VELOCITY_CHANGE * size);
}

// `part` is one of the target's velocities.
fn approachVelocity(body: u32, part: u32, velocity: vec3f, maxAcceleration: f32) {
  let last = loadBody(body, part).xyz;
  let share = min(maxAcceleration * capture.seconds / (distance(velocity, last) + TINY), 1);
  storeBody(body, part, vec4f(mix(last, velocity, select(share, 1, isFindingVelocities())), 0));
}

fn addTargetVelocities(body: u32, factor: f32) {
  storeBody(body, BODY_VELOCITY, loadBody(body, BODY_VELOCITY) + loadBody(body, BODY_TARGET_VELOCITY) * factor);
  storeBody(body, BODY_ANGULAR_VELOCITY, loadBody(body, BODY_ANGULAR_VELOCITY) + loadBody(body, BODY_TARGET_ANGULAR_VELOCITY) * factor);
}

// Call before the targets change. Until `leaveOffsets`, the rotations of all but the limp bodies are offsets from the
// animation, in the parent body's space.
fn enterOffsets() {
  for (var body = ragdollModel.bodyCount - 1; body > 0; body--) {
    let hasBeenLimp = loadBody(body, BODY_ANCHOR).w != 0;
    wasLimp |= u32(hasBeenLimp) << body;
    if (!isLimpBody(body)) {
      let fromTarget = quatInverse(rotationInParent(body, BODY_TARGET_ROTATION));
      storeBody(body, BODY_ROTATION, quatMultiply(rotationInParent(body, BODY_ROTATION), fromTarget));
      storeBody(body, BODY_PREVIOUS_ROTATION, quatMultiply(rotationInParent(body, BODY_PREVIOUS_ROTATION), fromTarget));
    } else if (hasBeenLimp & isFindingVelocities()) {
      addTargetVelocities(body, -1);
    }
  }
}

// The share of a flinch that remains after this update.
fn keptFlinch() -> f32 {
  let left = -secondsSince(control.flinchEnd);
  return smoothstep(0, FLINCH_TAIL_SECONDS, left) / max(smoothstep(0, FLINCH_TAIL_SECONDS, left + capture.seconds), 1e-9);
}

// Call with the new targets and anchors in place. `turn` is how the character has rotated, in world space.
fn leaveOffsets(turn: vec4f) {
  let root = loadBody(0, BODY_TARGET_CENTER);
  storeHeader(HEADER_PREVIOUS_ROOT, vec4f(root.xyz, 0));
  storeBody(0, BODY_CENTER, root);
  storeBody(0, BODY_ROTATION, loadBody(0, BODY_TARGET_ROTATION));
  storeBody(0, BODY_PREVIOUS_ROTATION, loadBody(0, BODY_TARGET_ROTATION));
  let kept = keptFlinch();
  for (var body = 1u; body < ragdollModel.bodyCount; body++) {
    let hasBeenLimp = ((wasLimp >> body) & 1) != 0;
    if (isLimpBody(body)) {
      carryLimpBody(body, select(NO_ROTATION, turn, isPlacedTurn(turn)), hasBeenLimp);
    } else {
      applyOffset(body, turn, select(0, kept, isDynamic(body) & !hasBeenLimp));
    }
    attachBody(body);
  }
}

fn carryLimpBody(body: u32, turn: vec4f, hasBeenLimp: bool) {
  storeBody(body, BODY_ROTATION, quatMultiply(turn, loadBody(body, BODY_ROTATION)));
  storeBody(body, BODY_PREVIOUS_ROTATION, quatMultiply(turn, loadBody(body, BODY_PREVIOUS_ROTATION)));
  storeBody(body, BODY_ANCHOR, vec4f(loadBody(body, BODY_ANCHOR).xyz, 1));
  if (!hasBeenLimp | isFindingVelocities()) {
    addTargetVelocities(body, 1);
  }
  if (!hasBeenLimp) {
    // With an age of 0, the solver eases it out of any overlap that the animation has left it in.
    storeHeader(HEADER_STATUS, vec4f());
  }
}

fn applyOffset(body: u32, turn: vec4f, share: f32) {
  let animated = rotationInParent(body, BODY_TARGET_ROTATION);
  for (var index = 0u; index < 2; index++) {
    let part = select(BODY_ROTATION, BODY_PREVIOUS_ROTATION, index == 1);
    let offset = loadBody(body, part);
    let local = quatMultiply(mix(NO_ROTATION, select(offset, -offset, offset.w < 0), share), animated);
    storeBody(body, part, quatNormalize(quatMultiply(loadBody(ragdollModel.bodies[body].parent, part), local)));
    let velocity = select(BODY_VELOCITY, BODY_ANGULAR_VELOCITY, index == 1);
    storeBody(body, velocity, vec4f(quatRotate(turn, loadBody(body, velocity).xyz) * share, 0));
  }
}

// Puts a body's centre where its parent and its rotation have it.
fn attachBody(body: u32) {
  let parent = ragdollModel.bodies[body].parent;
  let size = loadBody(body, BODY_TARGET_CENTER).w;
  let pivot = loadBody(parent, BODY_CENTER).xyz + quatRotate(loadBody(parent, BODY_ROTATION), loadBody(body, BODY_ANCHOR).xyz);
  storeBody(body, BODY_CENTER, vec4f(pivot + quatRotate(loadBody(body, BODY_ROTATION), ragdollModel.bodies[body].center * size), size));
}
