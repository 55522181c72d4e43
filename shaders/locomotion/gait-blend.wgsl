// In: a gait table and a gait row. Out: `blend`, the gaits that play and their paces.
// src/locomotion/gait-blend.ts does the same on the CPU, and explains the method.

// The first vector is (nodes in the graph, hip height). Then comes one for each table, by clip set and then by node:
// (its first ray, its rays that are not turns, its lean, its settings). A ray is (x, z, its first gait, its gaits), and a
// table's first two are its turns. A gait is two vectors: (speed, frequency, cycles, offset) and (clip id, 1 if its ray
// joins the next, the cosine between their swings). Settings are two vectors too: (forward x, forward z, turn rate, standing
// turn rate) and (half-life, turn radius, the slowest forward speed, the slowest turn).
@group(0) @binding(0) var<storage, read> gaitTables: array<vec4f>;

const TURN_RAYS = 2u;
const GAIT_VECTORS = 2u;

struct GaitBlend {
  count: u32,
  // Each gait's first vector in gaitTables, and its part of `pace`.
  gaits: array<u32, DRIVERS_MAX_GAIT>,
  paces: array<f32, DRIVERS_MAX_GAIT>,
  // Strides per second, if the idle had no weight.
  pace: f32,
  // The weight of all gaits together.
  moving: f32,
}

var<private> blend: GaitBlend;

fn gaitTableAt(index: u32) -> vec4f {
  return gaitTables[1 + index];
}

// `node` counts from 0.
fn gaitTableOf(gait: GaitRow, node: u32) -> vec4f {
  return gaitTableAt((gait.strides >> CLIP_SET_SHIFT) * u32(gaitTables[0].x) + node);
}

fn hipHeight() -> f32 {
  return gaitTables[0].y;
}

fn solveGaits(table: vec4f, gait: GaitRow) {
  blend.count = 0;
  blend.pace = 0;
  blend.moving = 0;
  let firstRay = u32(table.x);
  let speed = length(gait.velocity);
  if (speed > 0 && table.y == 1) {
    addRay(gaitTables[firstRay + TURN_RAYS], speed, 1, 1);
  } else if (speed > 0) {
    addSector(firstRay + TURN_RAYS, u32(table.y), gait.velocity / speed, speed);
  }
  if (gait.turn != 0 && blend.moving < 1) {
    addRay(gaitTables[firstRay + u32(gait.turn < 0)], abs(gait.turn), 1 - blend.moving, 1);
  }
}

// The sine of the angle by which b's heading exceeds a's, times their lengths.
fn sineBetween(a: vec2f, b: vec2f) -> f32 {
  return a.y * b.x - a.x * b.y;
}

fn isInSector(start: vec2f, end: vec2f, direction: vec2f) -> bool {
  let isInside = vec2f(sineBetween(start, direction), sineBetween(direction, end)) >= vec2f();
  return select(any(isInside), all(isInside), sineBetween(start, end) > 0);
}

// Adds the two rays on either side of a unit direction.
fn addSector(firstRay: u32, rayCount: u32, direction: vec2f, speed: f32) {
  var start = gaitTables[firstRay + rayCount - 1];
  var end = gaitTables[firstRay];
  for (var i = 1u; i < rayCount; i++) {
    if (isInSector(start.xy, end.xy, direction)) {
      break;
    }
    start = end;
    end = gaitTables[firstRay + i];
  }
  var share: f32;
  var gain = 1.0;
  let join = gaitTables[u32(start.z) + 1].yz;
  if (join.x == 1) {
    let along = max(vec2f(sineBetween(direction, end.xy), sineBetween(start.xy, direction)), vec2f());
    share = along.y / (along.x + along.y);
    gain = inverseSqrt(1 - 2 * share * (1 - share) * (1 - join.y));
  } else {
    let cosine = dot(start.xy, end.xy);
    let side = dot(direction, end.xy - start.xy) / (1 - cosine);
    share = saturate(0.5 + 0.5 * side / select(GAP_BLEND_WIDTH, NARROW_GAP_BLEND_WIDTH, cosine > 0));
  }
  share = select(share, round(share), share < MIN_SHARE || share > 1 - MIN_SHARE);
  if (share < 1) {
    addRay(start, speed, 1 - share, gain);
  }
  if (share > 0) {
    addRay(end, speed, share, gain);
  }
}

// Adds the one or two gaits of a ray that are nearest to a speed.
fn addRay(ray: vec4f, speed: f32, share: f32, gain: f32) {
  if (ray.w == 0) {
    return;
  }
  let slowest = u32(ray.z);
  let fastest = slowest + (u32(ray.w) - 1) * GAIT_VECTORS;
  var faster = slowest;
  for (; faster < fastest; faster += GAIT_VECTORS) {
    if (gaitTables[faster].x >= speed) {
      break;
    }
  }
  let fasterSpeed = gaitTables[faster].x;
  if (faster == slowest || speed >= fasterSpeed) {
    let ratio = speed / fasterSpeed;
    addGait(faster, ratio * share * gain);
    blend.moving += share * min(2 * ratio / (1 + ratio), 1);
    return;
  }
  let slower = faster - GAIT_VECTORS;
  let amount = (speed - gaitTables[slower].x) / (fasterSpeed - gaitTables[slower].x);
  addGait(slower, (1 - amount) * share * gain);
  addGait(faster, amount * share * gain);
  blend.moving += share;
}

fn addGait(gait: u32, factor: f32) {
  let pace = factor * gaitTables[gait].y;
  blend.gaits[blend.count] = gait;
  blend.paces[blend.count] = pace;
  blend.pace += pace;
  blend.count++;
}
