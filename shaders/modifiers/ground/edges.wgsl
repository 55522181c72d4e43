// In: a moving foot, and the ground. Out: how the foot and the body prepare for the edge of a step ahead.
// Lengths in these constants are in hip heights, and times in seconds.

const LOOK_AHEAD_SECONDS = 0.15;
const LOOK_AHEAD_SAMPLES = 3;
const LOOK_AHEAD_BISECTIONS = 3;
// Of two edges, the more urgent is the one that a foot which climbs at this speed must start for first.
const CLIMB_SPEED = 1.5;
// How far ahead the body looks for a step down.
const DESCENT_SECONDS = 0.1;
// Lower steps need no looking ahead.
const MIN_EDGE = 0.04;
const EDGE_BISECTIONS = 8;

struct Climb {
  // The rise that keeps the foot on a straight line to the top of the edge. NO_HEIGHT if there is no edge.
  minRise: f32,
  // The share of its travel that leaves the foot time to get there.
  pace: f32,
  // The lowest rise from which the foot could still get there, at CLIMB_SPEED. NO_HEIGHT if there is no edge.
  safeRise: f32,
}

struct Edge {
  // Above the floor, beyond what the slope predicts. NO_HEIGHT if there is no edge.
  height: f32,
  // Until the front of the sole gets there.
  seconds: f32,
}

// An edge is steeper than this tangent.
fn edgeSlope() -> f32 {
  return max(settings.maxSlope, 1);
}

fn mayHaveEdges() -> bool {
  return HAS_EDGES && mayBeSteeper(edgeSlope());
}

fn planClimb(leg: Leg, index: u32, foot: FlatFoot, motion: FootMove, last: Grounding) -> Climb {
  let isSwinging = !motion.isDown & (motion.speed > MIN_TRAVEL_SPEED * settings.hipHeight);
  if (!(mayHaveEdges() & motion.isLimited & isSwinging & (abs(motion.surface.below) < 1.5 * settings.maxStep))) {
    return Climb(NO_HEIGHT, 1, NO_HEIGHT);
  }
  // A foot that is speeding up looks farther, and a foot that is about to land looks less far.
  let trend = clamp(1 + 1.5 * (1 - last.meanSpeed / motion.speed), 0.25, 3);
  let edge = lookAhead(leg, index, motion, motion.travel * perSecond() * trend);
  if (edge.height <= NO_HEIGHT) {
    return Climb(NO_HEIGHT, 1, NO_HEIGHT);
  }
  let clearingRise = edge.height - max(foot.lift, 0);
  let climb = max(clearingRise - last.place.y - dot(motion.surface.slope, motion.travel), TINY);
  let seconds = edge.seconds + elapsed;
  // The margin leaves room for a foot that speeds up.
  let possible = 0.9 * motion.riseSpeed * seconds;
  let safeRise = clearingRise - CLIMB_SPEED * settings.hipHeight * edge.seconds;
  return Climb(clearingRise - climb * edge.seconds / seconds, min(possible, climb) / climb, safeRise);
}

// The most urgent edge in the path of the front of the sole.
fn lookAhead(leg: Leg, index: u32, motion: FootMove, velocity: vec2f) -> Edge {
  let direction = velocity / max(length(velocity), 1e-12);
  var front = 0.0;
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    front = max(front, dot(loadWork(probe).xz, direction));
  }
  let climbSpeed = CLIMB_SPEED * settings.hipHeight;
  var interval = LOOK_AHEAD_SECONDS / LOOK_AHEAD_SAMPLES;
  var edge = Edge(NO_HEIGHT, 0);
  // After the even samples, bisection finds where that height begins.
  for (var look = 1; look <= LOOK_AHEAD_SAMPLES + select(0, LOOK_AHEAD_BISECTIONS, edge.seconds > 0); look++) {
    let isBisecting = look > LOOK_AHEAD_SAMPLES;
    interval *= select(1, 0.5, isBisecting);
    let seconds = select(f32(look) * interval, edge.seconds - interval, isBisecting);
    let offset = direction * front + velocity * seconds;
    let height = walkableRiseAt(motion.place + offset, index, motion.surface.below) - dot(motion.surface.slope, offset);
    let isMoreUrgent = height - climbSpeed * seconds > edge.height - climbSpeed * edge.seconds;
    if (isMoreUrgent & (height - motion.surface.below >= MIN_EDGE * settings.hipHeight)) {
      edge = Edge(height, seconds);
    }
  }
  if (edge.seconds > 0) {
    let offset = direction * front + velocity * edge.seconds;
    let isEdge = hasEdge(index, motion, offset, edge.height);
    edge = Edge(select(NO_HEIGHT, edge.height, isEdge), max(edge.seconds - interval, 0));
  }
  return edge;
}

// The rise of the body for this foot. The body goes down ahead of a foot that is about to step down.
fn planDescent(index: u32, motion: FootMove, rise: f32) -> f32 {
  if (!(mayHaveEdges() & motion.isLimited)) {
    return rise;
  }
  let offset = motion.travel * perSecond() * DESCENT_SECONDS;
  let ahead = riseAt(motion.place + offset, index) - dot(motion.surface.slope, offset);
  if ((motion.surface.below - ahead < MIN_EDGE * settings.hipHeight) | (ahead < -settings.maxStep)) {
    return rise;
  }
  return select(rise, min(rise, ahead), hasEdge(index, motion, offset, ahead));
}

// Whether the ground from the ankle to `offset` has a step, and is not merely a hill. `ahead` is the rise there, less what
// the slope predicts. Bisection follows the steeper half.
fn hasEdge(index: u32, motion: FootMove, offset: vec2f, ahead: f32) -> bool {
  // z is the rise.
  var near = vec3f(motion.place, motion.surface.below);
  var far = vec3f(motion.place + offset, ahead + dot(motion.surface.slope, offset));
  for (var bisection = 0; bisection < EDGE_BISECTIONS; bisection++) {
    let height = abs(far.z - near.z);
    if (height < MIN_EDGE * settings.hipHeight) {
      break;
    }
    if (height > edgeSlope() * distance(near.xy, far.xy)) {
      return true;
    }
    let place = (near.xy + far.xy) / 2;
    let middle = vec3f(place, riseAt(place, index));
    let isNearHalf = abs(middle.z - near.z) > abs(far.z - middle.z);
    far = select(far, middle, isNearHalf);
    near = select(middle, near, isNearHalf);
  }
  return false;
}
