// In: each member's position, and cells that are all 0. Out: the members in each cell, and each member's rank in its cell.
@group(0) @binding(0) var<storage, read_write> cells: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  var rank = NO_BODY;
  if (isSimulated() || (isAlive(row) && attachmentOf(row).socket == 0 && !hasFallen(agents[row]))) {
    rank = atomicAdd(&cells[cellOf(memberPosition().xz)], 1);
  }
  places[ownPlace()] = rank;
}
