// In: this update's impulses, sorted by ragdoll. Out: the bodies' velocities. The next substep passes what one body
// has taken on to the others. Everything here is in the world's units.

struct Impulse {
  // A velocity or an impulse. For an explosion, x is its speed and y its radius.
  vector: vec3f,
  awakeRow: u32,
  // World space.
  point: vec3f,
  kind: u32,
  remainder: vec3f,
  // NO_BODY for the nearest.
  body: u32,
}

struct Impulses {
  count: u32,
  list: array<Impulse>,
}

@group(0) @binding(0) var<storage, read> impulses: Impulses;

// A blow moves the whole person, but a flinch holds the hips. So that it shows all the same, the struck chain is also
// rotated about its first pivot, at the velocity that the whole ragdoll would get divided by this many of its sizes.
const FLINCH_LEVER = 0.05;
// A chain with less than this share of the mass is rotated less. A leg or a tail moves enough without it.
const HEAVY_CHAIN = 0.5;
// In sizes a second, for the struck body of a standing character. A faster hand would cross its whole range in one step.
const MAX_FLINCH_SPEED = 12.0;
// Radians for each size that an explosion throws a ragdoll sideways, and the most radians a second.
const TUMBLE = 1.2;
const MAX_TUMBLE = 8.0;

fn addVelocity(body: u32, part: u32, change: vec3f) {
  storeBody(body, part, loadBody(body, part) + vec4f(change, 0));
}

// The point of a body's capsule that is nearest to `point`, from the body's centre.
fn leverToward(body: u32, point: vec3f) -> vec3f {
  let center = loadBody(body, BODY_CENTER);
  let halfAxis = quatRotate(loadBody(body, BODY_ROTATION), ragdollModel.bodies[body].halfAxis * center.w);
  let offset = point - center.xyz;
  let onAxis = halfAxis * clamp(dot(offset, halfAxis) / (dot(halfAxis, halfAxis) + TINY), -1, 1);
  return onAxis + limitLength(offset - onAxis, ragdollModel.bodies[body].radius * abs(center.w));
}

fn nearestBody(point: vec3f) -> u32 {
  var nearest = NO_BODY;
  var least = 3e38;
  for (var body = 0u; body < bodyCount; body++) {
    let gap = distance(point, loadBody(body, BODY_CENTER).xyz + leverToward(body, point));
    if (isDynamic(body) & (gap < least)) {
      nearest = body;
      least = gap;
    }
  }
  return nearest;
}

// The CPU has divided the impulse by the whole mass.
fn strikeBody(impulse: Impulse, point: vec3f) {
  var body = impulse.body;
  if (body == NO_BODY) {
    body = nearestBody(point);
  }
  if (body == NO_BODY || !isDynamic(body)) {
    return;
  }
  let physics = settings.bodies[body];
  let maxSpeed = select(MAX_FLINCH_SPEED, MAX_BODY_SPEED, isDynamic(0));
  let velocity = limitLength(impulse.vector, maxSpeed * unit * physics.mass) / physics.mass;
  addVelocity(body, BODY_VELOCITY, velocity);
  let lever = select(vec3f(), leverToward(body, point), impulse.kind == IMPULSE_AT_POINT);
  addVelocity(body, BODY_ANGULAR_VELOCITY, cross(lever / unit, velocity / unit) * (physics.mass / physics.inertia));
  if (!isDynamic(0) & !isLimpBody(body)) {
    rotateChain(body, limitLength(impulse.vector, MAX_SPEED * unit * FLINCH_LEVER) / unit, lever);
  }
}

// For all the flinching bodies that are joined to the struck one. `lever` leads from that body's centre to the blow.
fn rotateChain(struck: u32, sizesPerSecond: vec3f, lever: vec3f) {
  var first = struck;
  while (isDynamic(ragdollModel.bodies[first].parent)) {
    first = ragdollModel.bodies[first].parent;
  }
  let center = loadBody(first, BODY_CENTER);
  let pivot = center.xyz - quatRotate(loadBody(first, BODY_ROTATION), ragdollModel.bodies[first].center * center.w);
  let direction = normalizeOr((loadBody(struck, BODY_CENTER).xyz + lever - pivot) / unit, vec3f());
  var chain = 0u;
  var mass = 0.0;
  for (var body = first; body < ragdollModel.bodyCount; body++) {
    if ((body == first) | (((chain >> ragdollModel.bodies[body].parent) & 1) != 0)) {
      chain |= 1u << body;
      mass += settings.bodies[body].mass;
    }
  }
  let spin = cross(direction, sizesPerSecond) * (min(mass / HEAVY_CHAIN, 1) / FLINCH_LEVER);
  for (chain &= ~control.limpBodies; chain != 0; chain &= chain - 1) {
    let body = firstTrailingBit(chain);
    addVelocity(body, BODY_VELOCITY, cross(spin, loadBody(body, BODY_CENTER).xyz - pivot));
    addVelocity(body, BODY_ANGULAR_VELOCITY, spin);
  }
}

