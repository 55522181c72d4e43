// The momentum and the energy of a whole ragdoll. A substep moves bodies on arcs and their velocities on tangents,
// which is right only to first order. This restores what physics conserves.

// Radians a second, for any body at the end of a step.
const MAX_SPIN = 60.0;
// Rounding and the contacts' slop account for this much.
const MAX_UNPAID_RISE = 1e-4;

// The masses add up to 1.
struct Totals {
  center: vec3f,
  velocity: vec3f,
  // About the centre of mass, and without its motion.
  angularMomentum: vec3f,
  innerEnergy: f32,
  // Of any point of a dynamic body's axis, or a little more.
  topSpeed: f32,
  // From the bodies that the ground carries, by their loads, to the centre of mass. Zero in the air.
  overSupport: vec3f,
}

fn sumBodies() -> Totals {
  // From the first body, so that the sums lose nothing in a fast flight.
  var sum = Totals();
  var support = vec4f();
  for (var body = 0u; body < bodyCount; body++) {
    let physics = settings.bodies[body];
    let offset = bodies[body].center - bodies[0].center;
    let velocity = bodies[body].velocity - bodies[0].velocity;
    let spin = bodies[body].spin;
    let speed = length(bodies[body].velocity) + length(cross(spin, bodies[body].halfAxis));
    sum.topSpeed = max(sum.topSpeed, select(0, speed, isDynamic(body)));
    support += bodies[body].load * vec4f(offset, 1);
    sum.center += physics.mass * offset;
    sum.velocity += physics.mass * velocity;
    sum.angularMomentum += physics.mass * cross(offset, velocity) + physics.inertia * spin;
    sum.innerEnergy += (physics.mass * dot(velocity, velocity) + physics.inertia * dot(spin, spin)) / 2;
  }
  return Totals(
    bodies[0].center + sum.center,
    bodies[0].velocity + sum.velocity,
    sum.angularMomentum - cross(sum.center, sum.velocity),
    max(sum.innerEnergy - dot(sum.velocity, sum.velocity) / 2, 0),
    sum.topSpeed,
    (sum.center * support.w - support.xyz) / (support.w + 0.02 * length(gravity) + 1e-9),
  );
}

// Of the ragdoll as one rigid body.
fn inertiaAbout(center: vec3f) -> mat3x3f {
  var inertia = mat3x3f();
  for (var body = 0u; body < bodyCount; body++) {
    let physics = settings.bodies[body];
    let offset = bodies[body].center - center;
    inertia += diagonal(physics.inertia + physics.mass * dot(offset, offset)) - outerProduct(offset * physics.mass, offset);
  }
  return inertia;
}

// For a step without contact: the centre of mass has flown on its parabola, and the angular momentum is as it was.
// Motion in the joints is scaled down if the energy would otherwise grow.
fn conserveInFlight(before: Totals, after: Totals) {
  let inverseInertia = invertSymmetric(inertiaAbout(after.center));
  let oldSpin = inverseInertia * after.angularMomentum;
  let newSpin = limitLength(inverseInertia * before.angularMomentum, MAX_SPIN);
  let jointEnergy = after.innerEnergy - dot(oldSpin, after.angularMomentum) / 2;
  let allowed = max(before.innerEnergy - dot(newSpin, before.angularMomentum) / 2, 0);
  let kept = select(1, sqrt(allowed / max(jointEnergy, TINY)), isLimp() & (jointEnergy > allowed));

  let velocity = limitLength(before.velocity + gravity * STEP_SECONDS, MAX_SPEED);
  let center = before.center + (before.velocity + velocity) * (STEP_SECONDS / 2);
  for (var body = 0u; body < bodyCount; body++) {
    let offset = bodies[body].center - after.center;
    let inJoints = bodies[body].velocity - after.velocity - cross(oldSpin, offset);
    bodies[body].center = center + offset;
    bodies[body].velocity = velocity + cross(newSpin, offset) + inJoints * kept;
    bodies[body].spin = newSpin + (bodies[body].spin - oldSpin) * kept;
  }
}

fn kineticEnergy(totals: Totals) -> f32 {
  return totals.innerEnergy + dot(totals.velocity, totals.velocity) / 2;
}

// Whether the corrections have lifted a resting ragdoll higher than its speed could pay for. That happens when a
// contact and a limit act in turns on a trapped limb.
fn hasChattered(before: Totals, after: Totals) -> bool {
  let gain = dot(gravity, before.center - after.center) - kineticEnergy(before);
  let isResting = (status.groundSeconds > 0) & !isEasingIn() & !isPropped & (allowedDepth == 0);
  return isLimp() & hasTouched & isResting & (gain > length(gravity) * MAX_UNPAID_RISE + 1e-6);
}

// For a step with contact: whatever height the corrections have gained is paid for with speed.
fn limitEnergy(before: Totals, after: Totals) {
  let allowed = max(kineticEnergy(before) + dot(gravity, after.center - before.center), 0);
  let energy = kineticEnergy(after);
  if (energy > allowed) {
    let kept = sqrt(allowed / energy);
    for (var body = 0u; body < bodyCount; body++) {
      bodies[body].velocity *= kept;
      bodies[body].spin *= kept;
    }
  }
}
