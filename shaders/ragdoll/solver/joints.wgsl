// What acts in a joint: friction, the drive toward the animation, and the limits.
// Friction and drive are accelerations of the limb that the joint moves, so they do not depend on its mass.

// In units of `pace` and its square. Gravity accelerates an outstretched arm by about 4.
const JOINT_DAMPING = 1.2;
const JOINT_FRICTION = 0.4;
// Friction in a joint is viscous below this spin.
const JOINT_CREEP = 0.004;
// A hand has so little inertia that it would flap.
const MIN_DAMPED_INERTIA = 2e-4;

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

// Changes a body as its target has changed since the last step, so that the spring has only disturbances to correct.
fn carryWithAnimation(body: u32, time: f32) {
  let velocity = loadVelocity(body, BODY_TARGET_VELOCITY);
  let spin = loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY);
  let share = animationShare() * loadBody(body, BODY_ANGULAR_VELOCITY).w;
  if (isDynamic(body) & (share > 0)) {
    bodies[body].velocity += (velocity - loadBody(body, BODY_LAST_TARGET_VELOCITY).xyz) * share;
    bodies[body].spin += (spin - loadBody(body, BODY_LAST_TARGET_ANGULAR_VELOCITY).xyz) * share;
    let change = quatMultiply(targetRotation(body, time), quatInverse(loadBody(body, BODY_LAST_TARGET_ROTATION)));
    placeBody(body, normalize(quatMultiply(quatPower(change, share), bodies[body].rotation)));
  }
  storeBody(body, BODY_LAST_TARGET_ROTATION, targetRotation(body, time + STEP_SECONDS));
  storeBody(body, BODY_LAST_TARGET_VELOCITY, vec4f(velocity, 0));
  storeBody(body, BODY_LAST_TARGET_ANGULAR_VELOCITY, vec4f(spin, 0));
}

// A critically damped spring, integrated implicitly.
fn driveTerms(body: u32, time: f32, seconds: f32) -> JointTerms {
  let parent = parentOf(body);
  let fromAnimation = quatMultiply(bodies[parent].rotation, quatInverse(targetRotation(parent, time)));
  let error = quatMultiply(quatMultiply(fromAnimation, targetRotation(body, time)), quatInverse(bodies[body].rotation));
  let angles = error.xyz * select(2.0, -2.0, error.w < 0);
  let targetSpin = loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY) - loadSpin(parent, BODY_TARGET_ANGULAR_VELOCITY);

  let frequency = DRIVE_FREQUENCY * pow(control.strength, DRIVE_EXPONENT);
  let inertia = max(settings.bodies[body].limbInertia, select(0, MIN_FALLEN_INERTIA, isDynamic(0)));
  let stiffness = inertia * frequency * frequency * seconds;
  let weight = (2 * inertia * frequency + stiffness) * seconds;
  return JointTerms(diagonal(weight), mat2x3f(weight * quatRotate(fromAnimation, targetSpin) + stiffness * angles, vec3f()));
}

fn frictionWeight(body: u32, spin: vec3f, seconds: f32) -> f32 {
  let inertia = settings.bodies[body].limbInertia + MIN_DAMPED_INERTIA;
  let dry = JOINT_FRICTION * pace / (length(spin) + JOINT_CREEP * pace);
  return inertia * pace * seconds * (JOINT_DAMPING + dry) * settlingFactor();
}

fn jointTerms(body: u32, time: f32, seconds: f32) -> JointTerms {
  let spin = bodies[body].spin - bodies[parentOf(body)].spin;
  var terms = JointTerms();
  if (control.strength > 0) {
    terms = driveTerms(body, time, seconds);
  }
  // Friction would keep a driven joint from reaching its target.
  terms.weight += diagonal(frictionWeight(body, spin, seconds) * max(1 - control.strength / CARRYING_STRENGTH, 0));
  addLimits(&terms, body, spin, seconds);
  return terms;
}
