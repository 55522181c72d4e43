// Joint limits, as RagdollLimit defines them. Angles are radians.

// Against the whole ragdoll's mass and size, in which a limb's inertia is about 0.01.
const LIMIT_WEIGHT = 0.5;
// A far larger weight would round a small limb's inertia away.
const MAX_LIMIT_WEIGHT_PER_INERTIA = 5000.0;
// A range that is narrower than this is held from both sides at once.
const LOCKED_RANGE = 0.03;
// A joint may pass its limit by this without being moved back. That keeps a resting joint in touch with its limit.
const LIMIT_SLOP = 0.004;
// No step ends farther past a limit than this.
const LIMIT_TOLERANCE = 0.05;
// Straight knees would carry a propped ragdoll for ever. So its hinges are bent this far from their ends, at this rate.
const BUCKLING_ANGLE = 0.5;
const BUCKLING_RATE = 1.2;

struct JointPose {
  // The twist, and the swing as its axis times its angle, along the parent frame's Y and Z.
  angles: vec3f,
  // In the parent's frame. The dot product of a column and the relative spin is the rate of that angle.
  rates: mat3x3f,
}

fn parentFrameOf(body: u32, parentRotation: vec4f) -> vec4f {
  return quatMultiply(parentRotation, ragdollModel.bodies[body].parentFrame);
}

fn jointPose(body: u32, parentFrame: vec4f, rotation: vec4f) -> JointPose {
  let relative = quatMultiply(quatInverse(parentFrame), quatMultiply(rotation, ragdollModel.bodies[body].bodyFrame));
  let q = select(relative, -relative, relative.w < 0);
  // The cosine and the sine of half the swing.
  let cosine = sqrt(q.w * q.w + q.x * q.x + 1e-12);
  let sine = sqrt(q.y * q.y + q.z * q.z + 1e-12);
  let swingAxis = vec2f(q.y * q.w - q.z * q.x, q.z * q.w + q.y * q.x) / (cosine * sine);
  let quarters = atan(vec2f(q.x / (cosine + q.w), sine / (1 + cosine)));
  let swing = swingAxis * (4 * quarters.y);

  // The rates grow without bound toward a swing of 180 degrees, which no limit allows.
  let tangent = sine / max(cosine, 0.2);
  let side = vec2f(swingAxis.y, -swingAxis.x);
  let across = vec3f(-4 * quarters.y, side * (2 * quarters.y * (1 / tangent - tangent) - 1));
  let rates = mat3x3f(vec3f(1, side * tangent), vec3f(0, 1, 0) + across * side.x, vec3f(0, 0, 1) + across * side.y);
  return JointPose(vec3f(4 * quarters.x, swing), rates);
}

fn jointAngles(body: u32, parentRotation: vec4f, rotation: vec4f) -> vec3f {
  return jointPose(body, parentFrameOf(body, parentRotation), rotation).angles;
}

// An ellipse that is nearly a line has no useful normal, so each of its axes is limited by itself.
fn isNarrow(limits: vec3f) -> bool {
  return min(limits.y, limits.z) < max(LOCKED_RANGE, 0.15 * max(limits.y, limits.z));
}

fn clampAngles(angles: vec3f, limits: vec3f) -> vec3f {
  let boxed = clamp(angles, -limits, limits);
  let swing = select(angles.yz, boxed.yz, isNarrow(limits));
  return vec3f(boxed.x, swing / max(length(swing / max(limits.yz, vec2f(LOCKED_RANGE))), 1));
}

fn widenLimits(limits: vec3f, angles: vec3f) -> vec3f {
  let boxed = max(limits, abs(angles));
  let swing = select(limits.yz, boxed.yz, isNarrow(limits));
  return vec3f(boxed.x, swing * max(length(angles.yz / max(swing, vec2f(LOCKED_RANGE))), 1));
}

// Sets each joint's limits for a step that ends at `endTime`. A driven joint's include the animation's pose.
fn chooseLimits(endTime: f32) {
  for (var body = 1u; body < bodyCount; body++) {
    bodies[body].limits = vec3f(ragdollModel.bodies[body].twist, ragdollModel.bodies[body].swing);
  }
  for (var body = 1u; (body < bodyCount) & (control.strength > 0); body++) {
    let wanted = jointAngles(body, targetRotation(parentOf(body), endTime), targetRotation(body, endTime));
    bodies[body].limits = widenLimits(bodies[body].limits, wanted);
  }
  // An excess that the solver did not make is taken back gradually.
  for (var body = 1u; body < bodyCount; body++) {
    let limits = bodies[body].limits;
    let angles = jointAngles(body, bodies[parentOf(body)].rotation, bodies[body].rotation);
    let allowed = clampAngles(angles, limits);
    // A standing character's later excess comes from a jump of its animation, so its limbs may jump too.
    let isInherited = !isFlinch & (isEasingIn() | (isDynamic(0) & (distance(angles, allowed) > 1.2 * LIMIT_TOLERANCE)));
    bodies[body].limits = widenLimits(limits, mix(allowed, angles, select(0, keptOverlap(), isInherited)));
    if (isPropped & (max(limits.y, limits.z) < LOCKED_RANGE)) {
      let least = max(limits.x - BUCKLING_ANGLE, limits.x / 2);
      bodies[body].limits.x = max(abs(angles.x) - BUCKLING_RATE * STEP_SECONDS, least);
    }
  }
}

