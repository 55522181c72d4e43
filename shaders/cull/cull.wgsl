// In: every character's transform. Out: its visibility record, and the visible list.
// Without a budget one dispatch does both steps. With a budget, budget.wgsl runs between two dispatches.
@group(0) @binding(0) var<storage, read_write> visibility: array<VisibilityRecord>;
// The lengths of the first palette page's draw lists.
@group(0) @binding(1) var<storage, read_write> drawCounts: array<u32, MAX_LISTS>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  // Emptied here, since a clear would cost the main thread as much as a dispatch does.
  for (var list = invocation.x; invocation.x < WORKGROUP_SIZE && list < MAX_LISTS; list += WORKGROUP_SIZE) {
    drawCounts[list] = 0;
  }
  if (!beginRow(invocation.x)) {
    return;
  }
  var found = visibility[row];
  if (CLASSIFIES) {
    found = classify(found);
  }
  if (COMPACTS) {
    found = compact(found);
  } else if ((found.flags & VIEW_BITS) != 0) {
    atomicAdd(&cullCounters.histogram[priority(found.screenSize, characterPage.first + row)][rankOf(found)], 1);
  }
  visibility[row] = found;
}
