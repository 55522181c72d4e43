// How the animation acts on a ragdoll: kinematic bodies follow it, and joints are driven toward it.
// Times count from the crowd's time, at which the targets hold.

// The drive's natural frequency, in radians a second, is DRIVE_FREQUENCY * strength^DRIVE_EXPONENT.
const DRIVE_FREQUENCY = 24.0;
const DRIVE_EXPONENT = 0.86;
// In a ragdoll that has fallen, any joint may have to move the whole body against the ground.
const MIN_FALLEN_INERTIA = 0.01;
// From this strength up, a limb of a standing character feels neither its weight nor the animation's accelerations.
const CARRYING_STRENGTH = 0.1;

// The share of gravity and of the animation's accelerations that the character's muscles make up for.
fn animationShare() -> f32 {
  return select(min(control.strength / CARRYING_STRENGTH, 1), 0, isDynamic(0));
}

fn targetRotation(body: u32, time: f32) -> vec4f {
  return rotateBy(loadBody(body, BODY_TARGET_ROTATION), loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY) * time);
}

// For the start of a step. A kinematic body takes its target's motion. A driven one changes as its target has changed
// since the last step, so that the spring has only disturbances to correct.
fn followAnimation(time: f32) {
  for (var body = 0u; body < bodyCount; body++) {
    let rotation = targetRotation(body, time);
    let velocity = loadVelocity(body, BODY_TARGET_VELOCITY);
    let spin = loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY);
    // That w is 1 if the last step has left its targets.
    let share = animationShare() * loadBody(body, BODY_ANGULAR_VELOCITY).w;
    if (!isDynamic(body)) {
      bodies[body].rotation = rotation;
      bodies[body].velocity = velocity;
      bodies[body].spin = spin;
    } else if (share > 0) {
      let change = quatMultiply(rotation, quatInverse(loadBody(body, BODY_LAST_TARGET_ROTATION)));
      bodies[body].rotation = normalize(quatMultiply(quatPower(change, share), bodies[body].rotation));
      bodies[body].velocity += (velocity - loadBody(body, BODY_LAST_TARGET_VELOCITY).xyz) * share;
      bodies[body].spin += (spin - loadBody(body, BODY_LAST_TARGET_ANGULAR_VELOCITY).xyz) * share;
    }
    storeBody(body, BODY_LAST_TARGET_ROTATION, rotateBy(rotation, spin * STEP_SECONDS));
    storeBody(body, BODY_LAST_TARGET_VELOCITY, vec4f(velocity, 0));
    storeBody(body, BODY_LAST_TARGET_ANGULAR_VELOCITY, vec4f(spin, 0));
    storeBody(body, BODY_ROTATION, bodies[body].rotation);
  }
  if (!isDynamic(0)) {
    bodies[0].center = loadBody(0, BODY_TARGET_CENTER).xyz / unit + bodies[0].velocity * time;
    storeBody(0, BODY_CENTER, vec4f(bodies[0].center * unit, loadBody(0, BODY_CENTER).w));
  }
}

// Sets each joint's drive for a substep: a critically damped spring, integrated implicitly.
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
    let spin = loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY) - loadSpin(parent, BODY_TARGET_ANGULAR_VELOCITY);

    let inertia = max(settings.bodies[body].limbInertia, select(0, MIN_FALLEN_INERTIA, isDynamic(0)));
    let stiffness = inertia * frequency * frequency * seconds;
    let weight = (2 * inertia * frequency + stiffness) * seconds;
    bodies[body].driveWeight = weight;
    bodies[body].driveImpulse = weight * quatRotate(fromAnimation, spin) + stiffness * angles;
  }
}
