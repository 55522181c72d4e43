// Ends the order of an agent that can come no closer, and takes one that has made way back to its goal.

// `AgentState.progress`, unpacked.
struct Progress {
  signals: Signals,
  // Since it last came closer to its goal. For one that stands: since it was last disturbed.
  steps: u32,
  // How often it may yet fail to get back to its goal. It is 0 unless it has arrived on or next to that point.
  returnsLeft: u32,
  // It is on its way back there.
  isReturning: bool,
  hasGivenUp: bool,
  // It has met the crowd round its goal, and walks along the edge of that, to the left or else to the right.
  isCircling: bool,
  circlesLeft: bool,
  // In the last step.
  wasStanding: bool,
}

const MAX_PROGRESS_STEPS = 255u;
const MAX_RETURNS = 3u;
// Steps without progress: its own for which it circles a crowd, and its own after which it stops at the edge of that.
const CIRCLING_STEPS = 120u;
const CROWDED_OUT_STEPS = 150u;
// Its own before it stops there if it does not circle, or asks for room on its way back to its goal.
const HELD_UP_STEPS = 42u;
// Those of the whole queue ahead of it: before it stops next to a goal, before it stops in a doorway, and before it is
// blocked.
const STUCK_STEPS = 90u;
const NO_ROOM_STEPS = 300u;
const BLOCKED_STEPS = 480u;
// An agent that circles needs this many times the usual gain. The edge is rough, and a smaller dip is not worth the walk.
const CIRCLING_GAIN = 1.5;
// Slower than this share of its preferred speed, an agent that circles is hemmed in, and each step counts as this many.
const HEMMED_IN = 0.05;
const HEMMED_IN_STEPS = 3u;
// An agent returns once it has been left alone for this many steps, or this many if somebody is on its goal. It does so
// if it is this many radii away.
const CALM_STEPS = 30u;
const OCCUPIED_STEPS = 90u;
const RETURN_DISTANCE = 0.4;
// In radii.
const NEXT_TO_GOAL = 4.0;
const AT_CORNER = 6.0;
// In radii. An agent that has been pushed back by more, or been given a longer route, measures its progress from there.
const MAX_SETBACK = 8.0;
// Metres. It is farther than any agent sees, and fits a half float.
const FAR = 1000.0;

fn unpackProgress(bits: u32) -> Progress {
  let flags = bits >> 24;
  return Progress(
    unpackSignals(bits), (bits >> 16) & MAX_PROGRESS_STEPS, flags & MAX_RETURNS,
    (flags & 4) != 0, (flags & 8) != 0, (flags & 16) != 0, (flags & 32) != 0, (flags & 64) != 0,
  );
}

fn packProgress(progress: Progress) -> u32 {
  let flags = progress.returnsLeft | (u32(progress.isReturning) << 2) | (u32(progress.hasGivenUp) << 3) |
    (u32(progress.isCircling) << 4) | (u32(progress.circlesLeft) << 5) | (u32(progress.wasStanding) << 6);
  return packSignals(progress.signals) | (min(progress.steps, MAX_PROGRESS_STEPS) << 16) | (flags << 24);
}

// The xz offset to where the order ends. A route counts as straightened out beyond its next waypoint.
fn goalOffsetOf(agent: Agent, own: Body, state: AgentState, progress: Progress, preferred: vec2f) -> vec2f {
  if (progress.returnsLeft > 0) {
    return clampLength(offsetBetween(own.position, agent.goal), FAR);
  }
  if (orderOf(agent) <= ORDER_STOP || progress.hasGivenUp) {
    return vec2f();
  }
  let usesWaypoint = orderOf(agent) != ORDER_FLEE && orderOf(agent) != ORDER_VELOCITY;
  var toward = select(preferred, offsetBetween(own.position, state.waypoint), usesWaypoint);
  if (orderOf(agent) == ORDER_FLEE && all(preferred == vec2f())) {
    toward = offsetBetween(agent.goal, own.position);
  }
  // One that has arrived may have been moved since it last measured the way.
  let isInSight = orderOf(agent) == ORDER_MOVE && !hasWaypoint(state.leg);
  let remaining = select(state.remaining, length(toward) - withinOf(agent), isInSight);
  let distance = select(clamp(remaining, 0, FAR), FAR, orderOf(agent) == ORDER_VELOCITY);
  return toward * (distance / max(length(toward), 1e-6));
}

