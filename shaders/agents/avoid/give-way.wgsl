// Stepping out of another's path, and meeting those who stand.

// In radii. A subject meets one that stands within the first gap, and makes way for an agent within the second. So an
// agent knows that it has come to a crowd round its goal before anybody in it would step aside.
const MEETING_GAP = 0.8;
const MAKE_WAY_GAP = 0.6;
// As a share of the pace.
const MAKE_WAY_SPEED = 0.45;
// Seconds before a body that the game moves would hit the subject. From then on the subject is shoved aside.
const SHOVE_TIME = 0.2;
// As a share of the contact distance. Goals that are closer together than this cannot both be reached.
const SAME_GOAL = 0.9;
// The farther a neighbour has had to stop from its goal, the larger the crowd there. So goals count as the same if they
// differ by this share of that distance.
const SAME_GOAL_SLOPE = 0.3;
// Steps without progress, after which a subject skirts those who bar its way on the right, and then on the left.
const SKIRT_WAIT = 20u;
const SKIRT_LEFT_WAIT = 240u;

fn isWithin(neighbor: Neighbor, radii: f32) -> bool {
  return neighbor.distance - neighbor.contact < radii * subject.radius;
}

// An agent that is held up asks for room. A body that the game moves does not slow down, and contact alone would push the
// subject along in front of it.
fn makeWayFor(neighbor: Neighbor) {
  // The subject's place in the neighbour's frame.
  let ahead = -dot(neighbor.offset, neighbor.heading);
  let aside = -dot(neighbor.offset, rightOf(neighbor.heading));
  let wayOut = rightOf(neighbor.heading) * select(-1.0, 1.0, aside > 0);
  let depth = max(1.07 * neighbor.contact - abs(aside), 0);

  let defers = neighbor.rank > 0 || (neighbor.rank == 0 && subject.isStanding && neighbor.isTeammate);
  let isAsked = defers && signalsOfNeighbor(neighbor).isPressing && ahead > 0 && isWithin(neighbor, MAKE_WAY_GAP);
  let stepSpeed = select(0, MAKE_WAY_SPEED * subject.pace * min(4 * depth / neighbor.contact, 1), isAsked);

  let itsSpeed = max(dot(neighbor.intent, neighbor.heading), 1e-6);
  let time = max((ahead - 0.7 * neighbor.contact) / itsSpeed, 2 * STEP_SECONDS);
  let mustDodge = neighbor.isFixed && ahead > -0.2 * neighbor.contact;
  let dodgeSpeed = select(0, min(depth / time, 2 * itsSpeed), mustDodge);

  gathered.makeWay += toSum(wayOut * (stepSpeed + dodgeSpeed));
  gathered.separation += toSum(wayOut * select(0, dodgeSpeed * STEP_SECONDS, time < SHOVE_TIME));
}

// Whether a neighbour that stands is on the subject's goal for good, or is one of the crowd round it.
fn takesGoal(neighbor: Neighbor) -> bool {
  let stays = ((neighbor.flags & BODY_HAS_SETTLED) != 0) || standsFirm(neighbor);
  let slack = select(0, SAME_GOAL_SLOPE * length(neighbor.intent), signalsOfNeighbor(neighbor).isCrowdedOut);
  return stays && distance(neighbor.offset + neighbor.intent, subject.goal) < SAME_GOAL * neighbor.contact + slack;
}

// A crowd that has grown up to a door moves on into the room. The request passes from one who stands to the next, and
// each steps away from those who had it first.
fn makeRoomFor(neighbor: Neighbor) {
  let signals = signalsOfNeighbor(neighbor);
  let asksForRoom = signals.isCrowdedOut && signals.isPressing;
  let urge = select(select(0, MAX_KEEP_RIGHT + 1, asksForRoom), signals.keepRight, neighbor.isStanding);
  let isInRoom = bodyIs(subject.body, BODY_HAS_SETTLED) && !bodyIs(subject.body, BODY_IS_AT_CORNER);
  let defers = isInRoom && neighbor.isTeammate && neighbor.rank >= 0 && !neighbor.isFixed;
  if (urge > 0 && defers && isWithin(neighbor, MEETING_GAP)) {
    gathered.signals.keepRight = max(gathered.signals.keepRight, urge - 1);
    let closeness = saturate(1 - (neighbor.distance - neighbor.contact) / (MEETING_GAP * subject.radius));
    let speed = select(0, subject.pace * closeness, urge > signalsOf(subject.body).keepRight);
    gathered.makeWay -= toSum(neighbor.direction * speed);
  }
}

fn meetStanding(neighbor: Neighbor) {
  // Two that rest side by side must not each take the other to be ahead.
  let isAhead = neighbor.direction.x > select(0, 0.3, subject.isStanding);
  let isMet = neighbor.isStanding && isAhead && isWithin(neighbor, MEETING_GAP);
  let isRival = takesGoal(neighbor);
  gathered.signals.isCrowdedOut |= isMet && isRival;
  gathered.isInDoorway |= isMet && !neighbor.isFixed && signalsOfNeighbor(neighbor).keepRight > 0;
  gathered.sharesGoal |= isMet && distance(neighbor.offset + neighbor.intent, subject.goal) < SAME_GOAL * neighbor.contact;
  gathered.isRoomFull |= isMet && isRival && (neighbor.flags & BODY_IS_AT_CORNER) != 0;
  gathered.signals.isDisturbed |= isRival || !neighbor.isStanding;

  // A subject that has been stopped by a row of them skirts it: to the right, and if that leads nowhere, to the left.
  let wait = signalsOf(subject.body).wait;
  let side = select(1.0, -1.0, wait > SKIRT_LEFT_WAIT);
  let isInWay = neighbor.direction.x > 0.3 && neighbor.offset.x < subject.goalDistance;
  let barsWay = isMet && isInWay && !isRival && standsFirm(neighbor);
  let skirts = barsWay && wait > SKIRT_WAIT && side * neighbor.direction.y > -0.6;
  gathered.makeWay += toSum(rightOf(neighbor.direction) * select(0, side * subject.pace, skirts));
  gathered.isSkirting |= barsWay && wait > SKIRT_WAIT;
}
