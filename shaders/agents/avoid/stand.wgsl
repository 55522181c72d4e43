// An agent that has nowhere to go. It chooses exactly no velocity and no separation, unless it must move.

// As shares of the contact distance: the overlaps that it puts up with, from one that stands and from an agent that walks.
const STANDING_TOLERANCE = 0.02;
const WALKING_TOLERANCE = 0.05;
// Beyond this overlap it walks out, and does not only slide.
const DEEP_OVERLAP = 0.15;

fn standBeside(neighbor: Neighbor) {
  let walks = !neighbor.isStanding && !bodyIs(neighbor.body, BODY_IS_FIXED);
  let overlap = neighbor.contact - neighbor.distance + closingOf(neighbor);
  let tolerance = neighbor.contact * select(STANDING_TOLERANCE, WALKING_TOLERANCE, walks);
  if (overlap > tolerance) {
    // Two that stand part by more than they must, so a packed crowd comes to a full stop and does not creep on.
    separate(neighbor, (overlap + select(0, tolerance, neighbor.isStanding)) * shareOf(neighbor));
  }
  let isOnGoal = distance(neighbor.offset, subject.goal) < SAME_GOAL * neighbor.contact;
  gathered.signals.isDisturbed |= isOnGoal || !neighbor.isStanding;
}

fn chooseStanding() -> Choice {
  let separation = fromSum(gathered.separation);
  var velocity = clampLength(fromSum(gathered.makeWay), subject.pace);
  if (gathered.deepestOverlap > DEEP_OVERLAP) {
    velocity += clampLength(separation / (2 * STEP_SECONDS), subject.pace);
  }
  return Choice(toWorld(velocity), toWorld(separation), gathered.signals);
}
