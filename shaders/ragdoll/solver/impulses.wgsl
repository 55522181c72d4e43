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
  let velocity = limitLength(impulse.vector, MAX_BODY_SPEED * unit * physics.mass) / physics.mass;
  addVelocity(body, BODY_VELOCITY, velocity);
  if (impulse.kind == IMPULSE_AT_POINT) {
    let spin = cross(leverToward(body, point) / unit, velocity / unit) * (physics.mass / physics.inertia);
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

fn pushAllBodies(impulse: Impulse, point: vec3f) {
  let maxSpeed = MAX_SPEED * unit;
  let mass = select(1, max(dynamicMass(), 1e-6), impulse.kind == IMPULSE_SPREAD);
  for (var body = 0u; body < bodyCount; body++) {
    var velocity = limitLength(impulse.vector, maxSpeed * mass) / mass;
    if (impulse.kind == IMPULSE_EXPLOSION) {
      let offset = loadBody(body, BODY_CENTER).xyz - point;
      let speed = impulse.vector.x * max(1 - length(offset) / max(impulse.vector.y, 1e-15), 0);
      velocity = normalizeOr(offset, vec3f(0, 1, 0)) * clamp(speed, -maxSpeed, maxSpeed);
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
    let point = offsetFromCharacter(impulse.point, impulse.remainder);
    if (impulse.kind == IMPULSE_AT_CENTER || impulse.kind == IMPULSE_AT_POINT) {
      strikeBody(impulse, point);
    } else {
      pushAllBodies(impulse, point);
    }
  }
  limitSpeed();
  storeHeader(HEADER_STATUS, vec4f(0, 0, loadHeader(HEADER_STATUS).z, 0));
}