// Counts the steps for which `remaining` has not fallen.
fn trackDistance(agent: Agent, remaining: f32, state: ptr<function, AgentState>, progress: ptr<function, Progress>) {
  let gain = (*state).closest - remaining;
  (*progress).steps++;
  let radius = max(radiusOf(agent), ARRIVAL_MARGIN);
  let minGain = min(radius / 2, speedOf(agent) / 10) * select(1, CIRCLING_GAIN, (*progress).isCircling);
  if (gain > minGain || gain < -MAX_SETBACK * radius) {
    (*state).closest = remaining;
    (*progress).steps = 0;
  }
}

// The preferred velocity of an agent that has stood on its goal.
fn keepGoal(agent: Agent, own: Body, state: ptr<function, AgentState>, progress: ptr<function, Progress>) -> vec2f {
  let offset = offsetBetween(own.position, agent.goal);
  let distance = length(offset);
  if (!(*progress).isReturning) {
    (*progress).steps = select((*progress).steps + 1, 0, (*progress).signals.isDisturbed);
    // One who is on its goal has most likely been displaced too, and gets the time to leave first.
    let calmSteps = select(CALM_STEPS, OCCUPIED_STEPS, (*progress).signals.isPressing);
    if ((*progress).steps < calmSteps || distance < max(RETURN_DISTANCE * radiusOf(agent), 2 * ARRIVAL_MARGIN)) {
      return vec2f();
    }
    (*progress).steps = 0;
    (*state).closest = distance;
  }
  trackDistance(agent, distance, state, progress);
  let hasFailed = (*progress).steps >= STUCK_STEPS;
  (*progress).returnsLeft -= u32(hasFailed);
  (*progress).isReturning = !hasFailed && distance > ARRIVAL_MARGIN;
  (*progress).steps = select(0, (*progress).steps, (*progress).isReturning);
  // Those in its way are most likely about to return too, so it asks for room only if that does not happen.
  (*progress).signals.isPressing &= (*progress).steps > HELD_UP_STEPS && !(*progress).signals.isCrowdedOut;
  return select(vec2f(), approach(agent, offset, distance), (*progress).isReturning);
}

// The preferred velocity of an agent that touches the crowd round its goal. It follows the edge for as long as that
// brings it closer, so the crowd grows round and not toward those who come.
fn circle(own: Body, preferred: vec2f, state: ptr<function, AgentState>, progress: ptr<function, Progress>) -> vec2f {
  let left = vec2f(preferred.y, -preferred.x);
  if (!(*progress).isCircling) {
    (*progress).isCircling = true;
    (*progress).circlesLeft = dot(unpack2x16float(own.velocity), left) > 0;
    (*progress).steps = 0;
    (*state).closest = (*state).remaining;
  }
  let isHemmedIn = length(unpack2x16float(own.velocity)) < HEMMED_IN * length(preferred);
  (*progress).steps += select(0, HEMMED_IN_STEPS - 1, isHemmedIn);
  // It is in no deadlock, and those behind it will get their turn.
  (*progress).signals.wait = 0;
  let along = select(-left, left, (*progress).circlesLeft);
  return select(preferred, along, (*progress).steps < CIRCLING_STEPS);
}

