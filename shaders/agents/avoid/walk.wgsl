// An agent that has somewhere to go. docs/agents-design.md describes the model.

// Metres between centres, for `sizeOf` 1. The speed grows linearly from 0 at the first to the preferred speed at the
// second. They are fitted to Weidmann's curve.
const STOP_SPACING = 0.4;
const FREE_SPACING = 1.12;
// The cosine of the angle within which a neighbour is fully ahead, and that within which it goes the same way.
const AHEAD = 0.7;
// Below this cosine between their headings, a neighbour is oncoming.
const ONCOMING = -0.3;
// Metres between centres, for `sizeOf` 1, within which an agent drifts away from one beside it.
const PERSONAL_SPACE = 0.9;
// As shares of the pace: the speed of that drift at contact, and the speed at which it brushes past one that it touches.
const DRIFT_SPEED = 0.37;
const BRUSH_SPEED = 0.37;
// As a share of the contact distance. An agent stops pressing at this overlap, so pressure does not build up in a jam.
const MAX_PRESS = 0.025;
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
// Slower than this share of its preferred speed, an agent is held up.
const HELD_UP = 0.7;
// Steps of deadlock after which oncoming teammates squeeze past each other, and their contact distance then, as a share.
const SQUEEZE_WAIT = 120u;
const SQUEEZED = 0.5;
// Seconds in which the velocity follows what the neighbours ask for.
const REACTION_TIME = 0.12;

fn isHeldUp() -> bool {
  return subject.velocity.x < HELD_UP * subject.preferredSpeed;
}

// An overlap deeper than any that pressing makes means that a squeeze has begun, and it goes on until they have passed.
fn squeezesPast(neighbor: Neighbor) -> bool {
  let isDeadlocked = max(signalsOf(subject.body).wait, signalsOf(neighbor.body).wait) > SQUEEZE_WAIT;
  let hasBegun = neighbor.distance < (1 - DEEP_OVERLAP) * neighbor.contact;
  return (isDeadlocked || hasBegun) && isTeammate(neighbor) && !bodyIs(neighbor.body, BODY_IS_FIXED);
}

// Keeps the subject from walking into a neighbour, and parts the two if that is too late.
fn keepClear(neighbor: Neighbor, isBeforeGoal: bool) {
  let gap = neighbor.distance - neighbor.contact;
  let overlap = closingOf(neighbor) - min(gap, gap * CLOSING_SHARE);
  if (overlap > 0) {
    separate(neighbor, overlap * max(shareOf(neighbor), select(0, 0.8, neighbor.isStanding)));
    gathered.contactCount++;
  }
  // It trusts a neighbour to move on only by half, unless it is to catch up with that one.
  let retreat = max(dot(neighbor.velocity, neighbor.direction), 0) * select(1, 0.5, isBeforeGoal);
  let approach = max(gap / GAP_TIME + retreat, 0);
  let brush = BRUSH_SPEED * subject.pace * saturate(1 + gap / (MAX_PRESS * neighbor.contact));
  let cosines = vec4f(neighbor.direction, -neighbor.direction);
  let limits = (approach + brush * (1 - cosines)) / max(cosines, vec4f(0.01));
  gathered.speedLimits = select(gathered.speedLimits, min(gathered.speedLimits, limits), cosines > vec4f(0.01));
}

// Queues and the speed of a crowd come from this rule.
fn keepSpacing(neighbor: Neighbor, spacing: f32) {
  let offAxis = 4 * max(AHEAD - neighbor.direction.x, 0) + 2 * max(AHEAD - neighbor.heading.x, 0);
  gathered.speedShare = min(gathered.speedShare, (spacing - STOP_SPACING) / (FREE_SPACING - STOP_SPACING) + offAxis);
}

// Metres per second to the right that clear a neighbour by the time that the two are closest.
fn sidestepFor(neighbor: Neighbor, makesWay: bool) -> f32 {
  // Half of it is what the two prefer, so that agents who have stopped each other still go round.
  let speed = subject.preferredSpeed;
  let ownSpeed = select((max(subject.velocity.x, 0.3 * speed) + speed) / 2, max(subject.velocity.x, 0), makesWay);
  let closing = vec2f(ownSpeed - (neighbor.velocity.x + neighbor.preferred.x) / 2, subject.velocity.y / 2 - neighbor.velocity.y);
  let closingSpeed = max(length(closing), 1e-4);
  let along = closing / closingSpeed;
  let time = dot(neighbor.offset, along) / closingSpeed;
  let miss = dot(neighbor.offset, rightOf(along));
  let shortfall = max(CLEARANCE * neighbor.contact - abs(miss), 0);
  let side = select(1.0, -1.0, miss > RIGHT_BIAS * neighbor.contact * select(1, 0.2, neighbor.isStanding));
  let share = select(2 * shareOf(neighbor), 1.5, neighbor.isStanding) * saturate(2 * closingSpeed / speed);
  return select(0, side * along.x * share * shortfall / max(time, MIN_SIDESTEP_TIME), time > 0);
}

