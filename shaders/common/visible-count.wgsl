// The start of the cull counters. It is bound as a uniform, which leaves the storage bindings to others.
@group(0) @binding(0) var<uniform> visibleCount: u32;

// The entries past this are left over from earlier poses.
fn visibleListLength() -> u32 {
  return select(frame.pinnedSlotCount + min(visibleCount, frame.maxPosed), frame.maxPosed, frame.isReadback != 0);
}
