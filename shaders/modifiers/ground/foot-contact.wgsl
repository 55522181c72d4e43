// In: one animated leg. Out: whether its foot is planted, and on which point. Only the pose is read, so any clip, blend
// or earlier modifier will do. Lengths are in hip heights, and speeds in hip heights per second.

// A sole starts to grip at the first height and is planted at the second. It is lifted above the third.
const SOLE_HEIGHTS = vec3f(0.05, 0.02, 0.04);
// The same for the lower of the ankle and the ball, above their heights at rest. Some clips drag the toes in the swing.
const JOINT_HEIGHTS = vec3f(0.07, 0.04, 0.065);
// A foot that slips faster than this, and than most of the body's speed, is carried along: in a leap, say, or on skates.
const MAX_SLIP = 1.5;
// The sway of an idle, and the noise of motion capture, are slower than this.
const MIN_FOOT_SPEED = 0.15;
// A slower body has no direction of travel.
const MIN_BODY_SPEED = 0.05;
// A foot that the clip moves forward over the ground at this speed bears no weight.
const UNLOADED_SPEED = 0.55;
// A leg bears no weight with its hip lower above its ankle than this share of the height at rest.
const MIN_STANDING_HEIGHT = 0.3;
// A foot whose joints have sunk by more is swimming, or hangs from a ledge.
const MAX_JOINT_DEPTH = 0.15;
// The foot turns about its ball until that is this far above the lowest point of the sole. Then it turns about that point.
const BALL_CLEARANCE = 0.025;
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
  // For a foot that is planted: 1, falling to 0 as the clip begins its swing.
  load: f32,
  // The clip has taken the foot off the ground.
  isLifted: bool,
  // See canStand.
  isStanding: bool,
  // See MAX_SLIP.
  isCarried: bool,
  // The clip kicks a runner's foot away, at twice the body's speed.
  isKicked: bool,
  // The clip moves the foot forward past the body, however low.
  isSwinging: bool,
  // The clip moves the foot through the model, in any direction.
  isAnimated: bool,
  // Level: the velocity of the body, where the foot is.
  travel: vec2f,
}

// `ball` is from the ankle, in model space. `velocity` is level, and is that of the point of contact through the model.
fn judgeContact(leg: Leg, index: u32, foot: Foot, animated: AnimatedLeg, ball: vec3f, velocity: vec2f) -> Contact {
  let size = settings.hipHeight;
  let soleHeight = animated.lift / size - stance.hover;
  let lowerJoint = (animated.ankle.y - settings.floor + min(ball.y - foot.ballHeight, -foot.ankleHeight)) / size;

  let travel = bodyVelocity.xz + bodyYawRate * sweepOf(toLevel(animated.ankle));
  let bodySpeed = length(travel);
  let forward = select(vec2f(), travel / max(bodySpeed, MIN_BODY_SPEED), bodySpeed > MIN_BODY_SPEED);
  let swingSpeed = dot(velocity, forward) - MIN_FOOT_SPEED;
  let slip = length(velocity + travel) / max(MAX_SLIP, 0.8 * bodySpeed);

  // A foot that the clip moves backward is pushing off, even from the tips of its toes.
  let isPushing = dot(velocity, forward) < -bodySpeed / 2 - MIN_FOOT_SPEED;
  let jointHeight = select(lowerJoint - stance.hover, 0, (foot.ball == leg.limb.tip) | isPushing);

  let isStanding = canStand(index, foot, animated, bodySpeed) & (lowerJoint > -MAX_JOINT_DEPTH);
  let heightGrip = ramp(soleHeight, SOLE_HEIGHTS.x, SOLE_HEIGHTS.y) * ramp(jointHeight, JOINT_HEIGHTS.x, JOINT_HEIGHTS.y);
  let speedGrip = ramp(swingSpeed, bodySpeed + 0.01, bodySpeed / 2) * ramp(slip, 1.2, 1);

  var contact: Contact;
  contact.grip = select(0, heightGrip * speedGrip, isStanding);
  contact.load = ramp(dot(velocity + travel, forward), UNLOADED_SPEED, MIN_FOOT_SPEED);
  contact.isLifted = !isStanding | (soleHeight > SOLE_HEIGHTS.z) | (jointHeight > JOINT_HEIGHTS.z);
  contact.isStanding = isStanding;
  contact.isCarried = slip > 1.2;
  contact.isKicked = (bodySpeed > MAX_SLIP) & (length(velocity + travel) > 2 * bodySpeed);
  contact.isSwinging = swingSpeed > bodySpeed;
  contact.isAnimated = length(velocity) > MIN_FOOT_SPEED;
  contact.travel = travel;
  return contact;
}

// False for a character that lies, rides on another, or is in the air.
fn canStand(index: u32, foot: Foot, animated: AnimatedLeg, bodySpeed: f32) -> bool {
  let isUpright = (animated.hip.y - animated.ankle.y > MIN_STANDING_HEIGHT * foot.legHeight) & (worldUp.y > 0.5);
  let isAttached = (visible.flags & ATTACHED_BIT) != 0;
  let isNearGround = abs(riseAt(animated.ankle.xz, index)) < 1.5 * settings.maxStep + SOLE_HEIGHTS.x * settings.hipHeight;
  // Without a ground, only a steep path tells that the game has taken the character off it.
  let isPathGentle = abs(bodyVelocity.y) < 0.5 + bodySpeed;
  return isUpright & !isAttached & select(isPathGentle, isNearGround, HAS_GROUND);
}

// 0 at `start` and 1 at `end`. It is exactly 1 from there on, however the division rounds.
fn ramp(value: f32, start: f32, end: f32) -> f32 {
  return 1 - saturate((value - end) / (start - end));
}

// The point that the foot turns about: BALL, or the index of a probe.
fn findPivot(leg: Leg, foot: Foot, ball: vec3f) -> f32 {
  var pivot = BALL;
  let clearance = select(BALL_CLEARANCE, ANKLE_CLEARANCE, foot.ball == leg.limb.tip) * settings.hipHeight;
  var lowest = ball.y - foot.ballHeight - clearance;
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
