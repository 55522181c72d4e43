// In: one animated leg. Out: whether its foot is planted, and on which point. Only the pose is read, so any clip, blend
// or earlier modifier will do. Lengths are in hip heights, and speeds in hip heights per second.

// A sole starts to grip at the first height and is planted at the second. It is lifted above the third.
const SOLE_HEIGHTS = vec3f(0.05, 0.02, 0.04);
// The same for the lower of the ankle and the ball, above their heights at rest. Some clips drag the toes in the swing.
const JOINT_HEIGHTS = vec3f(0.07, 0.04, 0.065);
// A foot that slips faster than this, and than most of the body's speed, is carried along: in a leap, say, or on skates.
const MAX_SLIP = 1.5;
// The foot turns about its ball until that is this far above the lowest point of the sole. Then it turns about that point.
const BALL_CLEARANCE = 0.05;
const ANKLE_CLEARANCE = 0.015;
// In place of a probe's index.
const BALL = -1.0;

// The part of a leg's set-up that only the lock needs. Heights are at rest, in model space.
struct Foot {
  // The joint at the ball of the foot, or else the ankle.
  ball: Joint,
  // Above the sole.
  ballHeight: f32,
  ankleHeight: f32,
  // Of the hip above the ankle.
  legHeight: f32,
}

struct Contact {
  // For a foot that is coming down: from 0 in the air to 1 when it is planted.
  grip: f32,
  // For a foot that is held: the clip has taken it off the ground.
  isLifted: bool,
  isCarried: bool,
  // The clip moves the foot forward past the body, however low.
  isSwinging: bool,
  // Level: the velocity of the body, where the foot is.
  travel: vec2f,
}

// `ball` is from the ankle, in model space. `velocity` is level, and is that of the point of contact through the model.
fn judgeContact(leg: Leg, index: u32, foot: Foot, animated: AnimatedLeg, ball: vec3f, velocity: vec2f) -> Contact {
  let size = settings.hipHeight;
  let soleHeight = animated.lift / size - stance.hover;
  let lowerJoint = animated.ankle.y - settings.floor + min(ball.y - foot.ballHeight, -foot.ankleHeight);
  let jointHeight = select(lowerJoint / size - stance.hover, 0, foot.ball == leg.limb.tip);

  let travel = bodyVelocity.xz + bodyYawRate * sweepOf(toLevel(animated.ankle));
  let pace = length(travel);
  let swing = select(0, dot(velocity, travel) / max(pace, 1e-9), pace > 0.05);
  let slip = length(velocity + travel) / max(MAX_SLIP, 0.8 * pace);

  let bearsWeight = (animated.hip.y - animated.ankle.y > 0.3 * foot.legHeight) & (worldUp.y > 0.5);
  let isAttached = (visible.flags & ATTACHED_BIT) != 0;
  // Without a ground, only a steep path tells that the game has taken the character off it.
  let isOverGround = select(abs(bodyVelocity.y) < 0.5 + pace, abs(riseAt(animated.ankle.xz, index)) < 1.5 * settings.maxStep, HAS_GROUND);
  let canStand = bearsWeight & !isAttached & isOverGround;

  let grips = ramp(
    vec4f(soleHeight, jointHeight, swing - 0.15, slip),
    vec4f(SOLE_HEIGHTS.x, JOINT_HEIGHTS.x, pace + 0.01, 1.2),
    vec4f(SOLE_HEIGHTS.y, JOINT_HEIGHTS.y, 0.5 * pace, 1),
  );
  let grip = select(0, grips.x * grips.y * grips.z * grips.w, canStand);
  let isLifted = !canStand | (soleHeight > SOLE_HEIGHTS.z) | (jointHeight > JOINT_HEIGHTS.z);
  return Contact(grip, isLifted, slip > 1.2, swing > pace + 0.15, travel);
}

// 0 at `start` and 1 at `end`.
fn ramp(value: vec4f, start: vec4f, end: vec4f) -> vec4f {
  return saturate((value - start) / (end - start));
}

// The point that the foot turns about: BALL, or the index of a probe.
fn findPivot(leg: Leg, foot: Foot, ball: vec3f) -> f32 {
  var pivot = BALL;
  var lowest = ball.y - foot.ballHeight - select(BALL_CLEARANCE, ANKLE_CLEARANCE, foot.ball == leg.limb.tip) * settings.hipHeight;
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    let height = loadWork(probe).y;
    pivot = select(pivot, f32(probe), height < lowest);
    lowest = min(lowest, height);
  }
  return pivot;
}

// From the ankle, in model space.
fn pivotPoint(pivot: f32, ball: vec3f) -> vec3f {
  return select(loadWork(u32(max(pivot, 0))).xyz, ball, pivot == BALL);
}
