// In place of ../cull/next-slot.wgsl and draw-counts.wgsl: a still character gets the same palette slot in every pose.

// Per character: its pinned slot plus 1, or 0.
@group(0) @binding(0) var<storage, read> pinnedSlots: array<u32>;

// The cull kernel has no binding left for the draw lists, so keep-records.wgsl empties them.
fn emptyDrawLists(invocation: u32) {}

fn takePaletteSlot() -> u32 {
  let pinned = pinnedSlots[row];
  if (pinned == 0) {
    return takeNextSlot();
  }
  atomicAdd(&cullCounters.pinned, 1);
  return pinned;
}
