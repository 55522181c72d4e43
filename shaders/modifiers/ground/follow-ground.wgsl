// In: one foot over a flat floor, and the ground. Out: the foot's rise and tilt, with no jump at the edge of a step.
//
// The rise changes at a limited speed, apart from what the slope predicts. A moving foot looks ahead, climbs in a
// straight line to the next edge, and slows down where that is too steep. edges.wgsl finds what is in its way.
// Lengths in these constants are in hip heights, and times in seconds.

// The speed limit of the rise.
const RISE_SPEED = 2.3;
// The limit is at least this share of the foot's own speed, since a fast foot passes more steps.
const RISE_PER_TRAVEL = 0.75;
// The time constant of a foot's mean speed.
const SPEED_SMOOTHING = 0.04;
// Without the lock, a foot counts as planted below this height and this speed.
const MAX_PLANTED_LIFT = 0.03;
const MAX_PLANTED_SPEED = 1.5;
// A slower foot is standing still.
const MIN_TRAVEL_SPEED = 0.1;
// For how long a foot counts as on stairs after it has seen an edge ahead, up or down.
const STAIRS_SECONDS = 0.5;
// A foot passes a whole step in this time, or this distance. Between such poses there is nothing to spread out.
const MAX_POSE_INTERVAL = 0.045;
const MAX_POSE_TRAVEL = 0.6;
// Far below any ground.
const NO_HEIGHT = -1e12;

// The ground under an ankle, and how the foot lies on it.
struct Surface {
  // The ground's rise.
  below: f32,
  slope: vec2f,
  tilt: vec2f,
}

// A foot over the clip's floor, after the lock.
struct FlatFoot {
  ankle: vec3f,
  // The height of the sole above the floor.
  lift: f32,
  isHeld: bool,
  surface: Surface,
}

// How the ground moved one foot in the previous pose. Model space, as of this pose unless it says otherwise.
struct Grounding {
  // The ankle before the shift, with its rise as y.
  place: vec3f,
  // 1 with an edge ahead, falling to 0 in STAIRS_SECONDS.
  recentEdge: f32,
  tilt: vec2f,
  // What kept the foot at an edge.
  shift: vec2f,
  // The rise, from where the character was then.
  ownRise: f32,
  // The ground under the ankle, relative to the rise.
  below: f32,
  // How far the foot was above the height at which it would rest.
  gap: f32,
  meanSpeed: f32,
}

// A foot's move since the previous pose, and the ground that it has come to. Model space.
struct FootMove {
  // The ankle, with the previous pose's shift.
  place: vec2f,
  travel: vec2f,
  speed: f32,
  surface: Surface,
  riseSpeed: f32,
  // The most that the rise may differ from what the slope predicts, if isLimited.
  maxChange: f32,
  isLimited: bool,
  isDown: bool,
}

struct GroundedFoot {
  ankle: vec3f,
  // How far the ground moves the ankle up.
  rise: f32,
  // How far the body should move up for this foot.
  bodyRise: f32,
  // 1 on ground within maxStep, down to 0 where there is no such ground.
  support: f32,
  // 1 near an edge, fading to 0 on smooth ground.
  onStairs: f32,
  // How much of its height above the ground a foot on stairs may give up, so as not to fold the leg.
  spareHeight: f32,
  slope: vec2f,
}

// `lift` is the height of the sole above the floor.
fn findSurface(index: u32, ankle: vec2f, lift: f32, last: Grounding) -> Surface {
  let size = settings.hipHeight;
  let below = riseAt(ankle + last.shift, index);
  let slope = slopeAt(ankle + last.shift, index) * fadeBeyond(abs(below), settings.maxStep);
  let tilt = slope * settings.align * fadeBeyond(lift, 0.3 * size);
  return Surface(below, slope, mix(tilt, last.tilt, decay * saturate(slackAt(lift) / (0.05 * size))));
}

