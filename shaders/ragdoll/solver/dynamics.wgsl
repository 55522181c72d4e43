// Substeps, by the articulated-body algorithm: the equations of the whole tree are solved exactly, from the tips to the
// first body and back. Joints therefore hold at any ratio of masses.
//
// The tree is walked in chains, so that what a body hands to its neighbour stays in registers.

// Radians. Only a body that has just been struck comes near it.
const MAX_SUBSTEP_ROTATION = 0.5;

// What is left of a body's equations for the way back.
// Its spin is free + byParent * its parent's spin - byPivot * its pivot's velocity.
struct Response {
  free: mat2x3f,
  byParent: mat3x3f,
  byPivot: mat3x3f,
  support: Support,
}

alias Responses = array<Response, BODY_CAPACITY>;

// How a body's pivot moves in a substep, and how the body spins. Each has a velocity and a correction.
struct Motion {
  // Before the substep.
  pivot: vec3f,
  velocity: mat2x3f,
  spin: mat2x3f,
  // After it.
  placement: Placement,
}

fn addInertia(equations: ptr<function, Equations>, body: u32, link: Link, seconds: f32) {
  let mass = settings.bodies[body].mass;
  let inertia = settings.bodies[body].inertia;
  let velocity = link.velocity + gravity * select(seconds, 0, isFlinch);
  (*equations).angular += diagonal(inertia);
  (*equations).angularImpulse[0] += inertia * link.spin;
  addPointTerm(equations, link.arm, diagonal(mass), mat2x3f(mass * velocity, vec3f()));
}

// Eliminates the body's own spin. What remains in `equations` is about its parent's spin and the velocity of the pivot.
fn passThroughJoint(equations: ptr<function, Equations>, joint: JointTerms, support: Support) -> Response {
  let own = *equations;
  let factor = inverseFactor(own.angular + joint.weight);
  let weight = factor * joint.weight;
  let coupling = factor * own.coupling;
  let impulse = factor * (own.angularImpulse + joint.impulse);
  *equations = Equations(
    joint.weight - transpose(weight) * weight,
    transpose(weight) * coupling,
    own.linear - transpose(coupling) * coupling,
    transpose(weight) * impulse - joint.impulse,
    own.impulse - transpose(coupling) * impulse,
  );
  let back = transpose(factor);
  return Response(back * impulse, back * weight, back * coupling, support);
}

// From the tips to the first body. Returns the velocity of that body's centre, and its correction.
fn gatherEquations(responses: ptr<function, Responses>, seconds: f32) -> mat2x3f {
  var atJunctions: array<Equations, JUNCTION_CAPACITY>;
  var equations: Equations;
  for (var remaining = settings.chainCount; remaining > 0; remaining--) {
    let chain = settings.chains[remaining - 1];
    equations = atJunctions[chain.junction];
    var body = chain.last;
    var link = linkOf(body);
    loop {
      let parent = linkOf(select(body - 1, settings.bodies[chain.first].parent, body == chain.first));
      if (isDynamic(body)) {
        addInertia(&equations, body, link, seconds);
        let support = addContacts(&equations, body, link, seconds);
        var joint = JointTerms();
        if (body > 0) {
          joint = jointTerms(body, link, parent, seconds);
        }
        (*responses)[body] = passThroughJoint(&equations, joint, support);
        equations = shiftEquations(equations, (link.center - link.arm) - (parent.center - parent.arm));
      } else {
        equations = Equations();
      }
      if (body == chain.first) {
        break;
      }
      body--;
      link = parent;
    }
    atJunctions[chain.parentJunction] = addEquations(atJunctions[chain.parentJunction], equations);
  }
  if (!isDynamic(0)) {
    return mat2x3f(bodies[0].velocity, vec3f());
  }
  return invertSymmetric(equations.linear) * equations.impulse;
}

// Solves one body's motion from its parent's, and moves it. A kinematic body keeps its spin.
fn moveBody(body: u32, response: Response, parent: Motion, seconds: f32) -> Motion {
  let arm = bodies[body].arm;
  let pivot = bodies[body].center - arm;
  let velocity = parent.velocity - crossBoth(pivot - parent.pivot, parent.spin);
  var spin = response.free + response.byParent * parent.spin - response.byPivot * velocity;
  if (!isDynamic(body)) {
    spin = mat2x3f(bodies[body].spin, vec3f());
  }
  bodies[body].velocity = velocity[0] + cross(spin[0], arm);
  bodies[body].spin = spin[0];
  updateLoad(body, response.support, velocity[0], spin[0], seconds);

  let angles = spin * vec2f(seconds);
  let share = min(MAX_SUBSTEP_ROTATION * inverseSqrt(dot(angles, angles) + TINY), 1);
  return Motion(pivot, velocity, spin, placeBody(body, rotateBy(bodies[body].rotation, angles * share), parent.placement));
}

// From the first body to the tips.
fn moveBodies(responses: ptr<function, Responses>, firstVelocity: mat2x3f, seconds: f32) {
  var atJunctions: array<Motion, JUNCTION_CAPACITY>;
  let center = bodies[0].center;
  let moved = Placement(center + firstVelocity * vec2f(seconds), NO_ROTATION);
  atJunctions[WORLD_JUNCTION] = Motion(center, firstVelocity, mat2x3f(), moved);
  for (var index = 0u; index < settings.chainCount; index++) {
    let chain = settings.chains[index];
    var motion = atJunctions[chain.parentJunction];
    var body = chain.first;
    loop {
      motion = moveBody(body, (*responses)[body], motion, seconds);
      if (body == chain.last) {
        break;
      }
      body++;
    }
    atJunctions[chain.junction] = motion;
  }
}

// `time` is the start, from the crowd's time. `seconds` is the length of each.
fn takeSubsteps(count: u32, time: f32, seconds: f32) {
  var responses: Responses;
  for (var index = 0u; index < count; index++) {
    if (control.strength > 0) {
      aimDrives(time + f32(index) * seconds, seconds);
    }
    separatePairs(seconds);
    let firstVelocity = gatherEquations(&responses, seconds);
    moveBodies(&responses, firstVelocity, seconds);
  }
}
