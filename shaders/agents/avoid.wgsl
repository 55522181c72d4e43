// In: the bodies, each with the velocity that it prefers. Out: each body's separation.
// One invocation takes one body, so neighbouring invocations read the same cells.
@group(0) @binding(0) var<storage, read> cells: array<u32>;

// Metres. Bodies that are farther apart in height are on different floors.
const FLOOR_HEIGHT = 1.5;

// Fixed point, so that the order of the neighbours does not change the sum.
fn separationFrom(own: Body, other: Body) -> vec2i {
  let offset = offsetBetween(other.position, own.position);
  let overlap = bodyRadius(own) + bodyRadius(other) - length(offset);
  if (overlap <= 0 || other.member == own.member || abs(heightBetween(own, other)) > FLOOR_HEIGHT) {
    return vec2i();
  }
  let direction = select(offset / max(length(offset), 1e-6), directionOfMember(own.member), all(offset == vec2f()));
  let share = select(0.25, 0.5, (other.flags & BODY_IS_FIXED) != 0);
  return vec2i(direction * overlap * share * f32(FIXED_PER_METRE));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let bodyCount = cells[grid.cellCount];
  if (invocation.x >= bodyCount) {
    return;
  }
  let own = bodies[invocation.x];
  let mask = grid.cellCount - 1;
  var separation = vec2i();
  for (var z = 0u; z < 3; z++) {
    let firstCell = (cellOf(own.position) - 1 + (z - 1) * grid.stride) & mask;
    let endCell = (firstCell + 3) & mask;
    // A run of cells that passes the last one goes on at the first, and so do its bodies.
    let end = cells[endCell] + select(0, bodyCount, endCell < firstCell);
    for (var index = cells[firstCell]; index < end; index++) {
      separation += separationFrom(own, bodies[index - select(0, bodyCount, index >= bodyCount)]);
    }
  }
  bodies[invocation.x].separation = pack2x16float(clampLength(offsetBetween(vec2i(), separation), bodyRadius(own) / 4));
}
