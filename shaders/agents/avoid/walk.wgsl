// An agent that has somewhere to go. docs/agents-design.md describes the model.

// Metres between centres, at size 1. The speed grows linearly from 0 at the first to the preferred speed at the
// second. They are fitted to Weidmann's curve.
const STOP_SPACING = 0.4;
const FREE_SPACING = 1.12;
// The cosine of the angle within which a neighbour is fully ahead, and that within which it goes the same way.
const AHEAD = 0.7;
// Below this cosine between their headings, a neighbour is oncoming, and below the second it comes head on.
const ONCOMING = -0.3;
const HEAD_ON = -0.7;
// Slower than this share of its preferred speed, an agent that meets another head on starts to keep right.
const STOPPED = 0.3;
// Metres between centres, at size 1, within which an agent drifts away from one beside it.
const PERSONAL_SPACE = 0.9;
// As shares of the pace: the speed of that drift at contact, the speed at which it brushes past one that it touches, and
// the speed at which it nudges one over whom it has the right of way.
const DRIFT_SPEED = 0.37;
const BRUSH_SPEED = 0.37;
const NUDGE_SPEED = 0.45;
// As a share of the contact distance. An agent stops pressing at this overlap, so pressure does not build up in a jam.
const MAX_PRESS = 0.025;
// How much the right of way takes off an agent's half in keeping two apart.
const ADVANTAGE = 0.45;
// Seconds that it takes to close a gap.
const GAP_TIME = 0.35;
// The share of a gap that may close in one step. It spreads an impact over several steps.
const CLOSING_SHARE = 0.2;
// As shares of the contact distance: how wide it passes, and how far off centre it still prefers to pass on the right.
const CLEARANCE = 1.2;
const RIGHT_BIAS = 0.3;
// Seconds. A sidestep is never planned for less.
const MIN_SIDESTEP_TIME = 0.4;
// As shares of the preferred speed.
const MAX_SIDESTEP = 0.8;
const KEEP_RIGHT_SPEED = 0.7;
// In radii.
const NEAR_GOAL = 6.0;
// Steps of deadlock after which the right of way applies anywhere.
const RIGHT_OF_WAY_WAIT = 30u;
// Steps of deadlock after which oncoming teammates squeeze past each other, and their contact distance then, as a share.
const SQUEEZE_WAIT = 120u;
const SQUEEZED = 0.5;
// Seconds in which the velocity follows what the neighbours ask for.
const REACTION_TIME = 0.12;

fn isNearGoal() -> bool {
  return subject.goalDistance < NEAR_GOAL * subject.radius;
}

// The same for both, so that they agree on what to do.
fn waitOfPair(neighbor: Neighbor) -> u32 {
  return max(signalsOf(subject.body).wait, signalsOfNeighbor(neighbor).wait);
}

// A squeeze that has begun goes on until the two have passed.
fn squeezesPast(neighbor: Neighbor) -> bool {
  let isDeadlocked = waitOfPair(neighbor) > SQUEEZE_WAIT;
  let hasBegun = neighbor.distance < (1 - DEEP_OVERLAP) * neighbor.contact;
  return neighbor.heading.x < ONCOMING && (isDeadlocked || hasBegun) && neighbor.isTeammate && !neighbor.isFixed;
}

// From -1 if the neighbour goes first to 1 if the subject does. Of two equals, that is the one who has the other less
// squarely ahead. Without it, three who want one door form an arch. It makes a crowd jostle and overlap more, so equals
// use it only at a corner of their route, or in a deadlock.
fn rightOfWayOver(neighbor: Neighbor) -> f32 {
  let isAtCorner = ((subject.body.flags | neighbor.flags) & BODY_IS_AT_CORNER) != 0;
  let isDeadlocked = waitOfPair(neighbor) > RIGHT_OF_WAY_WAIT && !isNearGoal();
  if (neighbor.isStanding || neighbor.isFixed) {
    return 0;
  }
  if (neighbor.rank != 0 || !(isAtCorner || isDeadlocked)) {
    return -neighbor.rank;
  }
  let lead = -dot(neighbor.direction, neighbor.heading) - neighbor.direction.x;
  return clamp(6 * lead, -1, 1);
}

