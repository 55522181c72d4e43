// In: the awake ragdolls, and the length of the update. Out: their states, at or just after the crowd's time.
//
// A step has more substeps the faster the ragdoll moves. Contacts are found anew after every few.

const MAX_STEPS = 8u;
const MIN_SUBSTEPS = 2u;
const MAX_SUBSTEPS = 32u;
const SUBSTEPS_PER_SEARCH = 3u;
// How far any part of a body may move in a substep.
const SUBSTEP_TRAVEL = 0.03;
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
// A contact or a limit acts on whatever does not move away from it, so it would hold down a lying ragdoll of which only
// one body has been struck. A blow is therefore first spread through the joints, in an instant in which neither acts.
var<private> isSpreadingBlow: bool;
const INSTANT = 1e-6;

fn isEasingIn() -> bool {
  return status.age < EASING_SECONDS - STEP_SECONDS / 2;
}

// The share of an inherited overlap that may remain after this step.
fn keptOverlap() -> f32 {
  return 1 - select(EASING_SHARE, min(STEP_SECONDS / max(EASING_SECONDS - status.age, 1e-3), 1), isEasingIn());
}

fn findContacts() {
  for (var body = 0u; body < bodyCount; body++) {
    bodies[body].contactCount = 0;
    if (isDynamic(body)) {
      findGroundContacts(body);
    }
  }
  for (var near = 0u; near < nearColliderCount; near++) {
    let collider = colliders[nearColliders[near]];
    for (var body = 0u; body < bodyCount; body++) {
      if (isDynamic(body)) {
        findColliderContacts(body, collider);
      }
    }
  }
}

// `travel` is how far the fastest body may move in the step.
fn simulate(time: f32, travel: f32) {
  let count = u32(clamp(ceil(travel / SUBSTEP_TRAVEL), f32(MIN_SUBSTEPS), f32(MAX_SUBSTEPS)));
  let seconds = STEP_SECONDS / f32(count);
  contactMargin = BASE_MARGIN + 1.5 * min(travel * f32(min(count, SUBSTEPS_PER_SEARCH)) / f32(count), 0.3);
  inheritedDepth = select(INHERITED_DEPTH, 1.5 * CONTACT_TOLERANCE, isEasingIn());
  allowedDepth = 0;
  isSpreadingBlow = (status.stillSeconds == JUST_STRUCK) & isFullyDynamic();
  var done = 0u;
  loop {
    findContacts();
    if (done == count) {
      break;
    }
    findPairs(contactMargin / 2);
    let next = min(count - done, SUBSTEPS_PER_SEARCH);
    takeSubsteps(select(next, 1, isSpreadingBlow), time + f32(done) * seconds, select(seconds, INSTANT, isSpreadingBlow));
    done += select(next, 0, isSpreadingBlow);
    isSpreadingBlow = false;
    inheritedDepth = 1e9;
    if (done == count) {
      enforceLimits();
      // After an impact, the contacts are searched once more, for enforceContacts.
      if (!hasTouched | (travel < SUBSTEP_TRAVEL)) {
        break;
      }
      contactMargin = BASE_MARGIN;
    }
  }
}

// `time` is the step's start, from the crowd's time.
fn stepRagdoll(time: f32) {
  loadBodies(time);
  let before = sumBodies();
  let travel = (before.topSpeed + length(gravity) * STEP_SECONDS) * STEP_SECONDS;
  hasTouched = false;
  chooseSettling(before);
  chooseLimits(time + STEP_SECONDS);
  findNearColliders(bodies[0].center, RAGDOLL_REACH + travel);
  simulate(time, travel);
  if (isFullyDynamic()) {
    enforceContacts(length(before.velocity));
  }
  let after = sumBodies();
  let isFinite = areFiniteBits(bitcast<vec4u>(vec4f(after.center + after.angularMomentum, after.topSpeed)));
  if (!isFinite | hasChattered(before, after)) {
    discardStep();
    updateSleep(0, 0);
    return;
  }
  if (isFullyDynamic()) {
    if (!hasTouched) {
      conserveInFlight(before, after);
    } else if (isLimp() & (allowedDepth == 0)) {
      limitEnergy(before, after);
    }
  }
  updateSleep(storeBodies(), distance(before.center, after.center));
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
    stepPasses(lead);
    status.age += STEP_SECONDS;
  }
  storeHeader(HEADER_REMAINDER, vec4f(originRemainder, select(lead, 0, status.isAsleep)));
  storeStatus();
}
