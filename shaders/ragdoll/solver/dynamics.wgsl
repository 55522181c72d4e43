// One substep, by the articulated-body algorithm: the equations of the whole tree are solved exactly, from the tips to
// the first body and back. Joints therefore hold at any ratio of masses.

// Radians. Only a body that has just been struck comes near it.
const MAX_SUBSTEP_ROTATION = 0.5;

// What is left of a body's equations on the way back: spin = free + byParent * its parent's - byPivot * its pivot's velocity.
// It is kept in the place of the equations, which are used up by then.
struct Response {
  free: mat2x3f,
  byParent: mat3x3f,
  byPivot: mat3x3f,
  support: Support,
}

fn packResponse(response: Response) -> Equations {
  let support = mat2x3f(response.support.torque, response.support.force);
  return Equations(response.byParent, response.byPivot, mat3x3f(), response.free, support);
}

fn unpackResponse(packed: Equations) -> Response {
  return Response(packed.angularImpulse, packed.angular, packed.coupling, Support(packed.impulse[0], packed.impulse[1]));
}

fn addInertia(equations: ptr<function, Equations>, body: u32, seconds: f32) {
  let physics = settings.bodies[body];
  let velocity = bodies[body].velocity + gravity * ((1 - animationShare()) * seconds);
  (*equations).angular += diagonal(physics.inertia);
  (*equations).angularImpulse[0] += physics.inertia * bodies[body].spin;
  addPointTerm(equations, bodies[body].arm, diagonal(physics.mass), mat2x3f(physics.mass * velocity, vec3f()));
}

// Eliminates the body's own spin. What remains is about its parent's spin and the velocity of the pivot.
fn passThroughJoint(own: Equations, joint: JointTerms, response: Response) -> Equations {
  return Equations(
    transpose(response.byParent) * own.angular,
    joint.weight * response.byPivot,
    own.linear - transpose(own.coupling) * response.byPivot,
    joint.weight * response.free - joint.impulse,
    own.impulse - transpose(own.coupling) * response.free,
  );
}

// The velocity of the first body's centre, and its correction.
fn solveFirstBody(own: Equations, response: Response) -> mat2x3f {
  let coupling = transpose(own.coupling);
  return invertSymmetric(own.linear - coupling * response.byPivot) * (own.impulse - coupling * response.free);
}

// How a body's pivot moves, and how the body spins. Each has a velocity and a correction.
struct Motion {
  pivot: vec3f,
  velocity: mat2x3f,
  spin: mat2x3f,
}

fn packMotion(motion: Motion) -> Equations {
  return Equations(mat3x3f(motion.pivot, vec3f(), vec3f()), mat3x3f(), mat3x3f(), motion.spin, motion.velocity);
}

fn unpackMotion(packed: Equations) -> Motion {
  return Motion(packed.angular[0], packed.impulse, packed.angularImpulse);
}

// `time` is the substep's start, from the crowd's time.
fn substep(time: f32, seconds: f32) {
  // For each body: first the sum of what its children pass up, then its Response, and last its Motion.
  var work: array<Equations, BODY_CAPACITY>;
  var firstVelocity = mat2x3f();
  let count = ragdollModel.bodyCount;

  for (var remaining = count; remaining > 0; remaining--) {
    let body = remaining - 1;
    if (!isDynamic(body)) {
      continue;
    }
    var own = work[body];
    addInertia(&own, body, seconds);
    let support = addContacts(&own, body, seconds);
    var joint = JointTerms();
    if (body > 0) {
      joint = jointTerms(body, time, seconds);
    }
    let inverse = invertSymmetric(own.angular + joint.weight);
    let free = inverse * (own.angularImpulse + joint.impulse);
    let response = Response(free, inverse * joint.weight, inverse * own.coupling, support);
    work[body] = packResponse(response);
    if (body > 0) {
      let parent = parentOf(body);
      let passed = shiftEquations(passThroughJoint(own, joint, response), pivotOf(body) - pivotOf(parent));
      work[parent] = addEquations(work[parent], passed);
    } else {
      firstVelocity = solveFirstBody(own, response);
    }
  }

  for (var body = 0u; body < count; body++) {
    let arm = bodies[body].arm;
    var motion = Motion(bodies[body].center - arm, firstVelocity, mat2x3f());
    if (isDynamic(body)) {
      if (body > 0) {
        let parent = unpackMotion(work[parentOf(body)]);
        motion.velocity = parent.velocity - crossBoth(motion.pivot - parent.pivot, parent.spin);
        motion.spin = parent.spin;
      }
      let response = unpackResponse(work[body]);
      motion.spin = response.free + response.byParent * motion.spin - response.byPivot * motion.velocity;
      updateLoad(body, response.support, motion.velocity[0], motion.spin[0], seconds);
      moveBody(body, motion, seconds);
    } else {
      let spin = bodies[body].spin;
      motion.velocity = mat2x3f(bodies[body].velocity - cross(spin, arm), vec3f());
      motion.spin = mat2x3f(spin, vec3f());
      followTarget(body, time + seconds);
    }
    work[body] = packMotion(motion);
  }
}

fn moveBody(body: u32, motion: Motion, seconds: f32) {
  bodies[body].velocity = motion.velocity[0] + cross(motion.spin[0], bodies[body].arm);
  bodies[body].spin = motion.spin[0];
  if (body == 0) {
    bodies[0].center += motion.velocity * vec2f(seconds);
  }
  let angles = motion.spin * vec2f(seconds);
  let share = min(MAX_SUBSTEP_ROTATION * inverseSqrt(dot(angles, angles) + TINY), 1);
  placeBody(body, rotateBy(bodies[body].rotation, angles * share));
}
