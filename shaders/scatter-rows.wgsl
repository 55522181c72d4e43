// Writes changed rows into a table, so that many scattered changes take one upload.

// The number of changes. Then for each, where its words start here and where they go. Then where the last one's end.
@group(0) @binding(0) var<storage, read> changes: array<u32>;
@group(0) @binding(1) var<storage, read_write> rows: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= changes[0]) {
    return;
  }
  let pair = 1 + invocation.x * 2;
  let start = changes[pair];
  let destination = changes[pair + 1];
  let count = changes[pair + 2] - start;
  for (var word = 0u; word < count; word++) {
    rows[destination + word] = changes[start + word];
  }
}
