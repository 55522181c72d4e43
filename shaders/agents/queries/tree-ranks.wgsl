// In: the sorted keys. Out: by `ownPointIndex`, each member's rank in that order.
@group(0) @binding(0) var<storage, read> sortInput: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> treeRanks: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x < tree.pointCount) {
    treeRanks[sortInput[invocation.x].y] = invocation.x;
  }
}
