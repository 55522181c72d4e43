// In: the members' transforms and ranks. Out: the tree's points.
@group(0) @binding(0) var<storage, read> treeRanks: array<u32>;
@group(0) @binding(1) var<storage, read_write> treePoints: array<TreePoint>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginRow(invocation.x)) {
    treePoints[treeRanks[ownPointIndex()]] = ownPoint();
  }
}
