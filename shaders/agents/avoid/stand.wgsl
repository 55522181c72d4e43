// An agent that has nowhere to go. It chooses exactly no velocity and no separation, unless it must move.

// As shares of the contact distance: the overlaps that it puts up with, from one that stands and from an agent that
// walks.
const STANDING_TOLERANCE = 0.02;
const WALKING_TOLERANCE = 0.05;
// How fast a heap parts at most: metres per second on foot at size 1, and radii per step of sliding.
const SCATTER_SPEED = 2.7;
const MAX_SLIDE = 0.125;
// Radii per step. Those who overlap along a wall push each other only along it, and this takes them out of line.
const STRAY = 0.01;

fn standBeside(neighbor: Neighbor) {
  let walks = !neighbor.isStanding && !neighbor.isFixed;
  let overlap = neighbor.contact - neighbor.distance + select(closingOf(neighbor), 0, walks);
  let tolerance = neighbor.contact * select(STANDING_TOLERANCE, WALKING_TOLERANCE, walks);
  // Two that stand part by more than they must, so a packed crowd comes to a full stop and does not creep on.
  let push = (overlap + select(0, tolerance, neighbor.isStanding)) * neighbor.share;
  gathered.separation -= toSum(neighbor.direction * select(0, push, overlap > tolerance));
  gathered.isDeepInAnother |= neighbor.distance < (1 - DEEP_OVERLAP) * neighbor.contact;
  gathered.signals.isPressing |= distance(neighbor.offset, subject.goal) < SAME_GOAL * neighbor.contact;
  gathered.seesMovement |= !neighbor.isStanding;
}

fn chooseStanding() -> Choice {
  var separation = fromSum(gathered.separation);
  var velocity = clampLength(fromSum(gathered.makeWay), subject.pace);
  // One that is squeezed has no room to make, so a full room is not packed any tighter.
  if (gathered.signals.keepRight > 0 && any(gathered.separation != vec2i())) {
    velocity = vec2f();
    gathered.signals.keepRight = 0;
  }
  if (gathered.isDeepInAnother && !gathered.seesMovement) {
    gathered.signals.isDisturbed = !signalsOf(subject.body).isDisturbed;
    separation += subject.ownDirection * (STRAY * subject.radius);
    // It keeps its velocity, or the middle of a heap would have to wait until all round it had walked off.
    velocity = clampLength(subject.velocity + separation / (3 * STEP_SECONDS), SCATTER_SPEED * subject.size);
    separation = clampLength(separation, MAX_SLIDE * subject.radius);
  }
  return Choice(toWorld(velocity), toWorld(separation), gathered.signals);
}
