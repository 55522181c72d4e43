// In: one animated leg, pose after pose. Out: an offset and a twist that keep its foot still in the world while planted.
//
// What is held is the foot's heading and its pivot. The pivot passes from the heel to the ball and the toe, so the foot
// still rolls. A release is inertial: the correction goes to rest along a cubic that starts at its present rate.
//
// A correction is (x, z, twist): a level offset in hip heights, and radians about +Y. Times are in seconds.

const RELEASE_SECONDS = 0.25;
// A correction that went on growing faster than this, in hip heights per second, would swing the foot far out.
const MAX_RELEASE_SPEED = 2.0;
// After its release, a free foot follows its lead within this time.
const FOLLOW_SECONDS = 0.12;
const MAX_LEAD_SECONDS = 0.25;
const MAX_LEAD_ANGLE = 0.4;
// The time constant of a foot's load.
const LOAD_SMOOTHING = 0.05;
// A held foot that the clip is swinging, however low, is released when it has been left this far behind.
const MAX_SWING_LAG = 0.15;
// A whole step fits between two poses that are farther apart, so then only a foot that has hardly moved is still held.
const MAX_HELD_INTERVAL = 0.25;
const SMALL_OFFSET = 0.1;

// A foot's modes. STEPPING is a step that the clip does not have.
const FREE = 0.0;
const HELD = 1.0;
const STEPPING = 2.0;

struct LockState {
  mode: f32,
  pivot: f32,
  // Of the release.
  timeLeft: f32,
  // The least height of the foot halfway through the release.
  arc: f32,
  // Level: where the pivot is held, from the character.
  anchor: vec2f,
  // The pivot as animated, along the model's X and Z.
  animatedPivot: vec2f,
  // The foot as animated, in world space.
  rotation: vec4f,
  correction: vec3f,
  // For how long the foot has been held, or was last held.
  heldTime: f32,
  // Of the correction, per second.
  rates: vec3f,
  // Contact.load, smoothed. 0 in the air.
  load: f32,
  // See learnBend.
  bend: vec3f,
  // Of the foot above its animated height, in hip heights.
  raise: f32,
}

struct Lock {
  reach: Reach,
  twist: f32,
  isHeld: bool,
  // Model space. See SPARE_HEIGHT.
  spareHeight: f32,
  // In place of Limb.bend.
  bend: vec3f,
}

// Along the model's X and Z: the previous pose's offset, which is near enough to this pose's to look up a slope.
fn lastOffset(index: u32) -> vec2f {
  return fromLevel(recallLock(index).correction.xy).xz;
}

// Also twists the sole's points in working memory.
fn lockFoot(leg: Leg, index: u32, animated: AnimatedLeg, tilt: vec2f) -> Lock {
  let foot = loadFoot(index);
  let last = recallLock(index);
  let ball = transformVector(animated.foot, positionOf(matrixWithin(leg.limb.tip, foot.ball)));
  let pivot = pivotPoint(last.pivot, ball);
  let moved = (animated.ankle + pivot).xz - last.animatedPivot;
  let contact = judgeContact(leg, index, foot, animated, ball, toLevel(vec3f(moved.x, 0, moved.y)) * perSecond());

  // The correction that would leave the foot where it was in the previous pose.
  let rotation = quatMultiply(rotationOf(worldAxes), animated.rotation);
  let twist = last.correction.z - twistAngle(quatMultiply(rotation, quatInverse(last.rotation)), UP);
  let anchor = last.anchor + drift.xz / (settings.hipHeight * worldScale);
  let held = vec3f(anchor - placedPoint(animated, tilt, clamp(twist, -MAX_TWIST, MAX_TWIST), pivot), twist);

  var state = advanceLock(releaseIfDue(last, index, animated, contact, held), animated, contact, held);
  if (hasJumped(last, held)) {
    state.correction = vec3f();
    state.rates = vec3f();
    state.timeLeft = 0;
    state.heldTime = 0;
  }
  // How far the pivot has moved over the ground.
  let slide = distance(held.xy, state.correction.xy);
  state.raise = raiseFoot(state, animated, contact, slide * perSecond());
  state.pivot = findPivot(leg, foot, ball);
  let nextPivot = pivotPoint(state.pivot, ball);
  state.anchor = state.correction.xy + placedPoint(animated, tilt, state.correction.z, nextPivot);
  state.animatedPivot = (animated.ankle + nextPivot).xz;
  state.rotation = rotation;
  state.bend = learnBend(leg.limb, animated, last.bend);
  rememberLock(index, state);

  let isDragged = (state.heldTime > 0) & (slide > 1e-4);
  addToStance(index, animated, contact, state, isDragged);
  twistProbes(leg, state.correction.z);
  let offset = fromLevel(state.correction.xy) + worldUp * state.raise * settings.hipHeight;
  let spareHeight = (1 - state.load) * SPARE_HEIGHT * settings.hipHeight;
  return Lock(reachFor(animated, offset, state.load), state.correction.z, state.mode == HELD, spareHeight, state.bend);
}

// Whether the character or its pose has jumped, so that the foot must jump with it.
fn hasJumped(last: LockState, held: vec3f) -> bool {
  let change = held - last.correction;
  let maxChange = select(MAX_OFFSET, SMALL_OFFSET, elapsed > MAX_HELD_INTERVAL);
  return !hasHistory | ((last.mode == HELD) & (length(change.xy) > maxChange)) | (abs(change.z) > 1.5 * MAX_TWIST);
}

