// An agent, one of its neighbours, and what it has gathered from all of them.
// Vectors are in the agent's frame: x is the way that it wants to go, and y is to the right of that.

struct Subject {
  body: Body,
  radius: f32,
  // World xz. The frame's x axis.
  forward: vec2f,
  isStanding: bool,
  // Metres per second. It is 0 for one that stands.
  preferredSpeed: f32,
  velocity: vec2f,
  goal: vec2f,
  // Metres per second: a walk for one of its size, or its preferred speed if that is less. Gentle moves are shares of this.
  pace: f32,
}

struct Neighbor {
  body: Body,
  offset: vec2f,
  // Of unit length, even if the offset is 0.
  direction: vec2f,
  distance: f32,
  // The distance at which the two touch.
  contact: f32,
  velocity: vec2f,
  isStanding: bool,
  // Its preferred velocity, and that made of unit length. Both are 0 for one that stands.
  preferred: vec2f,
  heading: vec2f,
}

// Neighbours come in any order. So every field is a minimum, a maximum, or a sum of integers from `toSum`.
struct Gathered {
  // Metres.
  separation: vec2i,
  contactCount: i32,
  // As a share of the contact distance.
  deepestOverlap: f32,
  // Metres per second: out of the way of those who must pass.
  makeWay: vec2i,
  // Metres per second to the right: round those ahead, and away from those alongside.
  sidestep: i32,
  // The share of its preferred speed that the crowd ahead leaves it.
  speedShare: f32,
  // Metres per second at which it can go forward, right, back and left without walking into anybody.
  speedLimits: vec4f,
  signals: Signals,
}

var<private> subject: Subject;
var<private> gathered: Gathered;

const STEP_SECONDS = 1.0 / 60;
const SUM_UNITS = 65536.0;
// Metres per second.
const WALKING_SPEED = 1.34;

fn toSum(vector: vec2f) -> vec2i {
  return vec2i(vector * SUM_UNITS);
}

fn fromSum(sum: vec2i) -> vec2f {
  return vec2f(sum) / SUM_UNITS;
}

// The unit vector's right, for a character that stands upright in a right-handed world.
fn rightOf(direction: vec2f) -> vec2f {
  return vec2f(-direction.y, direction.x);
}

fn toFrame(world: vec2f) -> vec2f {
  return vec2f(dot(world, subject.forward), dot(world, rightOf(subject.forward)));
}

fn toWorld(vector: vec2f) -> vec2f {
  return subject.forward * vector.x + rightOf(subject.forward) * vector.y;
}

// People are 0.4 to 0.6 m wide, and keep much the same distances whatever their width. So this is 1 for them, and scales
// those distances for anything larger or smaller.
fn sizeOf(diameter: f32) -> f32 {
  return diameter / clamp(diameter, 0.4, 0.6);
}

fn subjectOf(body: Body) -> Subject {
  let isStanding = bodyIs(body, BODY_IS_STANDING);
  let intent = unpack2x16float(body.intent);
  let magnitude = length(intent);
  subject.forward = select(vec2f(1, 0), intent / max(magnitude, 1e-9), magnitude > 1e-6);
  let radius = bodyRadius(body);
  let walk = WALKING_SPEED * sizeOf(2 * radius);
  return Subject(
    body,
    radius,
    subject.forward,
    isStanding,
    select(magnitude, 0, isStanding),
    toFrame(unpack2x16float(body.velocity)),
    toFrame(unpack2x16float(body.goalOffset)),
    select(min(magnitude, walk), walk, isStanding),
  );
}

fn neighborOf(body: Body, offset: vec2f) -> Neighbor {
  let distance = length(offset);
  var direction = offset / max(distance, 1e-9);
  if (distance == 0) {
    direction = toFrame(directionOfMember(subject.body.member));
  }
  let isStanding = bodyIs(body, BODY_IS_STANDING);
  let preferred = select(toFrame(unpack2x16float(body.intent)), vec2f(), isStanding);
  return Neighbor(
    body,
    offset,
    direction,
    distance,
    subject.radius + bodyRadius(body),
    toFrame(unpack2x16float(body.velocity)),
    isStanding,
    preferred,
    preferred * inverseSqrt(max(dot(preferred, preferred), 1e-12)),
  );
}

// Positive if the neighbour has the higher priority.
fn priorityOver(neighbor: Neighbor) -> i32 {
  let mask = ((1u << PRIORITY_BITS) - 1) << PRIORITY_SHIFT;
  return i32(neighbor.body.flags & mask) - i32(subject.body.flags & mask);
}

fn isTeammate(neighbor: Neighbor) -> bool {
  return ((neighbor.body.flags ^ subject.body.flags) & (((1u << TEAM_BITS) - 1) << TEAM_SHIFT)) == 0;
}

// The subject's part in keeping the two apart.
fn shareOf(neighbor: Neighbor) -> f32 {
  return select(0.5 + 0.35 * sign(f32(priorityOver(neighbor))), 1, bodyIs(neighbor.body, BODY_IS_FIXED));
}

// Metres by which the gap shrinks in this step.
fn closingOf(neighbor: Neighbor) -> f32 {
  return dot(subject.velocity - neighbor.velocity, neighbor.direction) * STEP_SECONDS;
}

fn separate(neighbor: Neighbor, metres: f32) {
  gathered.separation -= toSum(neighbor.direction * metres);
}
