// In: the awake ragdolls, and the length of the update. Out: their states, at or just after the crowd's time.
//
// A step is cut into slices, more of them the faster the ragdoll moves. Contacts are found once for each slice, which
// is then simulated in a few substeps.

const STEP_SECONDS = 1.0 / 60;
const MAX_STEPS = 8u;
const SUBSTEPS = 2u;
const MAX_SLICES = 16u;
// How far a body may move in a slice, against the ground or against the ragdoll's first body.
const MAX_SLICE_TRAVEL = 0.04;
// A contact is listed if its gap is within this, plus the distance that the ragdoll may cover.
const BASE_MARGIN = 0.01;
// No part of a ragdoll is farther than this from its first body.
const RAGDOLL_REACH = 1.2;
// In sizes a second squared. It is reached by a person of 1 cm.
const MAX_GRAVITY = 1000.0;
// An overlap that a ragdoll begins with is undone evenly over this time, and a later one by this share in each step.
const EASING_SECONDS = 0.3;
const EASING_SHARE = 0.2;

var<private> gravity: vec3f;
// The square root of gravity's strength, in 1 / seconds. A fall looks alike at any size if its speeds scale with this.
var<private> pace: f32;
var<private> sliceCount: u32;
// Whether a contact of this step is one that the ragdoll is being eased out of.
var<private> hasInheritedOverlap: bool;

fn isEasingIn() -> bool {
  return status.age < EASING_SECONDS - STEP_SECONDS / 2;
}

// The share of an inherited overlap that may remain after this step.
fn keptOverlap() -> f32 {
  return 1 - select(EASING_SHARE, min(STEP_SECONDS / max(EASING_SECONDS - status.age, 1e-3), 1), isEasingIn());
}

// The highest speed of any point of a dynamic body's axis, against `reference`.
fn topSpeed(reference: vec3f) -> f32 {
  var top = 0.0;
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    let speed = distance(bodies[body].velocity, reference) + length(cross(bodies[body].spin, bodies[body].halfAxis));
    top = max(top, select(0, speed, isDynamic(body)));
  }
  return top;
}

fn findContacts(margin: f32) {
  contactCount = 0;
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    // A driven limb of a standing character must be able to reach the animation, wherever that is.
    if (isDynamic(body) & (animationShare() < 1)) {
      findGroundContacts(body, margin);
      findColliderContacts(body, margin);
    }
    endContacts(body);
  }
}

// `time` is the step's start, from the crowd's time.
fn stepRagdoll(time: f32) {
  loadBodies(time);
  let before = sumBodies();
  hasTouched = false;
  hasInheritedOverlap = false;
  chooseLimits(time + STEP_SECONDS);

  let travel = (topSpeed(vec3f()) + length(gravity) * STEP_SECONDS) * STEP_SECONDS;
  findNearColliders(bodies[0].center, RAGDOLL_REACH + travel);
  sliceCount = u32(clamp(ceil(travel / MAX_SLICE_TRAVEL), 1, f32(MAX_SLICES)));
  let seconds = STEP_SECONDS / f32(sliceCount * SUBSTEPS);
  let margin = BASE_MARGIN + 2 * min(travel / f32(sliceCount), 4 * MAX_SLICE_TRAVEL);
  for (var index = 0u; index < sliceCount * SUBSTEPS; index++) {
    if (index % SUBSTEPS == 0) {
      findContacts(margin);
      findPairs(seconds * f32(SUBSTEPS));
    }
    separatePairs(seconds);
    substep(time + f32(index) * seconds, seconds);
  }

  enforceLimits();
  if (isDynamic(0)) {
    enforceContacts();
    if (!hasTouched) {
      conserveInFlight(before);
    } else if (isLimp() & !hasInheritedOverlap) {
      limitEnergy(before);
    }
  }
  updateSleep();
  storeBodies();
  status.age += STEP_SECONDS;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn stepRagdolls(@builtin(global_invocation_id) id: vec3u) {
  if (!beginRagdoll(id.x)) {
    return;
  }
  beginUnits();
  beginGround();
  loadStatus();
  gravity = limitLength(settings.gravity, MAX_GRAVITY * unit) / unit;
  pace = select(sqrt(length(gravity)), 1, length(gravity) < 1e-6);

  // Time beyond MAX_STEPS is dropped.
  var lead = max(loadHeader(HEADER_REMAINDER).w - frame.dt, -f32(MAX_STEPS) * STEP_SECONDS);
  for (; (lead < -1e-5) & !status.isAsleep; lead += STEP_SECONDS) {
    stepRagdoll(lead);
  }
  storeHeader(HEADER_REMAINDER, vec4f(originRemainder, select(lead, 0, status.isAsleep)));
  storeStatus();
}
