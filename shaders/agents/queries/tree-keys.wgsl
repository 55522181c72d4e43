// In: the members' transforms. Out: for each in turn, its index along a Hilbert curve over x and z, and `ownPointIndex`.
@group(0) @binding(0) var<storage, read_write> sortOutput: array<vec2u>;

// Cells of half a metre, so the curve repeats every 32 km.
const CELL_BITS = 11u;

fn hilbertIndex(cell: vec2u) -> u32 {
  var at = cell;
  var index = 0u;
  for (var level = 16u; level > 0; level--) {
    let half = (at >> vec2u(level - 1)) & vec2u(1);
    index = (index << 2) | ((half.x * 3) ^ half.y);
    // In the two lower quadrants, the curve is mirrored about a diagonal.
    at = select(at, select(at.yx, ~at.yx, half.x == 1), half.y == 0);
  }
  return index;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let point = ownPoint();
  let key = hilbertIndex(bitcast<vec2u>(vec2i(point.x, point.z)) >> vec2u(CELL_BITS));
  sortOutput[ownPointIndex()] = vec2u(select(key, 0xffffffffu, point.team == NEUTRAL_TEAM), ownPointIndex());
}