fn followGround(leg: Leg, index: u32, foot: FlatFoot, last: Grounding) -> GroundedFoot {
  let motion = measureMove(index, foot, last);
  let climb = planClimb(leg, index, foot, motion, last);
  let hold = findFoothold(leg, index, foot, motion, climb.pace, last);
  let support = fadeBeyond(abs(hold.rise), settings.maxStep);
  let restingRise = clamp(hold.rise, -settings.maxStep, settings.maxStep) * support;

  // Only what the slope does not predict is smoothed, so there is no lag on a hill.
  let predicted = last.place.y + dot(motion.surface.slope, motion.travel + hold.shift - last.shift);
  let slack = slackAt(foot.lift);
  var rise = restingRise + clamp((predicted - restingRise) * decay * support, -slack, slack);
  let touchingRise = restingRise - max(foot.lift, 0);
  if (motion.isLimited) {
    let minRise = select(NO_HEIGHT, min(max(climb.minRise, hold.blockedRise), settings.maxStep), support > 0);
    rise = clamp(max(rise, minRise), predicted - motion.maxChange, predicted + motion.maxChange);
    // A foot that could not wait jumps rather than enters the step. A hit gives no warning, so there it catches up.
    rise = select(rise, max(rise, touchingRise), HAS_EDGES);
  }

  let bodyRise = planDescent(index, motion, rise);
  let seesEdge = (climb.minRise > NO_HEIGHT) | (bodyRise < rise);

  var next: Grounding;
  next.place = vec3f(foot.ankle.x, rise, foot.ankle.z);
  next.recentEdge = select(max(last.recentEdge - elapsed / STAIRS_SECONDS, 0), 1, seesEdge);
  next.tilt = motion.surface.tilt;
  next.shift = hold.shift;
  next.ownRise = rise;
  next.below = riseAt(foot.ankle.xz, index) - rise;
  next.gap = rise - restingRise;
  next.meanSpeed = mix(motion.speed, last.meanSpeed, decayOver(SPEED_SMOOTHING));
  rememberGrounding(index, next);

  // Along the model's up, the rise would move the held foot of a leaning character sideways.
  let ankle = foot.ankle + vec3f(hold.shift.x, 0, hold.shift.y) + select(UP, worldUp, LOCKS_FEET) * rise;
  let onStairs = saturate(2 * next.recentEdge);
  let neededRise = max(touchingRise, max(climb.safeRise, hold.blockedRise));
  let spareHeight = onStairs * max(rise - neededRise, 0);
  return GroundedFoot(ankle, rise, bodyRise, support, onStairs, spareHeight, motion.surface.slope);
}

// How far smoothing may take a foot from its true height. A planted foot has no slack.
fn slackAt(lift: f32) -> f32 {
  return clamp(lift - 0.05 * settings.hipHeight, 0, settings.maxStep);
}

fn measureMove(index: u32, foot: FlatFoot, last: Grounding) -> FootMove {
  let size = settings.hipHeight;
  var motion: FootMove;
  motion.surface = foot.surface;
  motion.place = foot.ankle.xz + last.shift;
  motion.travel = foot.ankle.xz - last.place.xz;
  motion.speed = length(motion.travel) * perSecond();
  motion.riseSpeed = max(RISE_SPEED * size, RISE_PER_TRAVEL * motion.speed);
  motion.maxChange = motion.riseSpeed * elapsed + groundMotion(index, motion.speed, last);
  motion.isLimited = (decay > 0) & (elapsed < MAX_POSE_INTERVAL) & (length(motion.travel) < MAX_POSE_TRAVEL * size);
  let seemsPlanted = (foot.lift < MAX_PLANTED_LIFT * size) & (motion.speed < MAX_PLANTED_SPEED * size);
  motion.isDown = select(seemsPlanted, foot.isHeld, LOCKS_FEET);
  return motion;
}

// How far a foot may move up or down beyond the speed limit, because the cause is not an edge.
fn groundMotion(index: u32, speed: f32, last: Grounding) -> f32 {
  // The ground itself may have moved. A hit describes only where the foot is now, so it tells only under a still foot.
  let isKnown = HAS_EDGES | (speed < MIN_TRAVEL_SPEED * settings.hipHeight);
  let moved = select(0, abs(riseAt(last.place.xz, index) - last.place.y - last.below), isKnown);
  // Away from the ground, a foot moves up and down with the character.
  let isAway = !HAS_GROUND | (abs(last.below + last.ownRise) > 1.5 * settings.maxStep);
  return moved + select(0, 4 * abs(drift.y) / worldScale, isAway);
}

fn recallGrounding(index: u32) -> Grounding {
  let at = GROUNDINGS_AT + index * GROUNDING_VECTORS;
  let place = recall(at);
  let pose = recall(at + 1);
  let heights = recall(at + 2);
  return Grounding(
    worldToModelVector(place.xyz + drift), place.w,
    pose.xy, worldToModelVector(vec3f(pose.z, 0, pose.w)).xz,
    heights.x, heights.y, heights.z, heights.w,
  );
}

// Here `place` is from the character's present position.
fn rememberGrounding(index: u32, grounding: Grounding) {
  let at = GROUNDINGS_AT + index * GROUNDING_VECTORS;
  let shift = transformVector(worldAxes, vec3f(grounding.shift.x, 0, grounding.shift.y)).xz;
  remember(at, vec4f(transformVector(worldAxes, grounding.place), grounding.recentEdge));
  remember(at + 1, vec4f(grounding.tilt, shift));
  remember(at + 2, vec4f(grounding.ownRise, grounding.below, grounding.gap, grounding.meanSpeed));
}
