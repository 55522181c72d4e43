// The bodies during a step, in the solver's units and along the world's axes.
// In and out: the ragdoll's state. Joints are never open: a centre always follows from its parent and the rotations.

struct Body {
  rotation: vec4f,
  center: vec3f,
  radius: f32,
  velocity: vec3f,
  // The mean force on each of its contacts, over the last substeps. It bounds their friction.
  load: f32,
  spin: vec3f,
  // From model space to the solver's units. Negative if mirrored.
  scale: f32,
  // From the pivot to the centre. Zero for the first body.
  arm: vec3f,
  // Its contacts end here in the list, and begin where those of the body before end.
  contactEnd: u32,
  // From the centre to the centre of a cap.
  halfAxis: vec3f,
  // BODY_ANCHOR.
  anchor: vec3f,
  // The twist and the two swings that its joint may reach in this step.
  limits: vec3f,
}

var<private> bodies: array<Body, BODY_CAPACITY>;

fn parentOf(body: u32) -> u32 {
  return ragdollModel.bodies[body].parent;
}

fn pivotOf(body: u32) -> vec3f {
  return bodies[body].center - bodies[body].arm;
}

// A rotation, followed by another that is given as its axis times its angle. Good to 0.2% up to one radian.
fn rotateBy(rotation: vec4f, angles: vec3f) -> vec4f {
  return normalize(quatMultiply(vec4f(angles * (0.5 + dot(angles, angles) * 0.045), 1), rotation));
}

// Sets a body's rotation, and attaches it to its parent, which must be in place. The first body keeps its centre.
fn placeBody(body: u32, rotation: vec4f) {
  let scale = bodies[body].scale;
  bodies[body].rotation = rotation;
  bodies[body].halfAxis = quatRotate(rotation, ragdollModel.bodies[body].halfAxis * scale);
  if (body > 0) {
    let parent = parentOf(body);
    let arm = quatRotate(rotation, ragdollModel.bodies[body].center * scale);
    bodies[body].arm = arm;
    bodies[body].center = bodies[parent].center + quatRotate(bodies[parent].rotation, bodies[body].anchor) + arm;
  }
}

fn loadVelocity(body: u32, part: u32) -> vec3f {
  return limitLength(loadBody(body, part).xyz, MAX_BODY_SPEED * unit) / unit;
}

fn loadSpin(body: u32, part: u32) -> vec3f {
  return limitLength(loadBody(body, part).xyz, MAX_BODY_SPEED);
}

// Where the animation has a body, `time` seconds after the crowd's time.
fn targetRotation(body: u32, time: f32) -> vec4f {
  return rotateBy(loadBody(body, BODY_TARGET_ROTATION), loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY) * time);
}

// For a kinematic body.
fn followTarget(body: u32, time: f32) {
  let velocity = loadVelocity(body, BODY_TARGET_VELOCITY);
  bodies[body].velocity = velocity;
  bodies[body].spin = loadSpin(body, BODY_TARGET_ANGULAR_VELOCITY);
  bodies[body].center = loadBody(body, BODY_TARGET_CENTER).xyz / unit + velocity * time;
  placeBody(body, targetRotation(body, time));
}

// Also keeps the pose as the previous one.
fn loadBodies(time: f32) {
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    let center = loadBody(body, BODY_CENTER);
    let scale = center.w / unit;
    bodies[body].scale = scale;
    bodies[body].radius = ragdollModel.bodies[body].radius * abs(scale);
    bodies[body].anchor = loadBody(body, BODY_ANCHOR).xyz / unit;
    if (isDynamic(body)) {
      bodies[body].center = center.xyz / unit;
      bodies[body].velocity = loadVelocity(body, BODY_VELOCITY);
      bodies[body].load = loadBody(body, BODY_VELOCITY).w;
      bodies[body].spin = loadSpin(body, BODY_ANGULAR_VELOCITY);
      placeBody(body, loadBody(body, BODY_ROTATION));
    } else {
      followTarget(body, time);
    }
    if (!isDynamic(0)) {
      carryWithAnimation(body, time);
    }
    storeBody(body, BODY_PREVIOUS_ROTATION, bodies[body].rotation);
  }
  storeHeader(HEADER_PREVIOUS_ROOT, vec4f(bodies[0].center * unit, loadHeader(HEADER_PREVIOUS_ROOT).w));
}

fn storeBodies() {
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    storeBody(body, BODY_CENTER, vec4f(bodies[body].center * unit, loadBody(body, BODY_CENTER).w));
    storeBody(body, BODY_ROTATION, bodies[body].rotation);
    storeBody(body, BODY_VELOCITY, vec4f(bodies[body].velocity * unit, bodies[body].load));
    storeBody(body, BODY_ANGULAR_VELOCITY, vec4f(bodies[body].spin, f32(!isDynamic(0))));
  }
}

fn moveAllBodies(offset: vec3f) {
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    bodies[body].center += offset;
  }
}
