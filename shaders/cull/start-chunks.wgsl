// The second half of a prefix sum of marks. In: the sums from sum-marks.wgsl. Out: the marks before each chunk.
@group(0) @binding(0) var<uniform> chunks: Page;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= chunks.capacity) {
    return;
  }
  let chunk = chunks.first + invocation.x;
  let block = chunk / SCAN_WIDTH;
  var start = 0u;
  for (var earlier = 0u; earlier < block; earlier++) {
    start += markWord(chunkRow(BLOCK_SUMS) + earlier);
  }
  for (var earlier = block * SCAN_WIDTH; earlier < chunk; earlier++) {
    start += markWord(chunkRow(CHUNK_SUMS) + earlier);
  }
  atomicStore(&cullCounters.marks[chunkRow(CHUNK_STARTS) + chunk], start);
}
