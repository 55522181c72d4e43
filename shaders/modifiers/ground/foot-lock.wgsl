// In: one animated leg, pose after pose. Out: an offset and a twist that keep its foot still in the world while planted.
//
// What is held is the foot's heading and its pivot. The pivot passes from the heel to the ball and the toe, so the foot
// still rolls. A release is inertial: the correction goes to rest along a cubic that starts at its present rate.
//
// A correction is (x, z, twist): a level offset in hip heights, and radians about +Y.

// Past these limits a held foot slides or pivots. The drop is that of the pelvis, to keep the foot in reach.
const MAX_OFFSET = 0.5;
const MAX_TWIST = 0.85;
const MAX_DROP = 0.1;
// The lock straightens no leg beyond this share of its length, unless the clip does.
const MAX_EXTENSION = 0.98;
const RELEASE_SECONDS = 0.25;
// After its release, a free foot follows its lead within this many seconds.
const FOLLOW_SECONDS = 0.12;
const STEP_HEIGHT = 0.06;
// A whole step fits between two poses that are farther apart, in seconds.
const MAX_HELD_INTERVAL = 0.25;

// A foot's modes. STEPPING is a step that the clip does not have.
const FREE = 0.0;
const HELD = 1.0;
const STEPPING = 2.0;

struct LockState {
  mode: f32,
  pivot: f32,
  // Seconds that are left of the release.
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
  // Seconds for which the foot is or was last held.
  heldTime: f32,
  rates: vec3f,
}

struct Lock {
  // Model space.
  offset: vec3f,
  twist: f32,
  isHeld: bool,
}

// Also twists the sole's points in working memory. `grounding` is the previous pose's.
fn lockFoot(leg: Leg, index: u32, animated: AnimatedLeg, grounding: Grounding) -> Lock {
  let foot = loadFoot(index);
  var state = recallLock(index);
  let ball = transformVector(animated.foot, positionOf(matrixWithin(leg.limb.tip, foot.ball)));
  let pivot = pivotPoint(state.pivot, ball);
  let moved = (animated.ankle + pivot).xz - state.animatedPivot;
  let contact = judgeContact(leg, index, foot, animated, ball, toLevel(vec3f(moved.x, 0, moved.y)) * perSecond());

  let rotation = quatMultiply(rotationOf(worldAxes), animated.rotation);
  let twist = state.correction.z - twistAngle(quatMultiply(rotation, quatInverse(state.rotation)), UP);
  let anchor = state.anchor + drift.xz / (settings.hipHeight * worldScale);
  let held = vec3f(anchor - placedPoint(animated, grounding, clamp(twist, -MAX_TWIST, MAX_TWIST), pivot), twist);
  state = advanceLock(state, index, animated, contact, held);

  let correction = state.correction;
  state.pivot = findPivot(leg, foot, ball);
  let nextPivot = pivotPoint(state.pivot, ball);
  state.anchor = correction.xy + placedPoint(animated, grounding, correction.z, nextPivot);
  state.animatedPivot = (animated.ankle + nextPivot).xz;
  state.rotation = rotation;
  rememberLock(index, state);

  let isDragged = hasHistory & (distance(held.xy, correction.xy) > 1e-4);
  let strain = max(max(length(correction.xy) / MAX_OFFSET, abs(correction.z) / MAX_TWIST), f32(isDragged & (state.heldTime > 0)));
  addToStance(index, animated, state.mode, strain, correction.xy);
  twistProbes(leg, correction.z);
  return Lock(fromLevel(correction.xy) + UP * arcRise(state, animated) * settings.hipHeight, correction.z, state.mode == HELD);
}

