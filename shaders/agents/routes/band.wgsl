// How wide of a corner an agent passes. If all aimed at the corner itself, a crowd would squeeze into single file
// there.
// So each counts the bodies to its left and right, and keeps its place across the band that they form.

@group(0) @binding(0) var<storage, read> cells: array<u32>;

// Metres to each side within which bodies are counted.
const MAX_BAND = 7.5;
// The ground that a body in the band wants, in squares of its own radius: 1.25 m² at the default size.
const BODY_ROOM = 20.0;
// A cell with more bodies than this is taken at its count.
const MAX_CHECKED_BODIES = 16u;

// The others in the cell at a position. Far cells and other floors share its index.
fn countBodiesAt(own: Body, position: vec2i) -> u32 {
  let cell = cellOf(position);
  let first = cells[cell];
  let end = cells[cell + 1u];
  if (end - first > MAX_CHECKED_BODIES) { return end - first; }
  var count = 0u;
  for (var index = first; index < end; index++) {
    let other = bodies[index];
    let isNear = length(offsetBetween(position, other.position)) < 2 * grid.cellSize;
    count += u32(isNear && abs(heightBetween(own, other)) < 2 && other.member != own.member);
  }
  return count;
}

// Metres. `inward` is a unit vector across the agent's way, to the side that it is going to turn to.
fn offsetInBand(own: Body, inward: vec2f, clearance: f32) -> f32 {
  let stride = max(grid.cellSize, MAX_BAND / 8);
  let beside = f32(countBodiesAt(own, own.position));
  // Inward and outward. Those in its own cell count for either side, by a number that is the agent's own.
  let share = f32((own.member * 0x9e3779b9u) >> 16u) / 65536;
  var counts = beside * vec2f(share, 1 - share);
  for (var metres = stride; metres <= MAX_BAND; metres += stride) {
    let offset = vec2i(inward * metres * f32(FIXED_PER_METRE));
    counts += vec2f(f32(countBodiesAt(own, own.position + offset)), f32(countBodiesAt(own, own.position - offset)));
  }
  let total = counts.x + counts.y;
  let width = total * BODY_ROOM * bodyRadius(own) * bodyRadius(own) * stride / (grid.cellSize * grid.cellSize);
  return counts.x / max(total, 1) * min(width, min(clearance, MAX_BAND));
}
