// In: the count of each cell, and the sums from scan-sums.wgsl. Out: in place of each count, the index of the cell's first
// body. The word after the last cell gets the number of bodies. One invocation takes one chunk.
@group(0) @binding(0) var<storage, read_write> cells: array<vec4u>;
@group(0) @binding(1) var<storage, read> cellSums: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let chunk = invocation.x;
  let chunkCount = grid.cellCount / SCAN_WIDTH;
  if (chunk >= chunkCount) {
    return;
  }
  let block = chunk / SCAN_WIDTH;
  var start = 0u;
  for (var earlier = 0u; earlier < block; earlier++) {
    start += cellSums[chunkCount + earlier];
  }
  for (var earlier = block * SCAN_WIDTH; earlier < chunk; earlier++) {
    start += cellSums[earlier];
  }
  for (var i = 0u; i < SCAN_WIDTH / 4; i++) {
    let at = chunk * (SCAN_WIDTH / 4) + i;
    let counts = cells[at];
    let starts = start + vec4u(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
    cells[at] = starts;
    start = starts.w + counts.w;
  }
  if (chunk == chunkCount - 1) {
    cells[grid.cellCount / 4] = vec4u(start);
  }
}
