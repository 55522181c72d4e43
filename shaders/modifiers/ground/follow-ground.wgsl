// In: one foot over a flat floor, and the ground. Out: the foot's rise and tilt, with no jump at the edge of a step.
//
// The rise changes at a limited speed, apart from what the slope predicts. A moving foot looks ahead, so that it
// starts to climb in time, and slows down where that is not enough. edges.wgsl finds what is in its way.
// Lengths in these constants are in hip heights.

// The speed limit of the rise, per second.
const RISE_SPEED = 2.3;
// The limit is at least this share of the foot's own speed, since a fast foot passes more steps.
const RISE_PER_TRAVEL = 0.45;
// The speed at which a foot plans to climb. It is under the limit, which leaves room for a foot that speeds up.
const CLIMB_SPEED = 1.5;
// How far ahead the body looks for a step down.
const DESCENT_SECONDS = 0.1;
// The time constant of a foot's mean speed, in seconds.
const SPEED_SMOOTHING = 0.04;
// A low foot that is faster than this is swinging.
const MAX_PLANTED_SPEED = 1.5;
// A foot passes a whole step in this many seconds, or this distance. Between such poses there is nothing to spread out.
const MAX_POSE_INTERVAL = 0.045;
const MAX_POSE_TRAVEL = 0.6;

// A foot over the clip's floor, after the lock.
struct FlatFoot {
  ankle: vec3f,
  // The height of the sole above the floor.
  lift: f32,
  // A higher rise would fold the leg, so a lifted foot gives up some of its lift.
  maxRise: f32,
  isHeld: bool,
}

// How the ground moved one foot in the previous pose. Model space, as of this pose unless it says otherwise.
struct Grounding {
  // The ankle before the shift, with its rise as y.
  place: vec3f,
  // The rise, from where the character was then.
  ownRise: f32,
  // The ground under the ankle, relative to the rise.
  below: f32,
  // How far the foot was above the height at which it would rest.
  gap: f32,
  meanSpeed: f32,
  tilt: vec2f,
  // What kept the foot at an edge.
  shift: vec2f,
}

struct GroundedFoot {
  ankle: vec3f,
  rise: f32,
  bodyRise: f32,
  support: f32,
  slope: vec2f,
  tilt: vec2f,
}

fn recallGrounding(index: u32) -> Grounding {
  let at = GROUNDINGS_AT + index * GROUNDING_VECTORS;
  let place = recall(at);
  let pose = recall(at + 1);
  let heights = recall(at + 2);
  let shift = worldToModelVector(vec3f(pose.z, 0, pose.w)).xz;
  return Grounding(worldToModelVector(place.xyz + drift), heights.x, heights.y, heights.z, heights.w, pose.xy, shift);
}

// Here `place` is from the character's present position.
fn rememberGrounding(index: u32, grounding: Grounding) {
  let at = GROUNDINGS_AT + index * GROUNDING_VECTORS;
  remember(at, vec4f(transformVector(worldAxes, grounding.place), 0));
  remember(at + 1, vec4f(grounding.tilt, transformVector(worldAxes, vec3f(grounding.shift.x, 0, grounding.shift.y)).xz));
  remember(at + 2, vec4f(grounding.ownRise, grounding.below, grounding.gap, grounding.meanSpeed));
}

// How far smoothing may take a foot from its true height. A planted foot has no slack.
fn slackAt(lift: f32) -> f32 {
  return clamp(lift - 0.05 * settings.hipHeight, 0, settings.maxStep);
}