fn dynamicMass() -> f32 {
  var mass = 0.0;
  for (var body = 0u; body < bodyCount; body++) {
    mass += select(0, settings.bodies[body].mass, isDynamic(body));
  }
  return mass;
}

// The velocity that an explosion gives at an offset from its centre.
fn blastAt(explosion: Impulse, offset: vec3f) -> vec3f {
  let speed = explosion.vector.x * max(1 - length(offset) / max(explosion.vector.y, 1e-15), 0);
  return normalizeOr(offset, vec3f(0, 1, 0)) * min(speed, MAX_SPEED * unit);
}

// All of a ragdoll's bodies are about as far from an explosion, so it would fly off upright and stiff. This also turns it
// about its centre of mass, as a blast along the ground does that sweeps the legs away.
fn tumble(explosion: Impulse, point: vec3f) {
  var center = vec3f();
  for (var body = 0u; body < bodyCount; body++) {
    center += loadBody(body, BODY_CENTER).xyz * settings.bodies[body].mass;
  }
  let spin = limitLength(cross(blastAt(explosion, center - point) / unit, vec3f(0, TUMBLE, 0)), MAX_TUMBLE);
  for (var body = 0u; body < bodyCount; body++) {
    addVelocity(body, BODY_VELOCITY, cross(spin, loadBody(body, BODY_CENTER).xyz - center));
    addVelocity(body, BODY_ANGULAR_VELOCITY, spin);
  }
}

fn pushAllBodies(impulse: Impulse, point: vec3f) {
  let maxSpeed = MAX_SPEED * unit;
  let mass = select(1, max(dynamicMass(), 1e-6), impulse.kind == IMPULSE_SPREAD);
  for (var body = 0u; body < bodyCount; body++) {
    var velocity = limitLength(impulse.vector, maxSpeed * mass) / mass;
    if (impulse.kind == IMPULSE_EXPLOSION) {
      velocity = blastAt(impulse, loadBody(body, BODY_CENTER).xyz - point);
    }
    if (isDynamic(body)) {
      addVelocity(body, BODY_VELOCITY, velocity);
    }
  }
}

// Scales all velocities alike, so that the centre of mass is no faster than MAX_SPEED.
fn limitSpeed() {
  var velocity = vec3f();
  for (var body = 0u; body < bodyCount; body++) {
    velocity += loadBody(body, BODY_VELOCITY).xyz * settings.bodies[body].mass;
  }
  let excess = 1 - shareWithin(velocity, MAX_SPEED * unit);
  for (var body = 0u; (body < bodyCount) & (excess > 0); body++) {
    addVelocity(body, BODY_VELOCITY, loadBody(body, BODY_VELOCITY).xyz * -excess);
  }
}

// The invocation of a ragdoll's first impulse applies all of them.
@compute @workgroup_size(WORKGROUP_SIZE)
fn applyImpulses(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= impulses.count) {
    return;
  }
  let awakeRow = impulses.list[id.x].awakeRow;
  if (id.x > 0 && impulses.list[id.x - 1].awakeRow == awakeRow) {
    return;
  }
  if (!beginRagdoll(awakeRow)) {
    return;
  }
  beginUnits();
  for (var index = id.x; index < impulses.count && impulses.list[index].awakeRow == awakeRow; index++) {
    let impulse = impulses.list[index];
    // The bodies of a standing character have been carried to the end of the update already.
    let point = offsetFromCharacter(impulse.point, impulse.remainder) + loadHeader(HEADER_TRAVEL).xyz;
    if (impulse.kind == IMPULSE_AT_CENTER || impulse.kind == IMPULSE_AT_POINT) {
      strikeBody(impulse, point);
    } else {
      pushAllBodies(impulse, point);
    }
    if (impulse.kind == IMPULSE_EXPLOSION) {
      tumble(impulse, point);
    }
  }
  limitSpeed();
  storeHeader(HEADER_STATUS, vec4f(JUST_STRUCK, 0, loadHeader(HEADER_STATUS).z, 0));
}
