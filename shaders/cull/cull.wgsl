// In: every character's transform. Out: its visibility record, and the visible list.
// Without a budget one dispatch does both steps. With a budget, budget.wgsl runs between two dispatches.
@group(0) @binding(0) var<storage, read_write> visibility: array<VisibilityRecord>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  emptyDrawLists(invocation.x);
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
