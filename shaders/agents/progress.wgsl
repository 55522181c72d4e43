// Ends the order of an agent that can come no closer, and takes one that has made way back to its goal.

// `AgentState.progress`, unpacked.
struct Progress {
  signals: Signals,
  // Since it last came closer to its goal. For one that stands: since it was last disturbed.
  steps: u32,
  // It has stood on its very goal.
  ownsGoal: bool,
  // It is on its way back there.
  isReturning: bool,
  hasGivenUp: bool,
}

const MAX_PROGRESS_STEPS = 255u;
// Steps without progress: its own before it stops at the edge of a crowd, its own before it stops trying to return, and
// those of the whole queue ahead of it before it is blocked.
const CROWDED_OUT_STEPS = 42u;
const RETURN_STEPS = 90u;
const BLOCKED_STEPS = 480u;
// An agent returns once it has been left alone for this many steps, if it is this many radii from its goal.
const CALM_STEPS = 30u;
const RETURN_DISTANCE = 0.4;
// In radii. An agent that has been pushed back by more, or been given a longer route, measures its progress from there.
const MAX_SETBACK = 8.0;
// Metres. It is farther than any agent sees, and fits a half float.
const FAR = 1000.0;

fn unpackProgress(bits: u32) -> Progress {
  let flags = (vec3u(bits) & vec3u(1u << 24, 1u << 25, 1u << 26)) != vec3u();
  return Progress(unpackSignals(bits), (bits >> 16) & MAX_PROGRESS_STEPS, flags.x, flags.y, flags.z);
}

fn packProgress(progress: Progress) -> u32 {
  let flags = u32(progress.ownsGoal) | (u32(progress.isReturning) << 1) | (u32(progress.hasGivenUp) << 2);
  return packSignals(progress.signals) | (min(progress.steps, MAX_PROGRESS_STEPS) << 16) | (flags << 24);
}

// The xz offset to where the order ends. A route counts as straightened out beyond its next waypoint.
fn goalOffsetOf(agent: Agent, own: Body, state: AgentState, progress: Progress, preferred: vec2f) -> vec2f {
  if (progress.ownsGoal) {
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
  let distance = select(clamp(state.remaining, 0, FAR), FAR, orderOf(agent) == ORDER_VELOCITY);
  return toward * (distance / max(length(toward), 1e-6));
}

// Counts the steps for which `remaining` has not fallen.
fn trackDistance(agent: Agent, remaining: f32, state: ptr<function, AgentState>, progress: ptr<function, Progress>) {
  let gain = (*state).closest - remaining;
  (*progress).steps++;
  if (gain > min(radiusOf(agent) / 2, speedOf(agent) / 10) || gain < -MAX_SETBACK * radiusOf(agent)) {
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
    if ((*progress).steps < CALM_STEPS || distance < max(RETURN_DISTANCE * radiusOf(agent), 2 * ARRIVAL_MARGIN)) {
      return vec2f();
    }
    (*progress).steps = 0;
    (*state).closest = distance;
  }
  trackDistance(agent, distance, state, progress);
  (*progress).ownsGoal = (*progress).steps < RETURN_STEPS;
  (*progress).isReturning = (*progress).ownsGoal && distance > ARRIVAL_MARGIN;
  // Otherwise two that return could keep displacing each other.
  (*progress).signals.isPressing = false;
  return select(vec2f(), approach(agent, offset, distance), (*progress).isReturning);
}

// The preferred velocity of an agent that is under way, which is 0 if it can come no closer.
fn pressOn(agent: Agent, own: Body, preferred: vec2f, state: ptr<function, AgentState>, progress: ptr<function, Progress>) -> vec2f {
  let hasEnd = orderOf(agent) == ORDER_MOVE || orderOf(agent) == ORDER_FLEE;
  if (hasEnd) {
    trackDistance(agent, (*state).remaining, state, progress);
  } else {
    let isAdvancing = dot(unpack2x16float(own.velocity), preferred) > 0.12 * dot(preferred, preferred);
    (*progress).steps = select((*progress).steps + 1, 0, isAdvancing);
  }
  let wait = select(min((*progress).signals.wait + 1, MAX_WAIT), 0, (*progress).steps == 0);
  (*progress).signals.wait = wait;

  let isAtEnd = (*progress).signals.isCrowdedOut || (hasEnd && (*state).remaining < radiusOf(agent));
  if (isAtEnd && (*progress).steps > CROWDED_OUT_STEPS && knowsWay(agent, (*state).leg)) {
    // A pursuer has not caught up. It only rests until there is room.
    (*state).status = select((*state).status, endStatusOf(agent), hasEnd);
    return vec2f();
  }
  if (hasEnd && wait > BLOCKED_STEPS && !isRoutePending(agent)) {
    (*state).status = STATUS_BLOCKED;
    (*progress).hasGivenUp = true;
    return vec2f();
  }
  return preferred;
}

// Writes the agent's intent into its body. `ordered` is the velocity that its order asks for, and `oldStatus` its status
// before this step.
fn publishIntent(agent: Agent, index: u32, own: Body, ordered: vec2f, oldStatus: u32, state: ptr<function, AgentState>) {
  var progress = unpackProgress((*state).progress);
  if (oldStatus == STATUS_MOVING && (*state).status == STATUS_ARRIVED) {
    progress.ownsGoal = orderOf(agent) == ORDER_MOVE && distanceOf(agent) == 0;
  }
  var preferred = vec2f();
  if (progress.ownsGoal && !isHeld(agent)) {
    preferred = keepGoal(agent, own, state, &progress);
  } else if (any(ordered != vec2f())) {
    preferred = pressOn(agent, own, ordered, state, &progress);
  } else {
    progress.steps = 0;
    progress.signals.wait = 0;
  }
  (*state).progress = packProgress(progress);

  let isStanding = length(preferred) < 1e-3;
  let isWaiting = (*state).status == STATUS_MOVING && all(ordered == vec2f());
  let hasSettled = orderOf(agent) > ORDER_STOP && !isWaiting && !progress.hasGivenUp;
  let goalOffset = select(goalOffsetOf(agent, own, *state, progress, preferred), vec2f(), isWaiting);
  let flags = select(0, BODY_IS_STANDING | select(0, BODY_HAS_SETTLED, hasSettled), isStanding);
  bodies[index].flags = (own.flags & (BODY_IS_STANDING - 1)) | flags | (packSignals(progress.signals) << BODY_SIGNALS_SHIFT);
  bodies[index].intent = pack2x16float(select(preferred, goalOffset, isStanding));
  bodies[index].goalOffset = pack2x16float(goalOffset);
}
