// In: a foot, and the ground. Out: the ground's height and slope there, and the height at which the sole rests on it.

// A point of a sole, in the space of the ankle or of one of the ankle's descendants.
struct Probe {
  offset: vec3f,
  joint: Joint,
}

// The height of the ground above the floor.
fn riseAt(xz: vec2f, leg: u32) -> f32 {
  let offset = transformVector(worldAxes, vec3f(xz.x, settings.floor, xz.y));
  return clamp((groundAt(offset.xz, leg) - offset.y) / worldScale, -1e12, 1e12);
}

// The gentler of the slopes a little way to either side, so that the edge of a step counts as level.
fn slopeAt(xz: vec2f, leg: u32) -> vec2f {
  let step = vec2f(0.04 * settings.hipHeight, 0);
  let changes = vec2f(gentlerChange(xz, step, leg), gentlerChange(xz, step.yx, leg));
  let slope = clamp(changes / step.x, vec2f(-1e6), vec2f(1e6));
  return slope * fadeBeyond(length(slope), settings.maxSlope);
}

fn gentlerChange(xz: vec2f, step: vec2f, leg: u32) -> f32 {
  let behind = riseAt(xz - 0.5 * step, leg) - riseAt(xz - 1.5 * step, leg);
  let ahead = riseAt(xz + 1.5 * step, leg) - riseAt(xz + 0.5 * step, leg);
  return clamp(ahead, min(behind, 0), max(behind, 0));
}

// 1 up to the limit, falling to 0 at 1.5 times the limit.
fn fadeBeyond(value: f32, limit: f32) -> f32 {
  return saturate(3 - 2 * value / max(limit, 1e-12));
}

fn tiltFor(slope: vec2f) -> vec4f {
  return quatBetween(UP, vec3f(-slope.x, 1, -slope.y));
}

// Puts the sole's points in working memory, as offsets from the ankle. Returns the height of the lowest above the floor.
fn transformProbes(leg: Leg, foot: Affine) -> f32 {
  var joint = leg.limb.tip;
  var matrix = foot;
  var lowest = 1e30;
  for (var index = leg.firstProbe; index < leg.endProbe; index++) {
    let probe = loadProbe(index);
    if (probe.joint != joint) {
      joint = probe.joint;
      matrix = affineMultiply(foot, matrixWithin(leg.limb.tip, joint));
    }
    let point = transformPoint(matrix, probe.offset);
    storeWork(index - leg.firstProbe, vec4f(point - positionOf(foot), 0));
    lowest = min(lowest, point.y);
  }
  return lowest - settings.floor;
}

// Rotates the points in working memory about the ankle's +Y.
fn twistProbes(leg: Leg, angle: f32) {
  let twist = quatFromAxisAngle(UP, angle);
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    storeWork(probe, vec4f(quatRotate(twist, loadWork(probe).xyz), 0));
  }
}

// How far the tilted sole has to rise to rest on whichever of its points meets the ground first.
fn soleRise(leg: Leg, index: u32, ankle: vec3f, tilt: vec2f, below: f32) -> f32 {
  let rotation = tiltFor(tilt);
  var found = -1e12;
  // Two low points of the sole: one near the ankle, such as the ball of the foot, and one over the highest ground.
  // w is the height of the ground under the point, relative to the tilted plane.
  var low = vec4f();
  var high = vec4f();
  var scores = vec2f(-1e30);
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    let offset = loadWork(probe).xyz;
    let point = ankle + quatRotate(rotation, offset);
    let ground = walkableRiseAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let level = ground - dot(tilt, point.xz - ankle.xz);
    let score = vec2f(-0.25 * length(offset.xz), 8 * level) - offset.y;
    low = select(low, vec4f(point, level), score.x > scores.x);
    high = select(high, vec4f(point, level), score.y > scores.y);
    scores = max(scores, score);
  }
  // The edge of a step between the two points may touch the sole where there is no probe, so bisect for it.
  for (var bisection = 0; (bisection < 5) & (high.w - low.w > 0.02 * settings.hipHeight); bisection++) {
    let point = (low.xyz + high.xyz) / 2;
    let ground = walkableRiseAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let isHigh = ground - dot(tilt, point.xz - ankle.xz) > (low.w + high.w) / 2;
    low = vec4f(select(point, low.xyz, isHigh), low.w);
    high = vec4f(select(high.xyz, point, isHigh), high.w);
  }
  return found;
}

// A wall that the foot pokes into is not ground.
fn walkableRiseAt(xz: vec2f, leg: u32, fallback: f32) -> f32 {
  let rise = riseAt(xz, leg);
  return select(rise, fallback, rise > 1.5 * settings.maxStep);
}
