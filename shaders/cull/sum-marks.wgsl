// The first half of a prefix sum of marks. In: a range of chunks, with an invocation for each. Out: the marks before each
// word within its chunk, the sum of each chunk, and the sum of each block of SCAN_WIDTH chunks.
@group(0) @binding(0) var<uniform> chunks: Page;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= chunks.capacity) {
    return;
  }
  let chunk = chunks.first + invocation.x;
  var sum = 0u;
  for (var word = chunk * SCAN_WIDTH; word < (chunk + 1) * SCAN_WIDTH; word++) {
    atomicStore(&cullCounters.marks[culling.scannedWords + word], sum);
    sum += countOneBits(markWord(word));
  }
  atomicStore(&cullCounters.marks[chunkRow(CHUNK_SUMS) + chunk], sum);
  atomicAdd(&cullCounters.marks[chunkRow(BLOCK_SUMS) + chunk / SCAN_WIDTH], sum);
}