fn releaseIfDue(last: LockState, index: u32, animated: AnimatedLeg, contact: Contact, held: vec3f) -> LockState {
  let isLeftBehind = contact.isSwinging & (dot(held.xy, contact.travel) < -MAX_SWING_LAG * length(contact.travel));
  // At a run, a foot that is out of reach does not wait for the other to come down.
  let isHurried = contact.isCarried | (length(bodyVelocity.xz) > MAX_SLIP);
  let isOutOfReach = isHurried & (distance(limitCorrection(held, MAX_OFFSET, animated).xy, held.xy) > 1e-4);
  // A lunge or a fall on the spot.
  let isThrown = contact.isCarried & (length(contact.travel) < MIN_BODY_SPEED) & (length(held.xy) > MAX_SWING_LAG);
  let isFreed = contact.isLifted | contact.isKicked | isLeftBehind | isOutOfReach | isThrown;
  var state = last;
  if ((last.mode == HELD) & (isFreed | (stance.steppingLeg == f32(index)))) {
    state.mode = select(STEPPING, FREE, isFreed);
    state.timeLeft = RELEASE_SECONDS;
    // At these rates the foot starts from rest in the world.
    state.rates = vec3f(limitLength((held - last.correction).xy * perSecond(), MAX_RELEASE_SPEED), last.rates.z);
    // A foot with little to catch up needs little height.
    state.arc = select(STEP_HEIGHT, min(0.4 * length(last.correction.xy), STEP_HEIGHT), isFreed);
  }
  return state;
}

fn advanceLock(last: LockState, animated: AnimatedLeg, contact: Contact, held: vec3f) -> LockState {
  var state = last;
  state.timeLeft = max(last.timeLeft - elapsed, 0);

  // In a turn a foot lands ahead of the body by half of what it will fall behind, which halves the correction.
  let leadAngle = clamp(bodyYawRate * min(last.heldTime / 2, MAX_LEAD_SECONDS), -MAX_LEAD_ANGLE, MAX_LEAD_ANGLE);
  let lead = vec3f(sweepOf(toLevel(animated.hip)), 1) * leadAngle;
  let eased = easeToRest(last.correction - lead, last.rates, max(last.timeLeft, FOLLOW_SECONDS));

  // A foot that comes down is slowed before it is held, so that it does not stop dead.
  let mayLand = ramp(state.timeLeft / RELEASE_SECONDS, 0.75, 0.5) * ramp(arcRise(state, animated), 0.01, 0);
  let grip = select(contact.grip * mayLand, 1, last.mode == HELD);
  // A free foot may swing past the limit, since stopping it there would be a jolt.
  let maxOffset = max(offsetLimit() * select(1.5, 1, grip == 1), length(last.correction.xy));
  state.correction = limitCorrection(mix(eased[0] + lead, held, grip), maxOffset, animated);
  state.rates = select(eased[1], (state.correction - last.correction) * perSecond(), last.mode == HELD);
  state.load = mix(grip * contact.load, last.load, decayOver(LOAD_SMOOTHING));

  if (grip == 1) {
    state.mode = HELD;
    state.timeLeft = 0;
    state.heldTime = select(0, last.heldTime + elapsed, last.mode == HELD);
  } else if (state.timeLeft == 0) {
    state.mode = FREE;
  }
  return state;
}

// Level: where a point of the foot ends up, without the lock's offset.
fn placedPoint(animated: AnimatedLeg, tilt: vec2f, twist: f32, fromAnkle: vec3f) -> vec2f {
  let rotation = quatMultiply(tiltFor(tilt), quatFromAxisAngle(UP, twist));
  return toLevel(animated.ankle + quatRotate(rotation, fromAnkle));
}

// Moves `elapsed` along the cubic that comes to rest at zero in `seconds`. Returns the values and their rates.
fn easeToRest(values: vec3f, rates: vec3f, seconds: f32) -> mat2x3f {
  let done = min(elapsed / seconds, 1);
  let left = 1 - done;
  return mat2x3f(
    left * left * (values * (1 + 2 * done) + rates * elapsed),
    left * (rates * (1 - 3 * done) - values * 6 * done / seconds),
  );
}

fn recallLock(index: u32) -> LockState {
  let at = LOCKS_AT + index * LOCK_VECTORS;
  let status = recall(at);
  let places = recall(at + 1);
  let held = recall(at + 3);
  let rates = recall(at + 4);
  let leg = recall(at + 5);
  return LockState(
    status.x, status.y, status.z, status.w,
    places.xy, places.zw,
    recall(at + 2),
    held.xyz, held.w,
    rates.xyz, rates.w,
    leg.xyz, leg.w,
  );
}

fn rememberLock(index: u32, state: LockState) {
  let at = LOCKS_AT + index * LOCK_VECTORS;
  remember(at, vec4f(state.mode, state.pivot, state.timeLeft, state.arc));
  remember(at + 1, vec4f(state.anchor, state.animatedPivot));
  remember(at + 2, state.rotation);
  remember(at + 3, vec4f(state.correction, state.heldTime));
  remember(at + 4, vec4f(state.rates, state.load));
  remember(at + 5, vec4f(state.bend, state.raise));
}
