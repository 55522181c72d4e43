// Reads a row of the blend lists. The BLEND_LIST_ and BLEND_ENTRY_ constants come from src/blend-list/layout.ts.
@group(0) @binding(0) var<storage, read> blendLists: array<u32>;

// A packed header ends with the address of its entries: see src/gpu/buffers/blend-list-table.ts.
fn blendListWord(row: u32, word: u32) -> u32 {
  let isPacked = frame.hasPackedBlendLists != 0;
  var start = row * select(frame.blendListStride, BLEND_LIST_WORDS + 1, isPacked);
  if (isPacked && word >= BLEND_LIST_WORDS) {
    start = blendLists[start + BLEND_LIST_WORDS] - BLEND_LIST_WORDS;
  }
  return blendLists[start + word];
}

fn blendListFloat(row: u32, word: u32) -> f32 {
  return bitcast<f32>(blendListWord(row, word));
}

fn isAlive(row: u32) -> bool {
  return (blendListWord(row, BLEND_LIST_COUNT) & ALIVE) != 0;
}
