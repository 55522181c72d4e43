// In: a moving foot, and the ground. Out: the step that is in its way, and a place for it that is not inside a step.
// A foot that would enter a step, or slide off one while planted, is shifted from its animated place, so that it waits
// at the edge. Lengths in these constants are in hip heights.

const LOOK_AHEAD_SECONDS = 0.15;
const LOOK_AHEAD_SAMPLES = 3;
const LOOK_AHEAD_BISECTIONS = 3;
// Lower obstacles need no looking ahead.
const MIN_OBSTACLE = 0.04;
// A planted foot that has been shifted farther than this goes on to the next step, and so does any foot at twice this.
const MAX_SHIFT = 0.25;
// A shifted foot catches up at this share of its speed.
const CATCH_UP = 0.35;
const SHIFT_CANDIDATES = 11u;

// A foot's move since the previous pose, and the ground that it has come to. Model space.
struct FootMove {
  travel: vec2f,
  slope: vec2f,
  tilt: vec2f,
  // The rise of the ground under the ankle.
  below: f32,
  // The most that the rise may differ from what the slope predicts.
  maxChange: f32,
  // The share of `travel` that leaves the foot time to clear the step ahead.
  pace: f32,
  isDown: bool,
  mindsEdges: bool,
}

struct Obstacle {
  // Above the floor, beyond what the slope predicts.
  height: f32,
  // Until the front of the sole gets there.
  seconds: f32,
}

struct Foothold {
  shift: vec2f,
  // The rise at which the shifted foot is as far above the ground as it was above the floor.
  rise: f32,
  // The same for the place that the foot could not go to yet, or else very low.
  blockedRise: f32,
}

// The ground in the foot's path that a foot which climbs at CLIMB_SPEED must start for soonest. Very low if there is none.
fn lookAhead(leg: Leg, index: u32, ankle: vec2f, velocity: vec2f, slope: vec2f, below: f32) -> Obstacle {
  let direction = velocity / max(length(velocity), 1e-12);
  var front = 0.0;
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    front = max(front, dot(loadWork(probe).xz, direction));
  }
  let climb = CLIMB_SPEED * settings.hipHeight;
  var interval = LOOK_AHEAD_SECONDS / LOOK_AHEAD_SAMPLES;
  // The time and the height of the most urgent sample.
  var worst = vec2f(0, -1e12);
  // After the even samples, bisection finds where that height begins.
  for (var sample = 1; sample <= LOOK_AHEAD_SAMPLES + select(0, LOOK_AHEAD_BISECTIONS, worst.x > 0); sample++) {
    let isBisecting = sample > LOOK_AHEAD_SAMPLES;
    interval *= select(1, 0.5, isBisecting);
    let time = select(f32(sample) * interval, worst.x - interval, isBisecting);
    let offset = direction * front + velocity * time;
    let height = walkableRiseAt(ankle + offset, index, below) - dot(slope, offset);
    let isWorse = (height - climb * time > worst.y - climb * worst.x) & (height - below >= MIN_OBSTACLE * settings.hipHeight);
    worst = select(worst, vec2f(time, height), isWorse);
  }
  return Obstacle(worst.y, max(worst.x - interval, 0));
}

// The first candidate is where the foot should be. Only at an edge are others tried.
fn findFoothold(leg: Leg, index: u32, foot: FlatFoot, motion: FootMove, last: Grounding) -> Foothold {
  let strain = length(last.shift) / (MAX_SHIFT * settings.hipHeight);
  let isPlanted = motion.isDown & (abs(last.gap) < 0.002 * settings.hipHeight) & (strain < 1);
  let mayWait = motion.mindsEdges & (strain < 2);
  let catchUp = select(CATCH_UP * length(motion.travel) + 0.1 * settings.hipHeight * elapsed, 0, foot.isHeld);
  let nearer = last.shift - limitLength(last.shift * (1 - decay), catchUp);
  let stopped = last.shift - motion.travel;
  let wanted = select(last.shift * select(decay, 1, foot.isHeld), mix(stopped, nearer, motion.pace), mayWait);

  var hold = Foothold(vec2f(), 0, -1e12);
  for (var candidate = 0u; candidate < SHIFT_CANDIDATES; candidate++) {
    let isFirst = candidate == 0;
    let shift = select(stopped + detour(candidate, wanted - stopped), wanted, isFirst);
    let rise = soleRise(leg, index, foot.ankle + vec3f(shift.x, 0, shift.y), motion.tilt, motion.below) + foot.lift;
    let change = rise - last.place.y - dot(motion.slope, shift - stopped);
    let fits = (change - max(foot.lift, 0) <= motion.maxChange) & (!isPlanted | (change >= -motion.maxChange));
    hold.shift = select(hold.shift, shift, isFirst | fits);
    hold.rise = select(hold.rise, rise, isFirst | fits);
    hold.blockedRise = select(hold.blockedRise, rise, isFirst & !fits & !isPlanted);
    if (fits | !mayWait | (abs(hold.rise) > settings.maxStep)) {
      break;
    }
  }
  return hold;
}

// Moves to try in place of `wanted`, best first: half of it, and none. A foot that rolls can cross an edge even while
// its ankle stays, so the rest are a little and a little more to each side.
fn detour(candidate: u32, wanted: vec2f) -> vec2f {
  let side = select(vec2f(0, 1), vec2f(1, 0), (candidate & 1) == 0) * select(1.0, -1.0, (candidate & 2) == 0);
  let speed = select(select(2.4, 0.6, candidate < 7), 0, candidate == 2);
  return select(side * speed * settings.hipHeight * elapsed, wanted / 2, candidate == 1);
}
