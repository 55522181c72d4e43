// In: the ground, as a height for each x and z. Out: a body's contacts with it.
//
// The ground is probed below both caps and the shaft of a capsule. Each probe gives a plane. Heights say nothing of a
// stair's riser, so a probe also looks to four sides, and finds the edge of any ledge there by bisection.

// Ground with a larger tangent may be a riser.
const STEEP = 1.0;
// Slopes are measured over this distance.
const SLOPE_BASE = 0.005;
// A lower ledge is left to the planes.
const MIN_LEDGE_HEIGHT = 0.006;
// An edge's direction and height are measured on a circle of this radius.
const EDGE_BASE = 0.015;
// On a gentler slope, the far side of a hollow cannot reach far into a cap.
const MIN_HOLLOW_SLOPE = 0.1;
const BISECTIONS = 9u;
// A large head spans several stairs. Of those that are higher than this, each is found.
const MAX_LEDGES = 5u;
const STAIR_HEIGHT = 0.02;

struct Probe {
  height: f32,
  slope: vec2f,
  // How far it has looked along +x and +z, and along -x and -z, and the heights there.
  reach: f32,
  ahead: vec2f,
  behind: vec2f,
}

// A horizontal edge, with a vertical face below it.
struct Ledge {
  point: vec3f,
  // Horizontal, toward the low side. Zero if there is no ledge.
  outward: vec3f,
}

fn heightAt(xz: vec2f) -> f32 {
  return clamp(groundAt(xz * unit, 0) / unit, -1e6, 1e6);
}

// Far from the world's origin, a function of the user's sees x and z in coarse steps.
fn slopeBase() -> f32 {
  return max(SLOPE_BASE, select(0, 2e-6 * length(origin.xz) / unit, IS_GROUND_FUNCTION));
}

// With a reach of 0, it measures only the plane.
fn probeGround(point: vec3f, reach: f32) -> Probe {
  var heights: array<f32, 7>;
  let count = select(select(1u, 3u, mayBeSteeper(0)), 7u, mayBeSteeper(STEEP) & (reach > 0));
  let base = slopeBase();
  var far = reach;
  for (var sample = 0u; sample < count; sample++) {
    let axis = select(vec2f(0, 1), vec2f(1, 0), (sample & 1) == 1);
    let distance = select(select(select(-far, far, sample < 5), base, sample < 3), 0, sample == 0);
    heights[sample] = heightAt(point.xz + axis * distance);
    // A point in the ground may be nearer to a face than to the top.
    far = max(reach, min(heights[0] - point.y, 0.5));
  }
  let height = heights[0];
  let slope = select(vec2f(), (vec2f(heights[1], heights[2]) - height) / base, count > 1);
  if (count < 7) {
    return Probe(height, slope, 0, vec2f(height), vec2f(height));
  }
  let ahead = vec2f(heights[3], heights[4]);
  let behind = vec2f(heights[5], heights[6]);
  // A steep slope that does not go on uphill is a riser, which the probe happens to straddle.
  let isSlope = (abs(slope) < vec2f(STEEP)) | (max(ahead, behind) - height > 0.6 * far * abs(slope));
  return Probe(height, select(vec2f(), slope, isSlope), far, ahead, behind);
}

// A line from a point where the ground is below a plane to one where it is above. The plane has `level` at `low`.
struct Search {
  low: vec2f,
  high: vec2f,
  level: f32,
  slope: vec2f,
}

fn planeHeight(search: Search, xz: vec2f) -> f32 {
  return search.level + dot(search.slope, xz - search.low);
}

