// In: a character's velocity and goal yaw. Out: its rotation, and through `stepGait` its gait row.
// src/control/movement/mover.ts does the same on the CPU. It runs once in each update, so that it is smooth at any frame
// rate. `beginSteering` and `stepGait` come from locomotion/step-gait.wgsl, or else from no-gait.wgsl.

// Rows of TRANSFORM. Only the scale is read.
@group(0) @binding(0) var<storage, read> transforms: array<f32>;

// How a kind of character turns.
struct Steering {
  // Model space: the unit xz direction that it turns toward its velocity.
  forward: vec2f,
  // Radians per second, while it moves and while it stands.
  turnRate: f32,
  standingTurnRate: f32,
  // Model space.
  hipHeight: f32,
}

// Model space: xz per second over the ground, and radians per second about +Y.
struct GroundMotion {
  velocity: vec2f,
  turn: f32,
}

const HALF_TURN = 3.14159265;
// A turn is over when the sine of half of the angle that is left is this small. The rest is rounding.
const MIN_HALF_SINE = 1e-6;
// The squared horizontal length of a unit axis below which it counts as vertical.
const VERTICAL = 1e-10;

// Seconds. An agent's goal yaw changes only in fixed steps, so on a faster screen it must not be reached in one update.
const EASING_TIME = 1.0 / 30;

// The sine and the cosine of a rotation's yaw, as `yawOf` in src/common/yaw.ts finds it.
fn headingOf(q: vec4f) -> vec2f {
  let forward = vec2f(2 * (q.w * q.y + q.x * q.z), 1 - 2 * (q.x * q.x + q.y * q.y));
  let byXAxis = vec2f(2 * (q.w * q.y - q.x * q.z), 1 - 2 * (q.y * q.y + q.z * q.z));
  return normalize(select(byXAxis, forward, dot(forward, forward) > VERTICAL));
}

// An xz vector, turned back by the yaw that has this sine and cosine.
fn relativeTo(heading: vec2f, vector: vec2f) -> vec2f {
  return vec2f(vector.x * heading.y - vector.y * heading.x, dot(vector, heading));
}

// The sine and the cosine of half of an angle.
fn halfAngle(angle: f32) -> vec2f {
  return quatFromAxisAngle(vec3f(0, 1, 0), angle).yw;
}

// The sine and the cosine of half of the turn toward a unit direction in model space, limited to `maxAngle` either way.
fn limitedTurn(goal: vec2f, maxAngle: f32) -> vec2f {
  let side = select(1.0, -1.0, goal.x < 0);
  let wanted = normalize(select(vec2f(1 - goal.y, abs(goal.x)), vec2f(abs(goal.x), 1 + goal.y), goal.y >= 0));
  let limit = halfAngle(min(maxAngle, HALF_TURN));
  return select(wanted, limit, wanted.x * limit.y > limit.x * wanted.y) * vec2f(side, 1);
}

// The angle whose half has this sine and cosine. WGSL's arc tangent is too coarse for a small one.
fn angleOf(half: vec2f) -> f32 {
  let squared = half.x * half.x;
  return 2 * select(atan2(half.x, max(half.y, 1e-6)), half.x * (1 + squared / 6), squared < 0.002);
}

// The sine and the cosine of half of a character's turn in this update. `velocity` is world xz, and `speed` is in model space.
fn turnOf(steering: Steering, heading: vec2f, velocity: vec2f, speed: f32, yawIsOfForward: bool) -> vec2f {
  let ownRate = simulatedTransforms[row].turnRate;
  let goalYaw = simulatedTransforms[row].goalYaw;
  var turnRate = select(steering.standingTurnRate, steering.turnRate, speed > 0);
  turnRate = select(turnRate, ownRate, ownRate > 0);
  // The world direction that the character's +Z axis is to have.
  var goal = doubleAngle(halfAngle(goalYaw));
  goal = select(goal, relativeTo(steering.forward, goal), yawIsOfForward);
  if (goalYaw == f32(NO_YAW)) {
    if (speed < MIN_FACING_SPEED * steering.hipHeight) {
      return vec2f(0, 1);
    }
    goal = normalize(relativeTo(steering.forward, velocity));
    turnRate *= min(speed / (FULL_FACING_SPEED * steering.hipHeight), 1);
  }
  let toGoal = relativeTo(heading, goal);
  if (yawIsOfForward) {
    turnRate = min(turnRate, distance(toGoal, vec2f(0, 1)) / EASING_TIME);
  }
  return limitedTurn(toGoal, turnRate * frame.dt);
}

// Turns the character toward its goal yaw or its direction of travel, and steps its gait. With `yawIsOfForward`, the goal
// yaw is the way that the character is to face, whichever axis of its model is forward.
fn steer(yawIsOfForward: bool) {
  if (frame.dt == 0) {
    return;
  }
  let steering = beginSteering();
  let worldVelocity = simulatedTransforms[row].velocity.xz;
  let velocity = worldVelocity / transforms[row * TRANSFORM_WORDS + TRANSFORM_SCALE];
  var rotation = simulatedTransforms[row].rotation;
  let half = turnOf(steering, headingOf(rotation), worldVelocity, length(velocity), yawIsOfForward);
  var turn = 0.0;
  if (abs(half.x) > MIN_HALF_SINE) {
    rotation = normalize(quatMultiply(vec4f(0, half.x, 0, half.y), rotation));
    simulatedTransforms[row].rotation = rotation;
    turn = angleOf(half) / frame.dt;
  }
  stepGait(GroundMotion(relativeTo(headingOf(rotation), velocity), turn), steering);
}
