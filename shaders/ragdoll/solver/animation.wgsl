// How the animation acts on a ragdoll: kinematic bodies follow it, and joints are driven toward it.
// Times count from the crowd's time, at which the targets hold.

// The drive's natural frequency, in radians a second, is DRIVE_FREQUENCY * strength^DRIVE_EXPONENT.
const DRIVE_FREQUENCY = 24.0;
const DRIVE_EXPONENT = 0.86;
// In a ragdoll that has fallen, any joint may have to move the whole body against the ground.
const MIN_FALLEN_INERTIA = 0.01;
// In a flinch, a joint is sprung for at least this share of its parent's limb, so that a struck head takes the chest along.
const MIN_SHARE_OF_PARENT = 0.12;
// A flinch swings a little past the animation on its way back. Any other drive is critically damped.
const FLINCH_DAMPING_RATIO = 0.65;

// Whether the dynamic bodies are those of a flinch, which is simulated about an animation that stands still. They then
// have no weight and no friction, and pass through limp bodies. See ../standing.wgsl.
var<private> isFlinch: bool;

// A standing character takes two passes in a step: its flinch, and then its limp limbs, which hang from the result.
fn stepPasses(time: f32) {
  let whole = control;
  let isStanding = !isDynamic(0);
  for (var index = u32(!isStanding); index < 2; index++) {
    isFlinch = index == 0;
    if (isStanding) {
      control.dynamicBodies = whole.dynamicBodies & select(whole.limpBodies, ~whole.limpBodies, isFlinch);
      control.strength = select(0, whole.strength, isFlinch);
    }
    if (control.dynamicBodies != 0) {
      stepRagdoll(time);
    }
  }
  control = whole;
}

// Whether two bodies can push each other in this pass.
fn canTouch(first: u32, second: u32) -> bool {
  return (isDynamic(first) | isDynamic(second)) & !(isFlinch & (isLimpBody(first) | isLimpBody(second)));
}

// The gap that a contact has in the animation. That may be an overlap, and a flinch must be able to return to it.
fn animatedGap(body: u32, along: f32, normal: vec3f, gap: f32) -> f32 {
  let animated = loadBody(body, BODY_TARGET_CENTER).xyz / unit + animatedAxis(body) * along;
  return gap + dot(normal, animated - pointOnAxis(capsuleOf(body), along));
}

fn targetSpin(body: u32) -> vec3f {
  return select(loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY), vec3f(), isFlinch);
}

fn targetRotation(body: u32, time: f32) -> vec4f {
  return rotateBy(loadBody(body, BODY_TARGET_ROTATION), targetSpin(body) * time);
}

// For the start of a step of limp limbs. The other bodies' states are the animation at the crowd's time, with the step
// that any flinch has just taken. This adds the animation's motion.
fn followAnimation(time: f32) {
  for (var body = 0u; body < bodyCount; body++) {
    if (!isDynamic(body)) {
      let spin = targetSpin(body);
      bodies[body].rotation = rotateBy(loadBody(body, BODY_PREVIOUS_ROTATION), spin * time);
      bodies[body].velocity += loadVelocity(body, BODY_TARGET_VELOCITY);
      bodies[body].spin += spin;
    }
  }
  bodies[0].center += bodies[0].velocity * time;
}

// Sets each joint's drive for a substep: a damped spring, integrated implicitly.
fn aimDrives(time: f32, seconds: f32) {
  let frequency = DRIVE_FREQUENCY * pow(control.strength, DRIVE_EXPONENT);
  for (var body = 1u; body < bodyCount; body++) {
    if (!isDynamic(body)) {
      continue;
    }
    let parent = parentOf(body);
    let fromAnimation = quatMultiply(bodies[parent].rotation, quatInverse(targetRotation(parent, time)));
    let error = quatMultiply(quatMultiply(fromAnimation, targetRotation(body, time)), quatInverse(bodies[body].rotation));
    let angles = error.xyz * select(2.0, -2.0, error.w < 0);
    let spin = targetSpin(body) - targetSpin(parent);

    let ofParent = select(0, settings.bodies[parent].limbInertia * MIN_SHARE_OF_PARENT, isDynamic(parent));
    let least = select(MIN_FALLEN_INERTIA, ofParent, isFlinch);
    let inertia = max(settings.bodies[body].limbInertia, least);
    let stiffness = inertia * frequency * frequency * seconds;
    let weight = (2 * select(1, FLINCH_DAMPING_RATIO, isFlinch) * inertia * frequency + stiffness) * seconds;
    bodies[body].driveWeight = weight;
    bodies[body].driveImpulse = weight * quatRotate(fromAnimation, spin) + stiffness * angles;
  }
}