// Finds where the ground rises through the plane.
fn findLedge(search: Search) -> Ledge {
  var below = search.low;
  var above = search.high;
  var foot = search.level - STAIR_HEIGHT;
  for (var i = 0u; i < BISECTIONS; i++) {
    let middle = (below + above) / 2;
    let height = heightAt(middle);
    let isAbove = height > planeHeight(search, middle);
    above = select(above, middle, isAbove);
    below = select(middle, below, isAbove);
    foot = select(height, foot, isAbove);
  }
  let edge = (below + above) / 2;

  // Half a circle about that point leads from the high side to the low side, and crosses the edge.
  let radius = max(EDGE_BASE, slopeBase());
  var toHigh = normalize(search.high - search.low);
  var toLow = -toHigh;
  var direction = toHigh;
  var top = foot;
  for (var i = 0u; i < BISECTIONS; i++) {
    let at = edge + direction * radius;
    let height = heightAt(at);
    let isAbove = (height > planeHeight(search, at)) | (i == 0);
    top = max(top, height);
    toHigh = select(toHigh, direction, isAbove);
    toLow = select(direction, toLow, isAbove);
    direction = select(normalize(toHigh + toLow + vec2f(1e-9)), vec2f(-toHigh.y, toHigh.x), i == 0);
  }
  let isLedge = top - foot > max(MIN_LEDGE_HEIGHT, (length(search.slope) + 0.4) * radius);
  return Ledge(vec3f(edge.x, top, edge.y), select(vec3f(), vec3f(-direction.y, 0, direction.x), isLedge));
}

// The contact of the edge with the nearest point of the capsule's axis. Of a parallel axis, that is `along`.
fn offerEdge(body: u32, capsule: Capsule, along: f32, ledge: Ledge) {
  // Seen along the edge: x is outward and y is up.
  let across = mat2x3f(ledge.outward, vec3f(0, 1, 0));
  let center = (capsule.center - ledge.point) * across;
  let axis = capsule.halfAxis * across;
  let nearest = clamp((along * 1e-5 - dot(center, axis)) / (dot(axis, axis) + 1e-5), -1, 1);
  let offset = center + axis * nearest;
  // Elsewhere the face or the top is nearer than the edge.
  let isOutside = all(offset > vec2f(1e-6));
  let hasCut = all(offset < vec2f(-1e-6)) & (abs(nearest) < 1);
  if (!isOutside & !hasCut) {
    return;
  }
  let distance = length(offset) * select(1.0, -1.0, hasCut);
  let normal = across * offset / distance;
  if (!hasContactLike(body, nearest, normal)) {
    offerContact(body, capsule, nearest, normal, distance - capsule.radius);
  }
}

// The contacts of a probe with the ledges on its far side along x or z. From above the ground it looks for a rise, and
// from within for a drop. Returns the first ledge.
fn offerLedges(body: u32, capsule: Capsule, along: f32, probe: Probe, side: Side) -> Ledge {
  let point = pointOnAxis(capsule, along);
  let isBuried = point.y < probe.height;
  var search = Search(point.xz, side.far, probe.height + min(side.change / 2, STAIR_HEIGHT), probe.slope);
  if (isBuried) {
    search = Search(side.far, point.xz, point.y, vec2f());
  }
  var first = Ledge();
  for (var index = 0u; index < MAX_LEDGES; index++) {
    let ledge = findLedge(search);
    if (all(ledge.outward == vec3f())) {
      break;
    }
    if (index == 0) {
      first = ledge;
    }
    if (isAtFace(point, probe, ledge)) {
      offerContact(body, capsule, along, ledge.outward, dot(point - ledge.point, ledge.outward) - capsule.radius);
    }
    offerEdge(body, capsule, along, ledge);
    search = Search(ledge.point.xz, side.far, ledge.point.y + STAIR_HEIGHT, vec2f());
    if (isBuried | (side.height < search.level) | (ledge.point.y > point.y + capsule.radius)) {
      break;
    }
  }
  return first;
}

// Whether a point is lower than the edge, and either before the face or nearer to it than to the top.
fn isAtFace(point: vec3f, probe: Probe, ledge: Ledge) -> bool {
  let isNearer = dot(point - ledge.point, ledge.outward) > min(point.y - probe.height, 0);
  return any(ledge.outward != vec3f()) & (point.y < ledge.point.y) & isNearer;
}

// One of the four places where a probe has looked.
struct Side {
  far: vec2f,
  height: f32,
  // How far the ground there is above the probe's plane, or below it for a probe in the ground.
  change: f32,
}

// Of the two sides along x or z, the one with more change.
fn sideOf(point: vec3f, probe: Probe, axis: vec2f) -> Side {
  let heights = vec2f(dot(probe.ahead, axis), dot(probe.behind, axis));
  let run = dot(probe.slope, axis) * probe.reach;
  let changes = (heights - probe.height + vec2f(-run, run)) * select(1.0, -1.0, point.y < probe.height);
  let isAhead = changes.x > changes.y;
  let far = point.xz + axis * select(-probe.reach, probe.reach, isAhead);
  return Side(far, select(heights.y, heights.x, isAhead), max(changes.x, changes.y));
}

