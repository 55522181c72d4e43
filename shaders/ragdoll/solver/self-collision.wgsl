// Contacts between a ragdoll's own capsules. They close loops in the tree, which the substep's equations cannot hold.
// So they are impulses before each substep: one stops the approach, and a spring undoes what overlap remains.

const MAX_PAIRS = 16u;
// The spring's speed for each unit of overlap, in a second.
const SEPARATION_RATE = 40.0;

struct Pair {
  // From the second body to the first.
  normal: vec3f,
  // The least distance between their points, along the normal.
  distance: f32,
  along: vec2f,
  first: u32,
  second: u32,
}

var<private> pairs: array<Pair, MAX_PAIRS>;
var<private> pairCount: u32;

// The nearest points of two axes, each from -1 to 1. `offset` leads from the second centre to the first.
fn nearestPoints(offset: vec3f, first: vec3f, second: vec3f) -> vec2f {
  let squares = vec2f(dot(first, first), dot(second, second)) + 1e-7;
  let product = dot(first, second);
  let offsets = vec2f(dot(first, offset), dot(second, offset));
  // The added term chooses the middle of parallel axes.
  let onLine = (product * offsets.y - offsets.x * squares.y) / (squares.x * squares.y * 1.001 - product * product);
  let onSecond = clamp((product * clamp(onLine, -1, 1) + offsets.y) / squares.y, -1, 1);
  return vec2f(clamp((product * onSecond - offsets.x) / squares.x, -1, 1), onSecond);
}

// Lists the pairs that may touch soon.
fn findPairs(margin: f32) {
  pairCount = 0;
  for (var index = 0u; (index < settings.pairCount) & (pairCount < MAX_PAIRS); index++) {
    let given = settings.pairs[index];
    let first = capsuleOf(given.first);
    let second = capsuleOf(given.second);
    let along = nearestPoints(first.center - second.center, first.halfAxis, second.halfAxis);
    let between = pointOnAxis(first, along.x) - pointOnAxis(second, along.y);
    let wanted = given.distance * (first.radius + second.radius);
    let gap = length(between) - wanted;
    if ((gap < margin) & canTouch(given.first, given.second)) {
      let allowed = select(0, min(gap, 0) * keptOverlap(), isEasingIn() & !isFlinch);
      pairs[pairCount] = Pair(normalizeOr(between, vec3f(0, 1, 0)), wanted + allowed, along, given.first, given.second);
      pairCount++;
    }
  }
  for (var index = 0u; (index < pairCount) & (control.strength > 0); index++) {
    pairs[index].distance = min(pairs[index].distance, animatedDistance(pairs[index]));
  }
}

// An animation may overlap its own capsules, and a driven body must be able to reach it.
fn animatedDistance(pair: Pair) -> f32 {
  let offset = (loadBody(pair.first, BODY_TARGET_CENTER).xyz - loadBody(pair.second, BODY_TARGET_CENTER).xyz) / unit;
  let first = animatedAxis(pair.first);
  let second = animatedAxis(pair.second);
  let along = nearestPoints(offset, first, second);
  return length(offset + first * along.x - second * along.y) - BASE_MARGIN;
}

fn animatedAxis(body: u32) -> vec3f {
  return quatRotate(loadBody(body, BODY_TARGET_ROTATION), ragdollModel.bodies[body].halfAxis * bodies[body].scale);
}

// From each body's centre to its point.
fn leversOf(pair: Pair) -> mat2x3f {
  return mat2x3f(bodies[pair.first].halfAxis * pair.along.x, bodies[pair.second].halfAxis * pair.along.y);
}

fn approachOf(pair: Pair, levers: mat2x3f) -> f32 {
  let first = bodies[pair.first].velocity + cross(bodies[pair.first].spin, levers[0]);
  let second = bodies[pair.second].velocity + cross(bodies[pair.second].spin, levers[1]);
  return dot(second - first, pair.normal);
}

// Of the mass and of the inertia. Zero for a kinematic body.
fn inversesOf(body: u32) -> vec2f {
  return f32(isDynamic(body)) / vec2f(settings.bodies[body].mass, settings.bodies[body].inertia);
}

fn separatePairs(seconds: f32) {
  for (var index = 0u; index < pairCount; index++) {
    let pair = pairs[index];
    let levers = leversOf(pair);
    let between = bodies[pair.first].center + levers[0] - bodies[pair.second].center - levers[1];
    let gap = dot(between, pair.normal) - pair.distance;
    let excess = approachOf(pair, levers) - gap * select(SEPARATION_RATE, 1 / seconds, gap > 0);
    if (excess <= 0) {
      continue;
    }
    let moments = crossBoth(-pair.normal, levers);
    let first = inversesOf(pair.first);
    let second = inversesOf(pair.second);
    let impulse = excess / (first.x + first.y * dot(moments[0], moments[0]) + second.x + second.y * dot(moments[1], moments[1]));
    bodies[pair.first].velocity += pair.normal * (impulse * first.x);
    bodies[pair.first].spin += moments[0] * (impulse * first.y);
    bodies[pair.second].velocity -= pair.normal * (impulse * second.x);
    bodies[pair.second].spin -= moments[1] * (impulse * second.y);
  }
}
