// When a ragdoll falls asleep. Speeds are in units of `pace`, in which 1 is about 4 m/s for a person.

// It is still while no body moves faster than this, and sleeps after being still for a while.
const STILL_SPEED = 0.02;
const STILL_SECONDS = 0.3;
// After this long on the ground only its centre of mass counts, so that a trapped limb cannot keep it awake.
const PATIENCE_SECONDS = 1.8;
// A body is soft, and loses its motion on the ground sooner than rigid capsules would. So the longer a ragdoll has been
// on the ground, the more it resists rolling, and the more its joints stiffen whenever it is slower than this.
const SETTLING_SPEED = 0.35;
const SETTLING_SECONDS = 0.75;
const MAX_GROUND_SECONDS = 3.0;
// In the air, that time runs back at this rate.
const UNSETTLING_RATE = 0.5;

// HEADER_STATUS.
struct Status {
  stillSeconds: f32,
  isAsleep: bool,
  age: f32,
  groundSeconds: f32,
}

var<private> status: Status;

fn loadStatus() {
  let header = loadHeader(HEADER_STATUS);
  status = Status(header.x, (header.y != 0) & isLimp(), header.z, header.w);
}

fn storeStatus() {
  storeHeader(HEADER_STATUS, vec4f(status.stillSeconds, f32(status.isAsleep), status.age, status.groundSeconds));
}

// Nothing but gravity and contacts acts on it.
fn isLimp() -> bool {
  return isFullyDynamic() & (control.strength == 0);
}

// What the friction in the joints and the resistance to rolling are multiplied by, in this step.
var<private> jointSettling: f32;
var<private> rollingSettling: f32;

// `speed` is that of the centre of mass.
fn chooseSettling(speed: f32) {
  let progress = status.groundSeconds / SETTLING_SECONDS;
  rollingSettling = 1 + progress * progress;
  jointSettling = 1 + progress * progress * progress * max(1 - speed / (SETTLING_SPEED * pace), 0);
}

// From how far the fastest body and the centre of mass have moved in the step, which counts corrections too.
fn updateSleep(farthest: f32, centerMoved: f32) {
  let isSupported = isLimp() & (hasTouched | all(gravity == vec3f()));
  let moved = select(farthest, centerMoved, status.groundSeconds > PATIENCE_SECONDS);
  let isStill = isSupported & (allowedDepth == 0) & (moved < STILL_SPEED * pace * STEP_SECONDS);
  let change = select(-UNSETTLING_RATE, 1, isSupported) * STEP_SECONDS;
  status.groundSeconds = clamp(status.groundSeconds + change, 0, MAX_GROUND_SECONDS);
  status.stillSeconds = select(0, max(status.stillSeconds, 0) + STEP_SECONDS, isStill);
  status.isAsleep = status.stillSeconds > STILL_SECONDS;
}
