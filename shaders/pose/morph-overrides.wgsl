// Lays the morph weights that the game has set over the animated ones.
// A row has two vec4s per three morphs: the weights, and how far each takes over.
@group(0) @binding(0) var<storage, read> morphOverrides: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  let entryCount = weightEntryCount();
  for (var entry = 0u; entry < entryCount; entry++) {
    let source = (row * entryCount + entry) * 2;
    storeWeightEntry(entry, mix(loadWeightEntry(entry), morphOverrides[source].xyz, morphOverrides[source + 1].xyz));
  }
}
