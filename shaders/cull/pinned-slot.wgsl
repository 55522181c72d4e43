// Per character: the palette slot that a still character has in every pose, plus 1, or 0.
@group(0) @binding(0) var<storage, read> pinnedSlots: array<u32>;

fn pinnedSlotOf(row: u32) -> u32 {
  if (frame.pinnedSlotCount != 0) {
    return pinnedSlots[row];
  }
  return 0;
}
