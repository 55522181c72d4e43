// In: the count of each cell. Out: the sum of each chunk of SCAN_WIDTH cells, and after those the sum of each block of
// SCAN_WIDTH chunks. The sums must start as 0. One invocation takes one chunk.
@group(0) @binding(0) var<storage, read> cells: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> cellSums: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let chunk = invocation.x;
  let chunkCount = grid.cellCount / SCAN_WIDTH;
  if (chunk >= chunkCount) {
    return;
  }
  var sums = vec4u();
  for (var i = 0u; i < SCAN_WIDTH / 4; i++) {
    sums += cells[chunk * (SCAN_WIDTH / 4) + i];
  }
  let sum = sums.x + sums.y + sums.z + sums.w;
  atomicStore(&cellSums[chunk], sum);
  atomicAdd(&cellSums[chunkCount + chunk / SCAN_WIDTH], sum);
}
