// What the locked legs know of each other: how high the clip's soles stand, and which foot is to take a step of its
// own. Each pose gathers this over the legs, and the next pose reads it. Heights are in hip heights.

// Clips whose soles never come down to the floor, as after retargeting, may hover by this much.
const MAX_HOVER = 0.06;
// The hover is the lowest height that a sole has had. It creeps up by this much a second, to suit a new clip.
const HOVER_RECOVERY = 0.02;
// The clip counts as standing after it has lifted no foot for this many seconds.
const STANDING_SECONDS = 0.3;
// The strains at which a standing character takes a step: while it is moved, and once it is at rest.
// While the clip takes steps, a foot waits for the clip up to a strain of 1.
const MOVING_STRAIN = 0.5;
const RESTING_STRAIN = 0.27;
const NO_LEG = -1.0;

struct Stance {
  // Seconds since the clip last had a foot off the ground.
  standingTime: f32,
  // The height at which the clip's soles are planted.
  hover: f32,
  // The leg that is to take a step.
  steppingLeg: f32,
}

var<private> stance: Stance;
var<private> nextStance: Stance;
var<private> liftedCount: u32;
// The priority of nextStance.steppingLeg.
var<private> stepPriority: f32;

fn beginStance() {
  let last = select(vec3f(STANDING_SECONDS, MAX_HOVER, NO_LEG), recall(STANCE_AT).xyz, hasHistory);
  stance = Stance(last.x, last.y, last.z);
  nextStance = Stance(min(last.x + elapsed, STANDING_SECONDS), last.y + HOVER_RECOVERY * elapsed, NO_LEG);
}

// `strain` is the share of the lock's limits that the foot uses. `offset` is level.
fn addToStance(index: u32, animated: AnimatedLeg, mode: f32, strain: f32, offset: vec2f) {
  nextStance.hover = min(nextStance.hover, animated.lift / settings.hipHeight);
  nextStance.standingTime = select(nextStance.standingTime, 0, mode == FREE);
  liftedCount += u32(mode != HELD);

  let isAtRest = (length(bodyVelocity.xz) < 0.02) & (abs(bodyYawRate) < 0.05);
  let maxStrain = select(0.99, select(MOVING_STRAIN, RESTING_STRAIN, isAtRest), stance.standingTime >= STANDING_SECONDS);
  // Of two feet that are left behind alike, the leading foot goes first, so that the legs do not cross.
  let outward = toLevel(normalizeOr(flatten(animated.ankle, UP), vec3f()) * settings.hipHeight);
  let priority = strain - 0.2 * dot(offset, outward);
  let isNext = (mode == HELD) & (strain > maxStrain) & (priority > stepPriority);
  stepPriority = select(stepPriority, priority, isNext);
  nextStance.steppingLeg = select(nextStance.steppingLeg, f32(index), isNext);
}

fn endStance() {
  // Half of the feet stay down.
  let steppingLeg = select(NO_LEG, nextStance.steppingLeg, liftedCount < max(LEG_COUNT / 2, 1));
  remember(STANCE_AT, vec4f(nextStance.standingTime, clamp(nextStance.hover, 0, MAX_HOVER), steppingLeg, 0));
}
