// When a ragdoll falls asleep. Speeds are in units of `pace`, in which 1 is about 4 m/s for a person.

// It is still while no body moves faster than this, and sleeps after being still for a while.
const STILL_SPEED = 0.02;
const STILL_SECONDS = 0.3;
// After this long on the ground only its centre of mass counts, and the speed limit grows by this factor in each
// further second. So neither a trapped limb nor chatter between contacts can keep it awake.
const PATIENCE_SECONDS = 1.8;
const STILL_SPEED_GROWTH = 3.0;
// A body is soft, and loses its motion on the ground sooner than rigid capsules would. So the longer a ragdoll has been
// on the ground, the more it resists rolling, and the more its joints stiffen whenever it is slower than this.
const SETTLING_SPEED = 0.35;
const SETTLING_SECONDS = 0.75;
const MAX_GROUND_SECONDS = 3.0;
// In the air, that time runs back at this rate.
const UNSETTLING_RATE = 0.25;
// A giant falls slowly, and so does anyone in weak gravity. Below this pace, that time runs slower in proportion.
const MIN_FULL_RATE_PACE = 2.0;

// With its centre of mass this far above what carries it, a ragdoll has not yet fallen. It then settles at this
// lower rate, and sleeps only if it turns out to be wedged.
const UPRIGHT_HEIGHT = 0.27;
const UPRIGHT_SETTLING_RATE = 0.7;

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
// Whether it is upright and slow, as when it leans on a wall with straight legs.
var<private> isPropped: bool;

fn chooseSettling(totals: Totals) {
  let speed = length(totals.velocity);
  let height = -dot(totals.overSupport, normalizeOr(gravity, vec3f()));
  isPropped = isLimp() & (height > UPRIGHT_HEIGHT) & (speed < SETTLING_SPEED * pace / 2);
  let progress = status.groundSeconds / SETTLING_SECONDS;
  rollingSettling = 1 + progress * progress;
  jointSettling = 1 + progress * progress * progress * max(1 - speed / (SETTLING_SPEED * pace), 0);
}

// From how far the fastest body and the centre of mass have moved in the step, which counts corrections too.
fn updateSleep(farthest: f32, centerMoved: f32) {
  let isSupported = isLimp() & (hasTouched | all(gravity == vec3f()));
  let overtime = status.groundSeconds - PATIENCE_SECONDS;
  var isStill = isSupported & (farthest < STILL_SPEED * pace * STEP_SECONDS) & (allowedDepth == 0) & !isPropped;
  // What the time of stillness becomes if it has moved.
  var restart = 0.0;
  if (overtime > 0) {
    isStill = isSupported & (centerMoved < STILL_SPEED * (1 + STILL_SPEED_GROWTH * overtime) * pace * STEP_SECONDS);
    restart = max(status.stillSeconds - STEP_SECONDS, 0);
  }
  let rate = select(1, UPRIGHT_SETTLING_RATE, isPropped) * min(pace / MIN_FULL_RATE_PACE, 1);
  let change = select(-UNSETTLING_RATE, rate, isSupported) * STEP_SECONDS;
  status.groundSeconds = clamp(status.groundSeconds + change, 0, MAX_GROUND_SECONDS);
  status.stillSeconds = select(restart, max(status.stillSeconds, 0) + STEP_SECONDS, isStill);
  status.isAsleep = status.stillSeconds > STILL_SECONDS;
}
