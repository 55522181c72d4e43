// Contacts with the ground and with colliders. Each is a plane that one point of a capsule's axis must stay a radius
// above. They are found before they touch, and stop a body only in the substep in which it would cross them.

// Against the whole ragdoll's mass. A point that carries all of it keeps one part in this many of its velocity.
const CONTACT_WEIGHT = 8.0;
// An overlap of up to this is left alone. That keeps a resting body in touch.
const CONTACT_SLOP = 0.001;
// No step ends with a deeper overlap, unless the ragdoll began with it or is wedged.
const CONTACT_TOLERANCE = 0.003;
// One that is almost at rest may sink as far as it would fall in this time, within a bound. Lifting all of it for the
// sake of a hand would show, and add energy.
const RESTING_FALL_SECONDS = 0.05;
const MAX_RESTING_TOLERANCE = 0.0075;
// A deeper overlap was not made by the solver, and is undone gradually.
const INHERITED_DEPTH = 0.008;
// Friction is viscous below this speed, in units of `pace`.
const CONTACT_CREEP = 3e-4;
// A body is not round: its weight resists rolling with a lever of this share of its radius.
const ROLLING_RESISTANCE = 0.2;
// All private variables together must fit in 8,192 bytes.
const CONTACTS_PER_BODY = min(144 / BODY_CAPACITY, 6u);

struct Contact {
  normal: vec3f,
  // The gap is dot(normal, point) - offset.
  offset: f32,
}

// The means of the normals of a body's contacts that hold it in a substep, and of their moments about its pivot.
struct Support {
  torque: vec3f,
  force: vec3f,
}

var<private> contacts: array<Contact, BODY_CAPACITY * CONTACTS_PER_BODY>;
// Each contact's point, from -1 at one cap to 1 at the other.
var<private> contactAlongs: array<f32, BODY_CAPACITY * CONTACTS_PER_BODY>;
var<private> contactMargin: f32;
// A deeper overlap is an inherited one. Only a step's first search finds any, and sets how much of it may remain.
var<private> inheritedDepth: f32;
var<private> allowedDepth: f32;
// Whether any contact has held a body in this step.
var<private> hasTouched: bool;

struct Capsule {
  center: vec3f,
  halfAxis: vec3f,
  radius: f32,
}

fn capsuleOf(body: u32) -> Capsule {
  return Capsule(bodies[body].center, bodies[body].halfAxis, bodies[body].radius);
}

fn pointOnAxis(capsule: Capsule, along: f32) -> vec3f {
  return capsule.center + capsule.halfAxis * along;
}

fn gapOf(index: u32, capsule: Capsule) -> f32 {
  return dot(contacts[index].normal, pointOnAxis(capsule, contactAlongs[index])) - contacts[index].offset;
}

fn hasContactLike(body: u32, along: f32, normal: vec3f) -> bool {
  var isFound = false;
  let first = body * CONTACTS_PER_BODY;
  for (var index = first; index < first + bodies[body].contactCount; index++) {
    isFound |= (abs(contactAlongs[index] - along) < 0.1) & (dot(contacts[index].normal, normal) > 0.998);
  }
  return isFound;
}

// Adds a contact, if its gap is within `contactMargin`. A body that has too many keeps the nearest.
fn offerContact(body: u32, capsule: Capsule, along: f32, normal: vec3f, gap: f32) {
  if (gap > contactMargin) {
    return;
  }
  let first = body * CONTACTS_PER_BODY;
  let count = bodies[body].contactCount;
  var index = first + count;
  var widest = gap;
  for (var other = first; (count == CONTACTS_PER_BODY) & (other < first + count); other++) {
    let otherGap = gapOf(other, capsule);
    index = select(index, other, otherGap > widest);
    widest = max(widest, otherGap);
  }
  if (index == first + CONTACTS_PER_BODY) {
    return;
  }
  if (gap < -inheritedDepth) {
    allowedDepth = max(allowedDepth, -gap * keptOverlap());
  }
  var allowed = clamp(gap * keptOverlap(), -allowedDepth, 0);
  if (isFlinch) {
    allowed = min(animatedGap(body, along, normal, gap) - BASE_MARGIN, 0);
  }
  contacts[index] = Contact(normal, dot(normal, pointOnAxis(capsule, along)) - gap + allowed);
  contactAlongs[index] = along;
  bodies[body].contactCount = min(count + 1, CONTACTS_PER_BODY);
}

