// Reads a row of the blend lists. The BLEND_LIST_ and BLEND_ENTRY_ constants come from src/blend-list/layout.ts.
@group(0) @binding(0) var<storage, read> blendLists: array<u32>;

fn blendListWord(row: u32, word: u32) -> u32 {
  return blendLists[row * frame.blendListStride + word];
}

fn blendListFloat(row: u32, word: u32) -> f32 {
  return bitcast<f32>(blendListWord(row, word));
}

fn isAlive(row: u32) -> bool {
  return (blendListWord(row, BLEND_LIST_COUNT) & ALIVE) != 0;
}