// Returns whether the probe is in the ground, and leaves it through a face.
fn findLedgeContacts(body: u32, capsule: Capsule, along: f32, probe: Probe) -> bool {
  let point = pointOnAxis(capsule, along);
  let isBuried = point.y < probe.height;
  let isXFirst = sideOf(point, probe, vec2f(1, 0)).change > sideOf(point, probe, vec2f(0, 1)).change;
  var found = Ledge();
  var leavesByFace = false;
  for (var turn = 0u; turn < 2; turn++) {
    let side = sideOf(point, probe, select(vec2f(0, 1), vec2f(1, 0), isXFirst == (turn == 0)));
    let isInReach = select(side.height > point.y - probe.reach - capsule.radius, side.height < point.y, isBuried);
    let isPastFound = dot(side.far - found.point.xz, found.outward.xz) * select(1.0, -1.0, isBuried) < 0;
    if ((side.change > MIN_LEDGE_HEIGHT) & isInReach & !isPastFound) {
      found = offerLedges(body, capsule, along, probe, side);
      leavesByFace |= isBuried & isAtFace(point, probe, found);
    }
  }
  return leavesByFace;
}

fn normalOf(probe: Probe) -> vec3f {
  return normalize(vec3f(-probe.slope.x, 1, -probe.slope.y));
}

// Where the planes below the two caps meet in a crest, along the axis. Without a crest, the middle.
fn crestAlong(capsule: Capsule, start: Probe, end: Probe) -> f32 {
  let rises = vec2f(dot(start.slope, capsule.halfAxis.xz), dot(end.slope, capsule.halfAxis.xz));
  let bend = rises.x - rises.y;
  let along = (end.height - start.height - rises.x - rises.y) / max(bend, 1e-6);
  return select(0, along, (bend > CONTACT_SLOP) & (abs(along) < 0.9));
}

// The probes are: each cap, the shaft, and a little downhill of each cap, for the far side of a hollow.
fn findGroundContacts(body: u32) {
  let capsule = capsuleOf(body);
  let reach = max(1.5 * capsule.radius, length(capsule.halfAxis.xz)) + contactMargin;
  var start = Probe();
  var end = Probe();
  for (var index = 0u; index < select(2u, 5u, mayBeSteeper(0)); index++) {
    let isStart = (index == 0) | (index == 3);
    let isShaft = index == 2;
    let isDownhill = index > 2;
    let along = select(select(1.0, -1.0, isStart), crestAlong(capsule, start, end), isShaft);
    let point = pointOnAxis(capsule, along);
    let capSlope = select(end.slope, start.slope, isStart);
    let capHeight = select(end.height, start.height, isStart);
    if (isDownhill & ((length(capSlope) < MIN_HOLLOW_SLOPE) | (point.y - capHeight > reach))) {
      continue;
    }
    let aside = select(vec2f(), capSlope * (-0.6 * capsule.radius / (length(capSlope) + 1e-9)), isDownhill);
    let probe = probeGround(point + vec3f(aside.x, 0, aside.y), select(reach, 0, isDownhill));
    let height = probe.height - dot(probe.slope, aside);
    var normal = normalOf(probe);
    var isNeeded = true;
    if (index == 0) {
      start = probe;
    } else if (index == 1) {
      end = probe;
    } else if (isShaft) {
      isNeeded = height > mix(start.height, end.height, (along + 1) / 2) + CONTACT_SLOP;
      // A shaft that lies across a crest is held at right angles to its axis, not to either side.
      let isAcross = (along != 0) & (dot(normalOf(start), capsule.halfAxis) < 0) & (dot(normalOf(end), capsule.halfAxis) > 0);
      normal = select(normal, normalizeOr(flatten(normal, normalizeOr(capsule.halfAxis, vec3f())), normal), isAcross);
    } else {
      isNeeded = (height < capHeight - CONTACT_SLOP / 10) & (dot(probe.slope, capSlope) < 0) & (length(probe.slope) < 2 * STEEP);
    }
    if (probe.reach > 0) {
      isNeeded &= !findLedgeContacts(body, capsule, along, probe);
    }
    if (isNeeded) {
      offerContact(body, capsule, along, normal, (point.y - height) * normal.y - capsule.radius);
    }
  }
}
