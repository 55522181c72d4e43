// Copies palette records into the order of a roster: for readback, and to keep the last frame's for motion vectors.

@group(0) @binding(0) var<uniform> sourcePage: Page;
@group(0) @binding(1) var<uniform> palettePage: Page;
@group(0) @binding(2) var<storage, read> roster: array<RosterEntry>;
@group(0) @binding(3) var<storage, read> sourceRecords: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> copiedRecords: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let slot = invocation.x;
  if (slot >= palettePage.capacity || palettePage.first + slot >= frame.mostPosed) {
    return;
  }
  let posed = roster[palettePage.first + slot];
  var source = posed.previousSlot - 1 - sourcePage.first;
  // A newcomer has no past, so it takes its present.
  if (FOR_NEWCOMERS) {
    source = select(sourcePage.capacity, slot, posed.character != 0 && posed.previousSlot == 0);
  }
  if (source < sourcePage.capacity) {
    for (var i = 0u; i < frame.recordStride; i++) {
      copiedRecords[slot * frame.recordStride + i] = sourceRecords[source * frame.recordStride + i];
    }
  }
}
