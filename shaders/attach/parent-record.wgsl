// For write-sockets.wgsl: the record of a parent that has a pose of its own.
@group(0) @binding(0) var<uniform> palettePage: Page;

// `paletteSlot` is as in VisibilityRecord.
fn parentRecord(character: u32, paletteSlot: u32) -> u32 {
  let slot = paletteSlot - 1 - palettePage.first;
  return select(NO_PARENT_RECORD, recordOfSlot(slot), slot < palettePage.capacity);
}
