// For ../attach/write-sockets.wgsl: the record of a parent that shares a pose.
fn parentRecord(character: u32, paletteSlot: u32) -> u32 {
  return select(NO_PARENT_RECORD, farRecordOf(character), paletteSlot >= SHARED_SLOT);
}