// `held` is the correction that would leave the foot where it was in the previous pose.
fn advanceLock(last: LockState, index: u32, animated: AnimatedLeg, contact: Contact, held: vec3f) -> LockState {
  var state = last;
  let change = held - last.correction;
  let maxJump = select(MAX_OFFSET, 0.1, elapsed > MAX_HELD_INTERVAL);
  // The character or its pose has jumped, and the foot jumps with it.
  let hasJumped = !hasHistory | ((length(change.xy) > maxJump) & (last.mode == HELD)) | (abs(change.z) > 1.5 * MAX_TWIST);

  let isOutswung = contact.isSwinging & (dot(held.xy, contact.travel) < -0.15 * length(contact.travel));
  let isTornLoose = contact.isCarried & (distance(limitCorrection(held, MAX_OFFSET, animated).xy, held.xy) > 1e-4);
  let isLifted = contact.isLifted | isOutswung | isTornLoose;
  let isReleased = (last.mode == HELD) & (isLifted | (stance.steppingLeg == f32(index)));
  if (isReleased) {
    state.mode = select(STEPPING, FREE, isLifted);
    state.timeLeft = RELEASE_SECONDS;
    state.arc = select(STEP_HEIGHT, min(0.4 * length(last.correction.xy), STEP_HEIGHT), isLifted);
  }

  // In a turn a foot lands ahead of the body by half of what it will fall behind, which halves the correction.
  let leadAngle = clamp(bodyYawRate * min(last.heldTime / 2, 0.25), -0.4, 0.4);
  let lead = vec3f(sweepOf(toLevel(animated.hip)), 1) * leadAngle;
  let eased = easeToRest(last.correction - lead, last.rates, max(state.timeLeft, FOLLOW_SECONDS));
  state.timeLeft = max(state.timeLeft - elapsed, 0);

  // A foot that comes down is slowed before it is held, so that it does not stop dead.
  let landing = contact.grip * saturate(3 - 4 * state.timeLeft / RELEASE_SECONDS) * saturate(1 - arcRise(state, animated) / 0.01);
  let grip = select(landing, 1, state.mode == HELD);
  // A free foot may swing past the limit, since stopping it there would be a jolt.
  let maxOffset = select(2 * MAX_OFFSET, max(MAX_OFFSET, length(last.correction.xy)), grip == 1);
  state.correction = limitCorrection(mix(eased[0] + lead, held, grip), maxOffset, animated);
  state.rates = select(eased[1], (state.correction - last.correction) * perSecond(), state.mode == HELD);
  if (hasJumped) {
    state.correction = vec3f();
    state.rates = vec3f();
  }

  state.mode = select(state.mode, FREE, (state.mode == STEPPING) & (state.timeLeft == 0));
  state.mode = select(state.mode, HELD, grip == 1);
  state.timeLeft = select(state.timeLeft, 0, state.mode == HELD);
  state.heldTime = select(last.heldTime, select(0, last.heldTime + elapsed, last.mode == HELD), state.mode == HELD);
  return state;
}

// Level: where a point of the foot ends up, without the lock's offset. Under a lean, the rise moves it sideways too.
fn placedPoint(animated: AnimatedLeg, grounding: Grounding, twist: f32, fromAnkle: vec3f) -> vec2f {
  let rotation = quatMultiply(tiltFor(grounding.tilt), quatFromAxisAngle(UP, twist));
  return toLevel(animated.ankle + UP * grounding.ownRise + quatRotate(rotation, fromAnkle));
}

// How far the released foot is raised, in hip heights, so that it does not catch up along the ground.
fn arcRise(state: LockState, animated: AnimatedLeg) -> f32 {
  let progress = state.timeLeft / RELEASE_SECONDS;
  let hump = saturate(4 * progress * (1 - progress));
  return max(state.arc * hump * sqrt(hump) - max(animated.lift / settings.hipHeight - stance.hover, 0), 0);
}

fn maxReach(animated: AnimatedLeg) -> f32 {
  return max(distance(animated.hip, animated.ankle), MAX_EXTENSION * (animated.bones.x + animated.bones.y));
}

// The longest that the leg may be with its foot moved by `offset`. It eases into maxReach, and the pelvis drops by the
// rest, because a knee that is nearly straight snaps at the least change of length.
fn softReach(animated: AnimatedLeg, offset: vec3f) -> f32 {
  let span = distance(animated.hip, animated.ankle);
  let room = maxReach(animated) - span;
  let stretch = max(distance(animated.hip, animated.ankle + offset) - span, 0);
  return span + room * (1 - exp(-min(stretch / max(room, 1e-9), 30)));
}

fn limitCorrection(correction: vec3f, maxOffset: f32, animated: AnimatedLeg) -> vec3f {
  let size = settings.hipHeight;
  let reach = maxReach(animated) / size;
  let depth = max(abs(animated.hip.y - animated.ankle.y) / size - MAX_DROP, 0);
  let fromHip = toLevel(flatten(animated.ankle - animated.hip, UP));
  let radius = max(sqrt(max(reach * reach - depth * depth, 0)), length(fromHip));
  let offset = limitLength(fromHip + limitLength(correction.xy, maxOffset), radius) - fromHip;
  return vec3f(offset, clamp(correction.z, -MAX_TWIST, MAX_TWIST));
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
  return LockState(status.x, status.y, status.z, status.w, places.xy, places.zw, recall(at + 2), held.xyz, held.w, recall(at + 4).xyz);
}

fn rememberLock(index: u32, state: LockState) {
  let at = LOCKS_AT + index * LOCK_VECTORS;
  remember(at, vec4f(state.mode, state.pivot, state.timeLeft, state.arc));
  remember(at + 1, vec4f(state.anchor, state.animatedPivot));
  remember(at + 2, state.rotation);
  remember(at + 3, vec4f(state.correction, state.heldTime));
  remember(at + 4, vec4f(state.rates, 0));
}
