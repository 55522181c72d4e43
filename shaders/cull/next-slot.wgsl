// In a crowd without still characters, every palette slot is given out afresh.
fn takePaletteSlot() -> u32 {
  return takeNextSlot();
}
