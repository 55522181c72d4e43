// Contacts with the ground and with colliders. Each is a plane that one point of a capsule's axis must stay a radius
// above. They are found before they touch, and stop a body only in the substep in which it would cross them.

// Against the whole ragdoll's mass. A point that carries all of it keeps one part in this many of its velocity.
const CONTACT_WEIGHT = 8.0;
// An overlap of up to this is left alone. That keeps a resting body in touch.
const CONTACT_SLOP = 0.001;
// No step ends with a deeper overlap, unless the ragdoll began with it or is wedged.
const CONTACT_TOLERANCE = 0.003;
// A deeper overlap was not made by the solver, and is undone gradually.
const INHERITED_DEPTH = 0.02;
// Friction is viscous below this speed, in units of `pace`.
const CONTACT_CREEP = 3e-4;
// A body is not round: its weight resists rolling with a lever of this share of its radius.
const ROLLING_RESISTANCE = 0.15;
const MAX_CONTACTS = min(BODY_CAPACITY * 6, 88u);

struct Contact {
  normal: vec3f,
  // The gap is dot(normal, point) - offset.
  offset: f32,
  // The point, from -1 at one cap to 1 at the other.
  along: f32,
}

// The means of the normals of a body's contacts that hold it in a substep, and of their moments about its pivot.
struct Support {
  torque: vec3f,
  force: vec3f,
}

var<private> contacts: array<Contact, MAX_CONTACTS>;
var<private> contactCount: u32;
// Whether any contact has held a body in this step.
var<private> hasTouched: bool;

fn pointOnAxis(body: u32, along: f32) -> vec3f {
  return bodies[body].center + bodies[body].halfAxis * along;
}

// Adds a contact, if its gap is within `margin`. Call for one body after another, with `endContacts` after each.
fn offerContact(body: u32, along: f32, normal: vec3f, gap: f32, margin: f32) {
  // The later bodies keep room for two each.
  let isFull = contactCount + 2 * (ragdollModel.bodyCount - 1 - body) >= MAX_CONTACTS;
  if ((gap > margin) | isFull) {
    return;
  }
  let isInherited = gap < -select(INHERITED_DEPTH, CONTACT_TOLERANCE, isEasingIn());
  let allowed = select(0, gap * keptOverlap(), isInherited);
  hasInheritedOverlap |= isInherited;
  contacts[contactCount] = Contact(normal, dot(normal, pointOnAxis(body, along)) - gap + allowed, along);
  contactCount++;
}

fn endContacts(body: u32) {
  bodies[body].contactEnd = contactCount;
}

fn firstContactOf(body: u32) -> u32 {
  return select(0, bodies[max(body, 1) - 1].contactEnd, body > 0);
}

// How far something may move toward a contact or a limit before that acts. Negative if it must move away.
fn freeTravel(gap: f32, slop: f32) -> f32 {
  return gap - clamp(gap, -slop, 0);
}

// How far the correction moves it toward a contact or a limit that acts.
fn gapToClose(gap: f32, slop: f32) -> f32 {
  return gap - clamp(gap, -slop, -slop / 2);
}

// Coulomb friction is a weight on the sliding velocity: the largest impulse, divided by the speed before the substep.
fn addContacts(equations: ptr<function, Equations>, body: u32, seconds: f32) -> Support {
  var support = Support();
  var holding = 0.0;
  let end = bodies[body].contactEnd;
  for (var index = firstContactOf(body); index < end; index++) {
    let contact = contacts[index];
    let normal = contact.normal;
    let onAxis = bodies[body].halfAxis * contact.along;
    let gap = dot(normal, bodies[body].center + onAxis) - contact.offset;
    let radius = bodies[body].radius;
    let fromCenter = onAxis - normal * radius;
    let spin = bodies[body].spin;
    let velocity = bodies[body].velocity + cross(spin, fromCenter);
    let approach = -dot(velocity, normal);
    if (approach * seconds < freeTravel(gap, CONTACT_SLOP)) {
      continue;
    }
    let pressure = bodies[body].load * seconds + settings.bodies[body].mass * max(approach, 0);
    let creep = CONTACT_CREEP * pace;
    let friction = min(settings.friction * pressure / (length(velocity + normal * approach) + creep), CONTACT_WEIGHT);
    let rolling = min(settings.friction, 1) * ROLLING_RESISTANCE * pressure * radius * radius / (length(spin) * radius + creep);
    let weight = diagonal(friction) + outerProduct(normal * (CONTACT_WEIGHT - friction), normal);
    let correction = normal * (-CONTACT_WEIGHT * gapToClose(gap, CONTACT_SLOP) / seconds);
    let lever = bodies[body].arm + fromCenter;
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
fn enforceContacts() {
  var offset = vec3f();
  var index = 0u;
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    for (; index < bodies[body].contactEnd; index++) {
      let contact = contacts[index];
      let gap = dot(contact.normal, pointOnAxis(body, contact.along) + offset) - contact.offset;
      offset += contact.normal * max(-gap - CONTACT_TOLERANCE, 0);
    }
  }
  if (any(offset != vec3f())) {
    hasTouched = true;
    moveAllBodies(offset);
  }
}
