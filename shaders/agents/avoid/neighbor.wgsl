// An agent, one of its neighbours, and what it has gathered from all of them.
// Vectors are in the agent's frame: x is the way that it wants to go, and y is to the right of that.

struct Subject {
  body: Body,
  radius: f32,
  // People are 0.4 to 0.6 m wide, and keep much the same distances whatever their width. So this is 1 for them, and
  // scales those distances for anything larger or smaller.
  size: f32,
  // World xz: the frame's x axis. One that stands faces its goal.
  forward: vec2f,
  isStanding: bool,
  // Metres per second. It is 0 for one that stands.
  preferredSpeed: f32,
  // Metres per second: a walk for one of its size, or its preferred speed if that is less. Gentle moves are shares of
  // this.
  pace: f32,
  velocity: vec2f,
  isHeldUp: bool,
  goal: vec2f,
  goalDistance: f32,
  // Unit length: where it takes a neighbour on its very point to be. Each member has another.
  ownDirection: vec2f,
}

struct Neighbor {
  flags: u32,
  offset: vec2f,
  // Of unit length, even if the offset is 0.
  direction: vec2f,
  distance: f32,
  // The distance at which the two touch.
  contact: f32,
  // It has a body, and is on the same floor.
  canTouch: bool,
  isStanding: bool,
  isFixed: bool,
  velocity: vec2f,
  // As in `Body`.
  intent: vec2f,
  // The direction of its preferred velocity, or 0 for one that stands.
  heading: vec2f,
  // 1 if its priority is higher than the subject's, and -1 if lower.
  rank: f32,
  isTeammate: bool,
  // The subject's part in keeping the two apart.
  share: f32,
}

// Neighbours come in any order. So every field is a minimum, a maximum, or a sum of integers from `toSum`.
struct Gathered {
  // Metres.
  separation: vec2i,
  contactCount: i32,
  isDeepInAnother: bool,
  seesMovement: bool,
  isSkirting: bool,
  // A neighbour is at a corner of its route, or is making room for those who are.
  isInDoorway: bool,
  // It has met one who found no room beyond the door.
  isRoomFull: bool,
  // It has met one who has the very same goal, and not just one nearby.
  sharesGoal: bool,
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

const SUM_UNITS = 65536.0;
// Metres per second.
const WALKING_SPEED = 1.34;
// Slower than this share of its preferred speed, an agent is held up.
const HELD_UP = 0.7;
// Metres. People who are farther apart in height are on different floors.
const FLOOR_HEIGHT = 1.5;
// As a share of the contact distance: an overlap that pressing does not cause.
const DEEP_OVERLAP = 0.15;
const PRIORITY_MASK = ((1u << PRIORITY_BITS) - 1) << PRIORITY_SHIFT;
const TEAM_MASK = ((1u << TEAM_BITS) - 1) << TEAM_SHIFT;

fn toSum(vector: vec2f) -> vec2i {
  return vec2i(vector * SUM_UNITS);
}

fn fromSum(sum: vec2i) -> vec2f {
  return vec2f(sum) / SUM_UNITS;
}

// For a character that stands upright in a right-handed world.
fn rightOf(direction: vec2f) -> vec2f {
  return vec2f(-direction.y, direction.x);
}

fn toFrame(world: vec2f) -> vec2f {
  return vec2f(dot(world, subject.forward), dot(world, rightOf(subject.forward)));
}

fn toWorld(vector: vec2f) -> vec2f {
  return subject.forward * vector.x + rightOf(subject.forward) * vector.y;
}

fn loadSubject(index: u32) {
  let body = bodies[index];
  let intent = unpack2x16float(body.intent);
  let magnitude = length(intent);
  subject.body = body;
  subject.radius = bodyRadius(body);
  subject.size = subject.radius / clamp(subject.radius, 0.2, 0.3);
  subject.forward = select(vec2f(1, 0), intent / max(magnitude, 1e-9), magnitude > 1e-6);
  subject.isStanding = bodyIs(body, BODY_IS_STANDING);
  subject.preferredSpeed = select(magnitude, 0, subject.isStanding);
  subject.pace = min(WALKING_SPEED * subject.size, select(magnitude, 1e9, subject.isStanding));
  subject.velocity = toFrame(unpack2x16float(body.velocity));
  subject.isHeldUp = subject.velocity.x < HELD_UP * subject.preferredSpeed;
  subject.goal = toFrame(unpack2x16float(body.goalOffset));
  subject.goalDistance = length(subject.goal);
  subject.ownDirection = directionOfMember(body.member);
}

fn loadNeighbor(index: u32) -> Neighbor {
  // Without the last two words, which its own invocation may be writing.
  let stored = &bodies[index];
  let body = Body(
    (*stored).position, (*stored).velocity, (*stored).radiusAndHeight, (*stored).flags, (*stored).intent, 0, 0,
  );
  var neighbor: Neighbor;
  neighbor.flags = body.flags;
  neighbor.offset = toFrame(offsetBetween(subject.body.position, body.position));
  neighbor.distance = length(neighbor.offset);
  // Either way in turn, since one of the two may lead into a corner.
  neighbor.direction = subject.ownDirection * select(1.0, -1.0, signalsOf(subject.body).isDisturbed);
  if (neighbor.distance > 0) {
    neighbor.direction = neighbor.offset / neighbor.distance;
  }
  neighbor.contact = subject.radius + bodyRadius(body);
  let floorHeight = max(min(3 * neighbor.contact, FLOOR_HEIGHT), neighbor.contact);
  neighbor.canTouch = bodyRadius(body) > 0 && (abs(heightBetween(subject.body, body)) < floorHeight);
  neighbor.isStanding = bodyIs(body, BODY_IS_STANDING);
  neighbor.isFixed = bodyIs(body, BODY_IS_FIXED);
  neighbor.velocity = toFrame(unpack2x16float(body.velocity));
  neighbor.intent = toFrame(unpack2x16float(body.intent));
  neighbor.heading = neighbor.intent * select(1 / max(length(neighbor.intent), 1e-6), 0, neighbor.isStanding);
  let priority = i32(body.flags & PRIORITY_MASK) - i32(subject.body.flags & PRIORITY_MASK);
  neighbor.rank = f32(sign(priority));
  neighbor.isTeammate = ((body.flags ^ subject.body.flags) & TEAM_MASK) == 0;
  neighbor.share = select(0.5 + 0.35 * neighbor.rank, 1, neighbor.isFixed);
  return neighbor;
}

fn signalsOfNeighbor(neighbor: Neighbor) -> Signals {
  return unpackSignals(neighbor.flags >> BODY_SIGNALS_SHIFT);
}

// Whether a neighbour that stands will not step aside for the subject.
fn standsFirm(neighbor: Neighbor) -> bool {
  return neighbor.isFixed || neighbor.rank > 0 || (neighbor.rank == 0 && !neighbor.isTeammate);
}

// Metres by which the gap shrinks in this step.
fn closingOf(neighbor: Neighbor) -> f32 {
  return dot(subject.velocity - neighbor.velocity, neighbor.direction) * STEP_SECONDS;
}
