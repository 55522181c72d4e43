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
  contactCount: u32,
  // From the centre to the centre of a cap.
  halfAxis: vec3f,
  // BODY_ANCHOR. Zero for the first body.
  anchor: vec3f,
  // The twist and the two swings that its joint may reach in this step.
  limits: vec3f,
  // The drive's term in its joint, for this substep.
  driveImpulse: vec3f,
  driveWeight: f32,
}

var<private> bodies: array<Body, BODY_CAPACITY>;

struct Placement {
  center: vec3f,
  rotation: vec4f,
}

// The parts of a Body that its equations need.
struct Link {
  center: vec3f,
  rotation: vec4f,
  arm: vec3f,
  velocity: vec3f,
  spin: vec3f,
}

fn isFullyDynamic() -> bool {
  return firstTrailingBit(~control.dynamicBodies) >= bodyCount;
}

fn parentOf(body: u32) -> u32 {
  return settings.bodies[body].parent;
}

fn placementOf(body: u32) -> Placement {
  return Placement(bodies[body].center, bodies[body].rotation);
}

fn linkOf(body: u32) -> Link {
  return Link(bodies[body].center, bodies[body].rotation, bodies[body].arm, bodies[body].velocity, bodies[body].spin);
}

// A rotation, followed by another that is given as its axis times its angle. Good to 0.2% up to one radian.
fn rotateBy(rotation: vec4f, angles: vec3f) -> vec4f {
  return normalize(quatMultiply(vec4f(angles * (0.5 + dot(angles, angles) * 0.045), 1), rotation));
}

// Sets a body's rotation, and attaches it to its parent. The first body takes the centre of `parent`.
fn placeBody(body: u32, rotation: vec4f, parent: Placement) -> Placement {
  let scale = bodies[body].scale;
  let arm = quatRotate(rotation, ragdollModel.bodies[body].center * select(scale, 0, body == 0));
  let center = parent.center + quatRotate(parent.rotation, bodies[body].anchor) + arm;
  bodies[body].rotation = rotation;
  bodies[body].center = center;
  bodies[body].arm = arm;
  bodies[body].halfAxis = quatRotate(rotation, ragdollModel.bodies[body].halfAxis * scale);
  return Placement(center, rotation);
}

// After rotations have been changed directly.
fn closeJoints() {
  for (var body = 0u; body < bodyCount; body++) {
    placeBody(body, bodies[body].rotation, placementOf(parentOf(body)));
  }
}

fn loadVelocity(body: u32, part: u32) -> vec3f {
  return limitLength(loadBody(body, part).xyz, MAX_BODY_SPEED * unit) / unit;
}

fn loadSpin(body: u32, part: u32) -> vec3f {
  return limitLength(loadBody(body, part).xyz, MAX_BODY_SPEED);
}

// `time` is from the crowd's time.
fn loadBodies(time: f32) {
  bodies[0].center = loadBody(0, BODY_CENTER).xyz / unit;
  for (var body = 0u; body < bodyCount; body++) {
    let scale = loadBody(body, BODY_CENTER).w / unit;
    bodies[body].scale = scale;
    bodies[body].radius = ragdollModel.bodies[body].radius * abs(scale);
    bodies[body].anchor = select(loadBody(body, BODY_ANCHOR).xyz / unit, vec3f(), body == 0);
    bodies[body].rotation = loadBody(body, BODY_ROTATION);
    bodies[body].velocity = loadVelocity(body, BODY_VELOCITY);
    bodies[body].load = loadBody(body, BODY_VELOCITY).w;
    bodies[body].spin = loadSpin(body, BODY_ANGULAR_VELOCITY);
  }
  if (!isFullyDynamic() & !isFlinch) {
    followAnimation(time);
  }
  closeJoints();
}

// The pose that it replaces becomes the previous one. Returns the farthest that any body has moved.
fn storeBodies() -> f32 {
  var farthest = 0.0;
  storeHeader(HEADER_PREVIOUS_ROOT, vec4f(loadBody(0, BODY_CENTER).xyz, loadHeader(HEADER_PREVIOUS_ROOT).w));
  for (var body = 0u; body < bodyCount; body++) {
    if (!isDynamic(body)) {
      continue;
    }
    let now = placementOf(body);
    let center = loadBody(body, BODY_CENTER);
    let rotation = loadBody(body, BODY_ROTATION);
    let moved = now.center - center.xyz / unit;
    farthest = max(farthest, length(moved) + 2 * distance(now.rotation, rotation) * bodies[body].radius);

    storeBody(body, BODY_PREVIOUS_ROTATION, rotation);
    storeBody(body, BODY_CENTER, vec4f(now.center * unit, center.w));
    storeBody(body, BODY_ROTATION, now.rotation);
    storeBody(body, BODY_VELOCITY, vec4f(bodies[body].velocity * unit, bodies[body].load));
    storeBody(body, BODY_ANGULAR_VELOCITY, vec4f(bodies[body].spin, 0));
  }
  return farthest;
}

// In place of storeBodies: the ragdoll keeps the pose that it had before the step, and stops.
fn discardStep() {
  storeHeader(HEADER_PREVIOUS_ROOT, vec4f(loadBody(0, BODY_CENTER).xyz, loadHeader(HEADER_PREVIOUS_ROOT).w));
  for (var body = 0u; body < bodyCount; body++) {
    storeBody(body, BODY_PREVIOUS_ROTATION, loadBody(body, BODY_ROTATION));
    storeBody(body, BODY_VELOCITY, vec4f());
    storeBody(body, BODY_ANGULAR_VELOCITY, vec4f());
  }
}

fn moveAllBodies(offset: vec3f) {
  for (var body = 0u; body < bodyCount; body++) {
    bodies[body].center += offset;
  }
}