// The preferred velocity of an agent that is under way, which is 0 if it can come no closer.
fn pressOn(
  agent: Agent, own: Body, preferred: vec2f, state: ptr<function, AgentState>, progress: ptr<function, Progress>,
) -> vec2f {
  let hasEnd = orderOf(agent) == ORDER_MOVE || orderOf(agent) == ORDER_FLEE;
  let isAdvancing = dot(unpack2x16float(own.velocity), preferred) > 0.12 * dot(preferred, preferred);
  if (hasEnd || (*progress).isCircling) {
    trackDistance(agent, (*state).remaining, state, progress);
  } else {
    (*progress).steps = select((*progress).steps + 1, 0, isAdvancing);
  }
  // A pursuer that walks on and comes no closer has a target that has set off.
  if (!hasEnd && isAdvancing && (*progress).steps >= MAX_PROGRESS_STEPS) {
    (*progress).isCircling = false;
  }
  let wait = select(min((*progress).signals.wait + 1, MAX_WAIT), 0, (*progress).steps == 0);
  (*progress).signals.wait = wait;

  // Several who want one point can stop each other short of it.
  let isStuckAtEnd = hasEnd && (*state).remaining < NEXT_TO_GOAL * radiusOf(agent) && wait > STUCK_STEPS;
  var velocity = preferred;
  var isCrowdedOut = (*progress).signals.isCrowdedOut;
  // Only for a fixed goal does a crowd make room. Pursuers would walk back into it for ever.
  (*progress).signals.isPressing &= orderOf(agent) == ORDER_MOVE || !isCrowdedOut;
  let isInDoorway = isCrowdedOut && (*progress).signals.isPressing;
  // Followers stay behind their leader, and a group's latecomers have nothing to gain.
  let sharesGoal = (*progress).signals.isDisturbed || (*progress).isCircling;
  let surroundsGoal = sharesGoal && (orderOf(agent) == ORDER_MOVE || orderOf(agent) >= ORDER_CHASE);
  if (isInDoorway) {
    isCrowdedOut &= wait > NO_ROOM_STEPS;
  } else if (isCrowdedOut && surroundsGoal && !hasWaypoint((*state).leg)) {
    velocity = circle(own, preferred, state, progress);
    isCrowdedOut = (*progress).steps > CROWDED_OUT_STEPS;
  } else {
    isCrowdedOut &= (*progress).steps > HELD_UP_STEPS;
    // It loses touch with the crowd now and then as it circles, and must not ask for room each time.
    (*progress).signals.isPressing &= !(*progress).isCircling || (*progress).steps > CROWDED_OUT_STEPS;
  }
  if ((isStuckAtEnd || isCrowdedOut) && knowsWay(agent, (*state).leg)) {
    // A pursuer has not caught up. It only rests until there is room.
    (*state).status = select((*state).status, endStatusOf(agent), hasEnd);
    return vec2f();
  }
  if (hasEnd && wait > BLOCKED_STEPS && !isRoutePending(agent)) {
    (*state).status = STATUS_BLOCKED;
    (*progress).hasGivenUp = true;
    return vec2f();
  }
  return velocity;
}

// Writes the agent's intent into its body. `ordered` is the velocity that its order asks for, and `oldStatus` its status
// before this step.
fn publishIntent(agent: Agent, index: u32, own: Body, ordered: vec2f, oldStatus: u32, state: ptr<function, AgentState>) {
  var progress = unpackProgress((*state).progress);
  var preferred = vec2f();
  if (progress.returnsLeft > 0 && !isHeld(agent)) {
    preferred = keepGoal(agent, own, state, &progress);
  } else if (any(ordered != vec2f())) {
    preferred = pressOn(agent, own, ordered, state, &progress);
  } else {
    progress.steps = 0;
    progress.signals.wait = 0;
    progress.isCircling = false;
  }
  if (oldStatus == STATUS_MOVING && (*state).status == STATUS_ARRIVED) {
    let hasPoint = orderOf(agent) == ORDER_MOVE && withinOf(agent) == 0;
    progress.returnsLeft = select(0, MAX_RETURNS, hasPoint && (*state).remaining < NEXT_TO_GOAL * radiusOf(agent));
  }
  let isStanding = length(preferred) < 1e-3;
  // This signal means one thing for those who walk, and another for those who stand.
  progress.signals.keepRight = select(0, progress.signals.keepRight, isStanding == progress.wasStanding);
  progress.wasStanding = isStanding;
  (*state).progress = packProgress(progress);

  let isWaiting = (*state).status == STATUS_MOVING && all(ordered == vec2f());
  let hasSettled = orderOf(agent) > ORDER_STOP && !isWaiting && !progress.hasGivenUp;
  let goalOffset = select(goalOffsetOf(agent, own, *state, progress, preferred), vec2f(), isWaiting);
  let toWaypoint = offsetBetween(own.position, (*state).waypoint);
  let isAtCorner = hasWaypoint((*state).leg) && length(toWaypoint) < AT_CORNER * radiusOf(agent);
  let isShutOut = hasSettled && hasWaypoint((*state).leg);
  let standingFlags = BODY_IS_STANDING | select(0, BODY_HAS_SETTLED, hasSettled) | select(0, BODY_IS_AT_CORNER, isShutOut);
  let flags = select(select(0, BODY_IS_AT_CORNER, isAtCorner), standingFlags, isStanding);
  bodies[index].flags = own.flags | flags | (packSignals(progress.signals) << BODY_SIGNALS_SHIFT);
  bodies[index].intent = pack2x16float(select(preferred, goalOffset, isStanding));
  bodies[index].goalOffset = pack2x16float(goalOffset);
}
