// In: the ground, as a height for each x and z. Out: a body's contacts with it.
//
// The ground is probed below both caps and the middle of a capsule. Each probe gives a plane. Heights say nothing of a
// stair's riser, so a probe also looks to four sides, and finds the edge of any ledge there by bisection.

// Ground with a larger tangent may be a riser.
const STEEP = 1.0;
// Slopes are measured over this distance.
const SLOPE_BASE = 0.005;
// A lower ledge is left to the planes.
const MIN_LEDGE_HEIGHT = 0.006;
// An edge's direction and height are measured on a circle of this radius.
const EDGE_BASE = 0.015;
const BISECTIONS = 9u;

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

fn probeGround(point: vec3f, reach: f32) -> Probe {
  var heights: array<f32, 7>;
  let count = select(select(1u, 3u, mayBeSteeper(0)), 7u, mayBeSteeper(STEEP));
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

// Finds where the ground rises through a plane, between a point where it is below and one where it is above.
// The plane has `level` at `low`.
fn findLedge(low: vec2f, high: vec2f, level: f32, slope: vec2f) -> Ledge {
  var below = low;
  var above = high;
  var foot = level;
  for (var i = 0u; i < BISECTIONS; i++) {
    let middle = (below + above) / 2;
    let height = heightAt(middle);
    let isAbove = height > level + dot(slope, middle - low);
    above = select(above, middle, isAbove);
    below = select(middle, below, isAbove);
    foot = select(height, foot, isAbove);
  }
  let edge = (below + above) / 2;

  // Half a circle about that point leads from the high side to the low side, and crosses the edge.
  let radius = max(EDGE_BASE, slopeBase());
  var toHigh = normalize(high - low);
  var toLow = -toHigh;
  var direction = toHigh;
  var top = foot;
  for (var i = 0u; i < BISECTIONS; i++) {
    let at = edge + direction * radius;
    let height = heightAt(at);
    let isAbove = (height > level + dot(slope, at - low)) | (i == 0);
    top = max(top, height);
    toHigh = select(toHigh, direction, isAbove);
    toLow = select(direction, toLow, isAbove);
    direction = select(normalize(toHigh + toLow + vec2f(1e-9)), vec2f(-toHigh.y, toHigh.x), i == 0);
  }
  let isLedge = top - foot > max(MIN_LEDGE_HEIGHT, (length(slope) + 0.4) * radius);
  return Ledge(vec3f(edge.x, top, edge.y), select(vec3f(), vec3f(-direction.y, 0, direction.x), isLedge));
}

// The contact of the edge with the nearest point of the capsule's axis, between `along` - 1 and `along` + 1.
fn offerEdge(body: u32, capsule: Capsule, along: f32, ledge: Ledge) {
  // Seen along the edge: x is outward and y is up.
  let across = mat2x3f(ledge.outward, vec3f(0, 1, 0));
  let center = (capsule.center - ledge.point) * across;
  let axis = capsule.halfAxis * across;
  let nearest = clamp((along * 1e-5 - dot(center, axis)) / (dot(axis, axis) + 1e-5), -1, 1);
  let offset = center + axis * nearest;
  let distance = length(offset);
  if (all(offset > vec2f(1e-6))) {
    offerContact(body, capsule, nearest, across * offset / distance, distance - capsule.radius);
  } else if (all(offset < vec2f(-1e-6)) & (abs(nearest) < 1)) {
    offerContact(body, capsule, nearest, across * offset / -distance, -distance - capsule.radius);
  }
}

// Returns the edge's offset along the axis, or nothing new: see findGroundContacts.
fn findGroundContacts(body: u32) {
  let capsule = capsuleOf(body);
  let radius = capsule.radius;
  let reach = max(1.5 * radius, length(capsule.halfAxis.xz)) + contactMargin;
  var capGaps = 0.0;
  var known = Ledge();
  for (var index = 0u; index < select(2u, 3u, mayBeSteeper(0)); index++) {
    let along = select(f32(index) * 2 - 1, 0, index == 2);
    let point = pointOnAxis(capsule, along);
    let probe = probeGround(point, reach);
    let normal = normalize(vec3f(-probe.slope.x, 1, -probe.slope.y));
    let clearance = (point.y - probe.height) * normal.y;
    var isInFace = false;

    var own = Ledge();
    for (var axis = 0u; (axis < 2) & (probe.reach > 0); axis++) {
      // From above the ground it looks for a rise, and from within for a drop.
      let sense = select(1.0, -1.0, clearance < 0);
      let run = probe.slope[axis] * probe.reach;
      let changes = (vec2f(probe.ahead[axis] - run, probe.behind[axis] + run) - probe.height) * sense;
      let isAhead = changes.x > changes.y;
      let change = max(changes.x, changes.y);
      let farHeight = select(probe.behind[axis], probe.ahead[axis], isAhead);
      let far = point.xz + select(vec2f(1, 0), vec2f(0, 1), axis == 1) * select(-probe.reach, probe.reach, isAhead);
      let matters = select(farHeight > point.y - reach - radius, farHeight < point.y, clearance < 0);
      let isExplained = dot(far - own.point.xz, own.outward.xz) * sense < 0;
      if ((change < MIN_LEDGE_HEIGHT) | !matters | isExplained) {
        continue;
      }
      if (clearance < 0) {
        own = Ledge(vec3f(far.x, point.y, far.y), vec3f(point.x, 0, point.z));
      } else {
        own = Ledge(vec3f(point.x, probe.height + min(change, radius) / 2, point.z), vec3f(far.x, 0, far.y));
      }
      own = findLedge(own.point.xz, own.outward.xz, own.point.y, select(probe.slope, vec2f(), clearance < 0));
      if (all(own.outward == vec3f())) {
        continue;
      }
      let fromFace = dot(point - own.point, own.outward);
      if ((point.y < own.point.y) & (fromFace > min(clearance, 0))) {
        offerContact(body, capsule, along, own.outward, fromFace - radius);
        isInFace = clearance < 0;
      }
      let isKnown = (dot(own.outward, known.outward) > 0.99) & (abs(dot(own.point - known.point, own.outward)) < EDGE_BASE);
      if (!isKnown) {
        offerEdge(body, capsule, along, own);
      }
      known = own;
    }

    // The middle matters only on a crest.
    let isNeeded = (index < 2) | (clearance < capGaps / 2 - CONTACT_SLOP);
    capGaps += clearance;
    if (isNeeded & !isInFace) {
      offerContact(body, capsule, along, normal, clearance - radius);
    }
  }
}
