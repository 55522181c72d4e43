// Writes changed rows into a table, so that many scattered changes take one upload.

struct Changes {
  count: u32,
  stride: u32,
  // Per change: the row's number, then its words.
  words: array<u32>,
}

@group(0) @binding(0) var<storage, read> changes: Changes;
@group(0) @binding(1) var<storage, read_write> rows: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= changes.count) {
    return;
  }
  let change = invocation.x * (changes.stride + 1);
  let row = changes.words[change] * changes.stride;
  for (var word = 0u; word < changes.stride; word++) {
    rows[row + word] = changes.words[change + 1 + word];
  }
}
