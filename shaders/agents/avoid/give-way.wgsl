// Stepping out of another's path, and stopping at the crowd that stands round a goal.

// In radii. A subject makes way for an agent that is within this gap, and is crowded out by one.
const CLOSE_GAP = 0.8;
// As a share of the pace.
const MAKE_WAY_SPEED = 0.45;
// Seconds before a body that the game moves would hit the subject. From then on the subject is shoved aside.
const SHOVE_TIME = 0.2;
// As a share of the contact distance. Goals that are closer together than this cannot both be reached.
const SAME_GOAL = 0.9;
// The farther a neighbour has had to stop from its goal, the larger the crowd there. So goals count as the same if they
// differ by this share of that distance.
const SAME_GOAL_SLOPE = 0.3;

fn isClose(neighbor: Neighbor) -> bool {
  return neighbor.distance - neighbor.contact < CLOSE_GAP * subject.radius;
}

// The subject's place in a moving neighbour's frame: metres ahead of it, and metres to its right.
fn placeInPathOf(neighbor: Neighbor) -> vec2f {
  return -vec2f(dot(neighbor.offset, neighbor.heading), dot(neighbor.offset, rightOf(neighbor.heading)));
}

fn wayOutOfPath(neighbor: Neighbor, place: vec2f) -> vec2f {
  return rightOf(neighbor.heading) * select(-1.0, 1.0, place.y > 0);
}

fn makeWayFor(neighbor: Neighbor) {
  let place = placeInPathOf(neighbor);
  let depth = 1.05 - abs(place.y) / neighbor.contact;
  if (place.x > 0 && signalsOf(neighbor.body).isPressing && isClose(neighbor)) {
    gathered.makeWay += toSum(wayOutOfPath(neighbor, place) * (MAKE_WAY_SPEED * subject.pace * saturate(4 * depth)));
  }
}

// A body that the game moves does not slow down. Contact alone would push the subject along in front of it.
fn dodge(neighbor: Neighbor) {
  let place = placeInPathOf(neighbor);
  let depth = 1.1 * neighbor.contact - abs(place.y);
  if (place.x < -0.2 * neighbor.contact || depth <= 0) {
    return;
  }
  let time = max((place.x - 0.7 * neighbor.contact) / length(neighbor.preferred), 2 * STEP_SECONDS);
  let velocity = wayOutOfPath(neighbor, place) * min(depth / time, 4 * length(neighbor.preferred));
  gathered.makeWay += toSum(velocity);
  if (time < SHOVE_TIME) {
    gathered.separation += toSum(velocity * STEP_SECONDS);
  }
}

// Whether a neighbour that stands will not step aside for the subject.
fn standsFirm(neighbor: Neighbor) -> bool {
  let priority = priorityOver(neighbor);
  return bodyIs(neighbor.body, BODY_IS_FIXED) || priority > 0 || (priority == 0 && !isTeammate(neighbor));
}

// Whether a neighbour that stands is on the subject's goal for good, or is one of the crowd round it.
fn takesGoal(neighbor: Neighbor) -> bool {
  let itsGoal = toFrame(unpack2x16float(neighbor.body.intent));
  let tolerance = SAME_GOAL * neighbor.contact + SAME_GOAL_SLOPE * length(itsGoal);
  let stays = bodyIs(neighbor.body, BODY_HAS_SETTLED) || standsFirm(neighbor);
  return stays && distance(neighbor.offset + itsGoal, subject.goal) < tolerance;
}

fn giveWay(neighbor: Neighbor) {
  if (neighbor.isStanding) {
    if (neighbor.direction.x > 0.3 && isClose(neighbor) && takesGoal(neighbor)) {
      gathered.signals.isCrowdedOut = true;
    }
    return;
  }
  let priority = priorityOver(neighbor);
  if (bodyIs(neighbor.body, BODY_IS_FIXED)) {
    dodge(neighbor);
  } else if (priority > 0 || (priority == 0 && subject.isStanding && isTeammate(neighbor))) {
    makeWayFor(neighbor);
  }
}