fn readSignals(neighbor: Neighbor, isObstacle: bool) {
  let signals = signalsOf(neighbor.body);
  let isInPath = abs(neighbor.offset.y) < neighbor.contact;
  let isOncoming = neighbor.heading.x < ONCOMING;
  if (isInPath && isHeldUp() && (isOncoming || (isObstacle && isClose(neighbor)))) {
    gathered.signals.keepRight = max(gathered.signals.keepRight, select(1, MAX_KEEP_RIGHT, isOncoming));
  } else if (neighbor.heading.x > 0) {
    gathered.signals.keepRight = max(gathered.signals.keepRight, max(signals.keepRight, 1) - 1);
  }
}

// `weight` fades to 0 at the edge of the subject's view.
fn walkAmong(seen: Neighbor, weight: f32) {
  var neighbor = seen;
  let spacing = neighbor.distance / sizeOf(neighbor.contact);
  if (neighbor.heading.x < ONCOMING && squeezesPast(neighbor)) {
    neighbor.contact *= SQUEEZED;
  }
  let isBeforeGoal = neighbor.offset.x < length(subject.goal) + neighbor.contact / 2;
  keepClear(neighbor, isBeforeGoal);

  let closeness = saturate((PERSONAL_SPACE - spacing) / (PERSONAL_SPACE - 0.5));
  let drift = DRIFT_SPEED * subject.pace * closeness * closeness * 2 * shareOf(neighbor) * select(1, 0.3, neighbor.isStanding);
  var sidestep = -neighbor.direction.y * drift * saturate(length(subject.goal) / neighbor.contact);
  if (neighbor.direction.x > 0 && isBeforeGoal) {
    var isObstacle = false;
    var makesWay = false;
    if (neighbor.isStanding) {
      let isAtGoal = takesGoal(neighbor);
      isObstacle = !isAtGoal && standsFirm(neighbor);
      makesWay = !isAtGoal && !isObstacle;
    } else if (neighbor.distance < 1.5 * neighbor.contact) {
      gathered.signals.wait = min(gathered.signals.wait, signalsOf(neighbor.body).wait);
    }
    if (neighbor.heading.x > 0) {
      keepSpacing(neighbor, spacing);
    }
    if (neighbor.direction.x > 0.5) {
      readSignals(neighbor, isObstacle);
    }
    if (neighbor.offset.x < length(subject.goal)) {
      sidestep += weight * sidestepFor(neighbor, makesWay);
    }
  }
  gathered.sidestep += toSum(vec2f(sidestep)).x;
}

fn withinLimits(velocity: vec2f, margin: f32) -> vec2f {
  return clamp(velocity, -gathered.speedLimits.zw - margin, gathered.speedLimits.xy + margin);
}

fn chooseWalking() -> Choice {
  let speed = subject.preferredSpeed;
  var signals = gathered.signals;
  signals.isPressing = isHeldUp() && !signals.isCrowdedOut;

  // Those behind a jam hang back and move over too, or they would leave the front no room.
  let keepRight = select(0, 0.5 + 0.5 * f32(signals.keepRight) / f32(MAX_KEEP_RIGHT), signals.keepRight > 0);
  // Agents differ a little, which breaks the symmetry of a perfect ring or lattice.
  let temperament = 1 + 0.15 * directionOfMember(subject.body.member).x;
  let sidestep = clamp(temperament * fromSum(vec2i(gathered.sidestep)).x / speed, -MAX_SIDESTEP, MAX_SIDESTEP);
  let shares = vec2f(saturate(gathered.speedShare) * (1 - keepRight / 2), sidestep + KEEP_RIGHT_SPEED * keepRight);
  let wanted = clampLength(withinLimits(shares * speed, 0), speed) + clampLength(fromSum(gathered.makeWay), 1.5 * subject.pace);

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
