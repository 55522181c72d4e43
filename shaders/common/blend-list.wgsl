// Reads a row of the blend lists. The BLEND_LIST_ and BLEND_ENTRY_ constants come from src/blend-list/layout.ts.
@group(0) @binding(0) var<storage, read> blendLists: array<u32>;

// Where the entries of the open list start.
var<private> blendEntriesAt: u32;

// A word of the header.
fn blendListWord(row: u32, word: u32) -> u32 {
  return blendLists[row * select(frame.blendListStride, BLEND_LIST_WORDS + 1, frame.hasPackedBlendLists != 0) + word];
}

fn blendListFloat(row: u32, word: u32) -> f32 {
  return bitcast<f32>(blendListWord(row, word));
}

// Call before reading entries. Returns their number.
fn openBlendList(row: u32) -> u32 {
  // A packed header ends with the address of its entries: see src/far/blend-list-table.ts.
  blendEntriesAt = row * frame.blendListStride + BLEND_LIST_WORDS;
  if (frame.hasPackedBlendLists != 0) {
    blendEntriesAt = blendListWord(row, BLEND_LIST_WORDS);
  }
  return blendListWord(row, BLEND_LIST_COUNT) & (ALIVE - 1);
}

// The easings follow the last entry.
fn entryWord(index: u32, word: u32) -> u32 {
  return blendLists[blendEntriesAt + index * BLEND_ENTRY_WORDS + word];
}

fn entryFloat(index: u32, word: u32) -> f32 {
  return bitcast<f32>(entryWord(index, word));
}

fn isAlive(row: u32) -> bool {
  return (blendListWord(row, BLEND_LIST_COUNT) & ALIVE) != 0;
}
