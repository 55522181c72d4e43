// When a ragdoll falls asleep. Speeds are in units of `pace`, in which 1 is about 4 m/s for a person.

// It is still while no body moves faster than this, and sleeps after being still for a while.
const STILL_SPEED = 0.02;
const STILL_SECONDS = 0.3;
// A ragdoll that is on the ground and slower than this is settling. Its joints then stiffen, more with every moment.
const SETTLING_SPEED = 0.25;
const SETTLING_SECONDS = 0.6;
const MAX_SETTLING_FACTOR = 60.0;

// HEADER_STATUS.
struct Status {
  stillSeconds: f32,
  isAsleep: bool,
  age: f32,
  settlingSeconds: f32,
}

var<private> status: Status;

fn loadStatus() {
  let header = loadHeader(HEADER_STATUS);
  status = Status(header.x, (header.y != 0) & isLimp(), header.z, header.w);
}

fn storeStatus() {
  storeHeader(HEADER_STATUS, vec4f(status.stillSeconds, f32(status.isAsleep), status.age, status.settlingSeconds));
}

// Nothing but gravity and contacts acts on it.
fn isLimp() -> bool {
  return isFullyDynamic() & (control.strength == 0);
}

// What the friction in the joints is multiplied by.
fn settlingFactor() -> f32 {
  let progress = status.settlingSeconds / SETTLING_SECONDS;
  return min(1 + progress * progress * progress, MAX_SETTLING_FACTOR);
}

// It goes by how far the bodies have moved, which counts corrections too.
fn updateSleep(progress: Progress) {
  let isSupported = isLimp() & (hasTouched | all(gravity == vec3f()));
  let isSettling = isSupported & (length(progress.centerOfMass) < SETTLING_SPEED * pace * STEP_SECONDS);
  let isStill = isSupported & !hasInheritedOverlap & (progress.farthest < STILL_SPEED * pace * STEP_SECONDS);
  status.settlingSeconds = clamp(status.settlingSeconds + select(-2.0, 1.0, isSettling) * STEP_SECONDS, 0, 5 * SETTLING_SECONDS);
  status.stillSeconds = select(0, status.stillSeconds + STEP_SECONDS, isStill);
  status.isAsleep = status.stillSeconds > STILL_SECONDS;
}