// What the three limits of a joint have in common. `spin` is as for addLimits.
struct LimitState {
  spin: vec3f,
  weight: f32,
}

// Keeps `angle` within `limit` to either side. Its rate is the dot product of `axis` and the spin.
fn addLimitTerm(terms: ptr<function, JointTerms>, angle: f32, limit: f32, axis: vec3f, state: LimitState, seconds: f32) {
  let rate = dot(axis, state.spin);
  let next = angle + rate * seconds;
  let side = select(1.0, -1.0, next < 0);
  let isLocked = limit < LOCKED_RANGE;
  let room = limit - side * angle;
  let correction = select(side * gapToClose(room, LIMIT_SLOP), clamp(next, -limit, limit) - angle, isLocked);
  let isReached = side * (next - angle) > freeTravel(room, LIMIT_SLOP);
  let weighted = axis * select(0, state.weight, isLocked | (isReached & !isSpreadingBlow));
  (*terms).weight += outerProduct(weighted, axis);
  (*terms).impulse[1] += weighted * (correction / seconds);
  // A limit must not hold a joint that its drive is taking away from it.
  (*terms).impulse[0] += weighted * select(0, side * min(side * rate, 0), !isLocked & (control.strength > 0));
}

// `spin` is the body's, less its parent's, with what its drive is about to add.
fn addLimits(terms: ptr<function, JointTerms>, body: u32, parentRotation: vec4f, rotation: vec4f, spin: vec3f, seconds: f32) {
  let parentFrame = parentFrameOf(body, parentRotation);
  let pose = jointPose(body, parentFrame, rotation);
  let axes = rotationRows(quatInverse(parentFrame)) * pose.rates;
  let limits = bodies[body].limits;
  // Of an ellipse, only the tangent where the joint is heading matters.
  let isBox = isNarrow(limits);
  let next = pose.angles.yz + (spin * axes).yz * seconds;
  let outward = normalizeOr(vec3f(0, next / (limits.yz * limits.yz + 1e-6)), vec3f(0, 1, 0));
  let normal = select(outward, vec3f(0, 1, 0), isBox);
  let state = LimitState(spin, min(LIMIT_WEIGHT, MAX_LIMIT_WEIGHT_PER_INERTIA * settings.bodies[body].limbInertia));
  addLimitTerm(terms, pose.angles.x, limits.x, axes[0], state, seconds);
  addLimitTerm(terms, dot(normal, pose.angles), length(normal * limits), axes * normal, state, seconds);
  addLimitTerm(terms, pose.angles.z, select(1e3, limits.z, isBox), axes[2], state, seconds);
}

// A substep sees a limit coming only from the velocities before it. This takes back what an impact has forced through.
fn enforceLimits() {
  var hasRotated = false;
  for (var body = 1u; body < bodyCount; body++) {
    let parentFrame = parentFrameOf(body, bodies[parentOf(body)].rotation);
    let angles = jointPose(body, parentFrame, bodies[body].rotation).angles;
    let allowed = clampAngles(angles, bodies[body].limits);
    let excess = distance(angles, allowed);
    if (isDynamic(body) & (excess > LIMIT_TOLERANCE)) {
      bodies[body].rotation = rotationAt(body, parentFrame, mix(allowed, angles, LIMIT_TOLERANCE / excess));
      hasRotated = true;
    }
  }
  if (hasRotated) {
    closeJoints();
  }
}

// The inverse of jointPose.
fn rotationAt(body: u32, parentFrame: vec4f, angles: vec3f) -> vec4f {
  let swing = quatFromAxisAngle(normalizeOr(vec3f(0, angles.yz), vec3f(0, 1, 0)), length(angles.yz));
  let frame = quatMultiply(parentFrame, quatMultiply(swing, quatFromAxisAngle(vec3f(1, 0, 0), angles.x)));
  return normalize(quatMultiply(frame, quatInverse(ragdollModel.bodies[body].bodyFrame)));
}