// Keeps the subject from walking into a neighbour, and parts the two if that is too late.
fn keepClear(neighbor: Neighbor, rightOfWay: f32, isBeforeGoal: bool) {
  let gap = neighbor.distance - neighbor.contact;
  let overlap = max(closingOf(neighbor) - min(gap, gap * CLOSING_SHARE), 0);
  let share = max(neighbor.share, select(0, 0.8, neighbor.isStanding));
  gathered.separation -= toSum(neighbor.direction * (overlap * share));
  gathered.contactCount += i32(overlap > 0);

  // It trusts a neighbour to move on only by half, unless it is to catch up with that one.
  let retreat = max(dot(neighbor.velocity, neighbor.direction), 0) * select(1, 0.5, isBeforeGoal);
  let press = subject.pace * saturate(1 + gap / (MAX_PRESS * neighbor.contact));
  let approach = max(gap * (1 / GAP_TIME) + retreat, 0) + NUDGE_SPEED * press * max(rightOfWay, 0);
  let brush = BRUSH_SPEED * press;
  let cosines = abs(neighbor.direction) + 1e-4;
  let limits = ((approach + brush * (1.001 - cosines)) / cosines).xyxy;
  let isTighter = (limits < gathered.speedLimits) & (vec4f(neighbor.direction, -neighbor.direction) > vec4f(0.01));
  gathered.speedLimits = select(gathered.speedLimits, limits, isTighter);
}

// The share of its speed that a neighbour ahead leaves the subject. Queues and the speed of a crowd come from this rule.
fn speedShareBehind(neighbor: Neighbor, spacing: f32) -> f32 {
  let offAxis = 4 * max(AHEAD - neighbor.direction.x, 0) + 2 * max(AHEAD - neighbor.heading.x, 0);
  return (spacing - STOP_SPACING) * (1 / (FREE_SPACING - STOP_SPACING)) + offAxis;
}

// Metres per second to the right that clear a neighbour by the time that the two are closest.
fn sidestepFor(neighbor: Neighbor) -> f32 {
  // Half of their speeds is what they prefer, so that agents who have stopped each other still go round. But a subject
  // that has stopped waits for one that will make way.
  let speed = subject.preferredSpeed;
  let makesWay = neighbor.isStanding && !standsFirm(neighbor) && !signalsOf(subject.body).isCrowdedOut;
  let ownSpeed = select((max(subject.velocity.x, 0.3 * speed) + speed) / 2, max(subject.velocity.x, 0), makesWay);
  let itsSpeed = (neighbor.velocity.x + select(neighbor.intent.x, 0, neighbor.isStanding)) / 2;
  let closing = vec2f(ownSpeed - itsSpeed, subject.velocity.y / 2 - neighbor.velocity.y);
  let closingSpeed = length(closing) + 1e-4;
  let along = closing * (1 / closingSpeed);
  let time = dot(neighbor.offset, along) / closingSpeed;
  let miss = dot(neighbor.offset, rightOf(along));
  let shortfall = max(CLEARANCE * neighbor.contact - abs(miss), 0);
  let side = select(1.0, -1.0, miss > RIGHT_BIAS * neighbor.contact * select(1, 0.2, neighbor.isStanding));
  let share = select(2 * neighbor.share, 1.5, neighbor.isStanding) * min(2 * closingSpeed / speed, 1);
  return select(0, side * along.x * share * shortfall / max(time, MIN_SIDESTEP_TIME), time > 0);
}

// Metres per second to the right, away from a neighbour that is too close for comfort.
fn driftFrom(neighbor: Neighbor, spacing: f32) -> f32 {
  let closeness = saturate((PERSONAL_SPACE - spacing) * (1 / (PERSONAL_SPACE - 0.5)));
  let share = 2 * neighbor.share * select(1, 0.3, neighbor.isStanding);
  let speed = DRIFT_SPEED * subject.pace * closeness * closeness * share;
  return -neighbor.direction.y * speed * min(subject.goalDistance / neighbor.contact, 1);
}

fn readSignals(neighbor: Neighbor, isAhead: bool) {
  let signals = signalsOfNeighbor(neighbor);
  gathered.isInDoorway |= (neighbor.flags & BODY_IS_AT_CORNER) != 0;
  let isInQueue = isAhead && !neighbor.isStanding && neighbor.distance < 1.5 * neighbor.contact;
  gathered.signals.wait = min(gathered.signals.wait, select(MAX_WAIT, signals.wait, isInQueue));

  let isStopped = subject.velocity.x < STOPPED * subject.preferredSpeed;
  let barsWay = isStopped && neighbor.heading.x < HEAD_ON && abs(neighbor.offset.y) < neighbor.contact;
  let passedOn = select(0, signals.keepRight - 1, neighbor.heading.x > 0 && signals.keepRight > 0);
  if (isAhead && neighbor.direction.x > 0.5) {
    gathered.signals.keepRight = max(gathered.signals.keepRight, select(passedOn, MAX_KEEP_RIGHT, barsWay));
  }
}