// How far something may move toward a contact or a limit before that acts. Negative if it must move away.
// A correction ends at the slop. This reaches past that, or what has been corrected would never be let go.
fn freeTravel(gap: f32, slop: f32) -> f32 {
  return gap - clamp(gap, -1.5 * slop, 0);
}

// How far the correction moves it toward a contact or a limit that acts.
fn gapToClose(gap: f32, slop: f32) -> f32 {
  return gap - clamp(gap, -slop, -slop / 2);
}

// Coulomb friction is a weight on the sliding velocity: the largest impulse, divided by the speed before the substep.
fn addContacts(equations: ptr<function, Equations>, body: u32, link: Link, seconds: f32) -> Support {
  var support = Support();
  var holding = 0.0;
  let halfAxis = bodies[body].halfAxis;
  let radius = bodies[body].radius;
  let load = bodies[body].load;
  let rollingLever = min(settings.friction, 1) * ROLLING_RESISTANCE * rollingSettling * radius;
  let first = body * CONTACTS_PER_BODY;
  let end = first + bodies[body].contactCount;
  for (var index = first; index < end; index++) {
    let contact = contacts[index];
    let normal = contact.normal;
    let onAxis = halfAxis * contactAlongs[index];
    let gap = dot(normal, link.center + onAxis) - contact.offset;
    let fromCenter = onAxis - normal * radius;
    let velocity = link.velocity + cross(link.spin, fromCenter);
    let approach = -dot(velocity, normal);
    if ((approach * seconds < freeTravel(gap, CONTACT_SLOP)) | isSpreadingBlow) {
      continue;
    }
    let pressure = select(load * seconds + settings.bodies[body].mass * max(approach, 0), 0, isFlinch);
    let creep = CONTACT_CREEP * pace;
    let friction = min(settings.friction * pressure / (length(velocity + normal * approach) + creep), CONTACT_WEIGHT);
    let rolling = rollingLever * pressure * radius / (length(link.spin) * radius + creep);
    let weight = diagonal(friction) + outerProduct(normal * (CONTACT_WEIGHT - friction), normal);
    let correction = normal * (-CONTACT_WEIGHT * gapToClose(gap, CONTACT_SLOP) / seconds);
    let lever = link.arm + fromCenter;
    addPointTerm(equations, lever, weight, mat2x3f(vec3f(), correction));
    (*equations).angular += diagonal(rolling);
    support = Support(support.torque + cross(lever, normal), support.force + normal);
    holding += 1;
  }
  hasTouched |= holding > 0;
  return Support(support.torque / max(holding, 1), support.force / max(holding, 1));
}

// From the solved velocity of the body's pivot, and its spin.
fn updateLoad(body: u32, support: Support, velocity: vec3f, spin: vec3f, seconds: f32) {
  let impulse = -CONTACT_WEIGHT * (dot(support.force, velocity) + dot(support.torque, spin));
  bodies[body].load = (bodies[body].load + max(impulse, 0) / seconds) / 2;
}

// Moves the whole ragdoll out of what an impact has forced it into.
fn enforceContacts(speed: f32) {
  let fall = length(gravity) * RESTING_FALL_SECONDS * RESTING_FALL_SECONDS / 2;
  let tolerance = clamp(select(0, fall, speed < SETTLING_SPEED * pace / 2), CONTACT_TOLERANCE, MAX_RESTING_TOLERANCE);
  var offset = vec3f();
  for (var body = 0u; body < bodyCount; body++) {
    let capsule = capsuleOf(body);
    let first = body * CONTACTS_PER_BODY;
    let end = first + bodies[body].contactCount;
    for (var index = first; index < end; index++) {
      let normal = contacts[index].normal;
      offset += normal * max(-gapOf(index, capsule) - dot(normal, offset) - tolerance, 0);
    }
  }
  if (any(offset != vec3f())) {
    hasTouched = true;
    moveAllBodies(offset);
  }
}
