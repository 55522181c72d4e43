// In: a moving foot, and the ground. Out: a place for the foot that needs no jump in its height.
// A foot that would enter a step, or slide off one while planted, is shifted from its animated place, so that it waits
// at the edge. Lengths in these constants are in hip heights, and speeds in hip heights per second.

// A planted foot that has been shifted farther than this goes on to the next step, and so does any foot at twice this.
const MAX_SHIFT = 0.25;
// A shifted foot catches up at this share of its speed, and at a little more.
const CATCH_UP_SHARE = 0.35;
const CATCH_UP_SPEED = 0.1;
// A foot rests on the ground if it is nearer to it than this.
const MAX_RESTING_GAP = 0.002;
// How fast a foot is moved away from an edge: if this is enough, and if not.
const DETOUR_SPEEDS = vec2f(0.6, 2.4);
const CANDIDATES = 11u;

struct Foothold {
  shift: vec2f,
  // The rise at which the shifted foot is as far above the ground as it was above the floor.
  rise: f32,
  // The same for the place that the foot could not go to yet, or else NO_HEIGHT.
  blockedRise: f32,
}

// The first candidate is where the foot should be, after `pace` of its travel. Only at an edge are others tried.
fn findFoothold(leg: Leg, index: u32, foot: FlatFoot, motion: FootMove, pace: f32, last: Grounding) -> Foothold {
  let size = settings.hipHeight;
  let strain = length(last.shift) / (MAX_SHIFT * size);
  let isPlanted = motion.isDown & (abs(last.gap) < MAX_RESTING_GAP * size) & (strain < 1);
  let mayWait = HAS_EDGES & motion.isLimited & (strain < 2);
  let catchUp = select(CATCH_UP_SHARE * length(motion.travel) + CATCH_UP_SPEED * size * elapsed, 0, foot.isHeld);
  let nearer = last.shift - limitLength(last.shift * (1 - decay), catchUp);
  // The shift that leaves the ankle where it was in the world.
  let stopped = last.shift - motion.travel;
  let wanted = select(last.shift * select(decay, 1, foot.isHeld), mix(stopped, nearer, pace), mayWait);
  // On stairs a foot also waits at a step that is still out of its range, until the body has come up.
  let maxBlockedRise = settings.maxStep * select(1, 1.5, last.recentEdge > 0);

  var hold = Foothold(vec2f(), 0, NO_HEIGHT);
  for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
    let isFirst = candidate == 0;
    let shift = select(stopped + detour(candidate, wanted - stopped), wanted, isFirst);
    let rise = soleRise(leg, index, foot.ankle + vec3f(shift.x, 0, shift.y), motion.surface.tilt, motion.surface.below) + foot.lift;
    let change = rise - last.place.y - dot(motion.surface.slope, shift - stopped);
    let canClimb = (change - max(foot.lift, 0) <= motion.maxChange) & (rise <= settings.maxStep);
    let fits = canClimb & (!isPlanted | (change >= -motion.maxChange));
    if (isFirst | fits) {
      hold = Foothold(shift, rise, select(hold.blockedRise, rise, !fits & !isPlanted));
    }
    if (fits | !mayWait | (hold.rise < -settings.maxStep) | (hold.rise > maxBlockedRise)) {
      break;
    }
  }
  return hold;
}

// Moves to try in place of `wanted`, best first: half of it, and none. A foot that rolls can cross an edge even while
// its ankle stays, so the rest go to each of four sides, slowly and then fast.
fn detour(candidate: u32, wanted: vec2f) -> vec2f {
  let side = select(vec2f(0, 1), vec2f(1, 0), (candidate & 1) == 0) * select(1.0, -1.0, (candidate & 2) == 0);
  let speed = select(select(DETOUR_SPEEDS.y, DETOUR_SPEEDS.x, candidate < 7), 0, candidate == 2);
  return select(side * speed * settings.hipHeight * elapsed, wanted / 2, candidate == 1);
}
