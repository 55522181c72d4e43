// In: a classified character. Out: its count in the histogram, for budget.wgsl.

fn cullStep(found: VisibilityRecord, character: u32) -> VisibilityRecord {
  if ((found.flags & VIEW_BITS) != 0) {
    atomicAdd(&cullCounters.histogram[priority(found.screenSize, character)], 1);
  }
  return found;
}