fn walkAmong(seen: Neighbor) {
  var neighbor = seen;
  // As if the neighbour were of the subject's size.
  let spacing = (neighbor.distance - neighbor.contact + 2 * subject.radius) / subject.size;
  neighbor.contact *= select(1, SQUEEZED, squeezesPast(neighbor));
  let isBeforeGoal = neighbor.offset.x < subject.goalDistance + neighbor.contact / 2;
  let isAhead = isBeforeGoal && neighbor.direction.x > 0;
  let rightOfWay = rightOfWayOver(neighbor);
  // The advantage ends at twice the overlap that pressing makes, or the other would be pushed deep into a third.
  let advantage = ADVANTAGE * saturate(2 + (neighbor.distance / neighbor.contact - 1) * (1 / MAX_PRESS));
  neighbor.share -= select(0, advantage * rightOfWay, neighbor.rank == 0);
  keepClear(neighbor, rightOfWay, isBeforeGoal);
  readSignals(neighbor, isAhead);
  let speedShare = select(1, speedShareBehind(neighbor, spacing), isAhead && neighbor.heading.x > 0);
  gathered.speedShare = min(gathered.speedShare, speedShare);
  let weight = select(0, visibilityOf(neighbor.offset), isAhead && neighbor.offset.x < subject.goalDistance);
  gathered.sidestep += i32((weight * sidestepFor(neighbor) + driftFrom(neighbor, spacing)) * SUM_UNITS);
}

fn withinLimits(velocity: vec2f, margin: f32) -> vec2f {
  return clamp(velocity, -gathered.speedLimits.zw - margin, gathered.speedLimits.xy + margin);
}

fn chooseWalking() -> Choice {
  let speed = subject.preferredSpeed;
  var signals = gathered.signals;
  let isInDoorway = gathered.isInDoorway || bodyIs(subject.body, BODY_IS_AT_CORNER);
  signals.isPressing = select(subject.isHeldUp, isInDoorway && !gathered.isRoomFull, signals.isCrowdedOut);
  signals.isDisturbed = gathered.sharesGoal;
  // Those who come toward it at a door or a goal most likely share that point, and keeping right would set them all
  // circling it.
  signals.keepRight = select(signals.keepRight, 0, bodyIs(subject.body, BODY_IS_AT_CORNER) || isNearGoal());

  // Those behind a jam hang back and move over too, or they would leave the front no room.
  let keepRight = select(0, 0.5 + 0.5 * f32(signals.keepRight) / f32(MAX_KEEP_RIGHT), signals.keepRight > 0);
  // Agents differ a little, which breaks the symmetry of a perfect ring or lattice.
  let temperament = 1 + 0.15 * subject.ownDirection.x;
  let sidestep = clamp(temperament * f32(gathered.sidestep) / (SUM_UNITS * speed), -MAX_SIDESTEP, MAX_SIDESTEP);
  let aside = select(sidestep, 0, gathered.isSkirting) + KEEP_RIGHT_SPEED * keepRight;
  let shares = vec2f(saturate(gathered.speedShare) * (1 - keepRight / 2), aside);
  let wanted = clampLength(withinLimits(shares * speed, 0), speed) + clampLength(fromSum(gathered.makeWay), subject.pace);

  // Contacts all push at once, and would overshoot if each had its full effect.
  var separation = fromSum(gathered.separation) / (1 + 0.3 * f32(max(gathered.contactCount - 1, 0)));
  // A runner brakes harder than its acceleration allows, or the ranks behind it would crush it.
  separation += (withinLimits(subject.velocity, subject.pace / 4) - subject.velocity) * (STEP_SECONDS / 4);

  if (distance(wanted, vec2f(speed, 0)) <= 1e-3 * speed) {
    return Choice(unpack2x16float(subject.body.intent), toWorld(separation), signals);
  }
  let velocity = clampLength(mix(subject.velocity, wanted, STEP_SECONDS / REACTION_TIME), max(speed, length(wanted)));
  return Choice(toWorld(velocity), toWorld(separation), signals);
}