fn followGround(leg: Leg, index: u32, foot: FlatFoot, last: Grounding) -> GroundedFoot {
  let size = settings.hipHeight;
  let slack = slackAt(foot.lift);
  let travel = foot.ankle.xz - last.place.xz;
  let speed = length(travel) * perSecond();
  let here = foot.ankle.xz + last.shift;
  let below = riseAt(here, index);
  let slope = slopeAt(here, index) * fadeBeyond(abs(below), settings.maxStep);
  let wantedTilt = slope * settings.align * fadeBeyond(foot.lift, 0.3 * size);
  let tilt = mix(wantedTilt, last.tilt, decay * saturate(slack / (0.05 * size)));

  let isLimited = (decay > 0) & (elapsed < MAX_POSE_INTERVAL) & (length(travel) < MAX_POSE_TRAVEL * size);
  let isDown = select((foot.lift < 0.03 * size) & (speed < MAX_PLANTED_SPEED * size), foot.isHeld, LOCKS_FEET);
  let riseSpeed = max(RISE_SPEED * size, RISE_PER_TRAVEL * speed);
  var motion = FootMove(travel, slope, tilt, below, riseSpeed * elapsed + groundMotion(index, last), 1, isDown, isLimited & HAS_EDGES);

  var minRise = -1e12;
  if (motion.mindsEdges & !isDown & (abs(below) < 1.5 * settings.maxStep) & (speed > 0.1 * size)) {
    // A foot that is speeding up looks farther, and a foot that is about to land looks less far.
    let expected = clamp(speed + 1.5 * (speed - last.meanSpeed), 0.25 * speed, 3 * speed);
    let obstacle = lookAhead(leg, index, here, travel * perSecond() * (expected / speed), slope, below);
    let clearingRise = obstacle.height - max(foot.lift, 0);
    minRise = clearingRise - CLIMB_SPEED * size * obstacle.seconds;
    let climb = clearingRise - last.place.y - dot(slope, travel);
    motion.pace = saturate(0.9 * riseSpeed * (obstacle.seconds + elapsed) / max(climb, 1e-9));
  }
  let hold = findFoothold(leg, index, foot, motion, last);
  let support = fadeBeyond(abs(hold.rise), settings.maxStep);
  let restingRise = clamp(hold.rise, -settings.maxStep, settings.maxStep) * support;

  // Only what the slope does not predict is smoothed, so there is no lag on a hill.
  let predicted = last.place.y + dot(slope, travel + hold.shift - last.shift);
  let smoothed = mix(restingRise, predicted, decay * support);
  var rise = clamp(min(smoothed, foot.maxRise), restingRise - slack, restingRise + slack);
  minRise = select(-1e12, min(max(minRise, hold.blockedRise), settings.maxStep), support > 0);
  rise = select(rise, clamp(max(rise, minRise), predicted - motion.maxChange, predicted + motion.maxChange), isLimited);

  let place = vec3f(foot.ankle.x, rise, foot.ankle.z);
  let meanSpeed = mix(speed, last.meanSpeed, decayOver(SPEED_SMOOTHING));
  rememberGrounding(index, Grounding(place, rise, riseAt(place.xz, index) - rise, rise - restingRise, meanSpeed, tilt, hold.shift));

  // The body goes down ahead of a foot that is about to step down.
  let reach = travel * perSecond() * DESCENT_SECONDS;
  let ahead = riseAt(here + reach, index) - dot(slope, reach);
  let isDescending = motion.mindsEdges & (below - ahead > MIN_OBSTACLE * size) & (ahead > -settings.maxStep);
  let bodyRise = min(max(rise, restingRise), select(1e12, ahead, isDescending));
  return GroundedFoot(place + vec3f(hold.shift.x, foot.ankle.y, hold.shift.y), rise, bodyRise, support, slope, tilt);
}

// How far a foot may move up or down beyond the speed limit, because the cause is not an edge.
fn groundMotion(index: u32, last: Grounding) -> f32 {
  // The ground itself may have moved. A hit describes only the place where the foot is now, so it cannot tell.
  let moved = select(0, abs(riseAt(last.place.xz, index) - last.place.y - last.below), HAS_EDGES);
  // Away from the ground, a foot moves up and down with the character.
  let isAway = !HAS_GROUND | (abs(last.below + last.ownRise) > settings.maxStep);
  return moved + select(0, 4 * abs(drift.y) / worldScale, isAway);
}
