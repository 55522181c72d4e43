// What the locked legs know of each other: how high the clip's soles stand, and which foot is to take a step of its
// own. Each pose gathers this over the legs, and the next pose reads it. Heights are in hip heights.
//
// A foot's strain is the share of the lock's limits that it uses.

// Clips whose soles never come down to the floor, as after retargeting, may hover by this much.
const MAX_HOVER = 0.06;
// The hover is the lowest height that a sole has had. It creeps up by this much a second, to suit a new clip.
const HOVER_RECOVERY = 0.02;
// The clip counts as standing after it has moved no foot for this many seconds.
const STANDING_SECONDS = 0.3;
// The strains at which a foot takes a step: while the clip takes steps too, while a standing character is moved or
// turned, and once it is at rest.
const WALKING_STRAIN = 0.99;
const MOVED_STRAIN = 0.5;
const RESTING_STRAIN = 0.27;
const NO_LEG = -1.0;

struct Stance {
  // Seconds since the clip last moved a foot.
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

// `isDragged` is true for a foot that the leg could not leave where it was.
fn addToStance(index: u32, animated: AnimatedLeg, contact: Contact, lock: LockState, isDragged: bool) {
  nextStance.hover = min(nextStance.hover, animated.lift / settings.hipHeight);
  nextStance.standingTime = select(nextStance.standingTime, 0, (lock.mode == FREE) | contact.isAnimated);
  liftedCount += u32(lock.mode != HELD);

  // While the clip takes steps, a twisted foot pivots on its ball and waits for the next of them.
  let isStanding = stance.standingTime >= STANDING_SECONDS;
  let twistStrain = select(0, abs(lock.correction.z) / MAX_TWIST, isStanding);
  let strain = max(max(length(lock.correction.xy) / MAX_OFFSET, twistStrain), f32(isDragged));
  let isAtRest = (length(bodyVelocity.xz) < 0.02) & (abs(bodyYawRate) < 0.05);
  let maxStrain = select(WALKING_STRAIN, select(MOVED_STRAIN, RESTING_STRAIN, isAtRest), isStanding);

  // Of two feet that are left behind alike, the leading foot goes first, so that the legs do not cross.
  let outward = toLevel(normalizeOr(flatten(animated.ankle, UP), vec3f()) * settings.hipHeight);
  let priority = strain - 0.2 * dot(lock.correction.xy, outward);
  if ((lock.mode == HELD) & (strain > maxStrain) & (priority > stepPriority)) {
    stepPriority = priority;
    nextStance.steppingLeg = f32(index);
  }
}

fn endStance() {
  // Half of the feet stay down.
  let steppingLeg = select(NO_LEG, nextStance.steppingLeg, liftedCount < max(LEG_COUNT / 2, 1));
  remember(STANCE_AT, vec4f(nextStance.standingTime, clamp(nextStance.hover, 0, MAX_HOVER), steppingLeg, 0));
}
