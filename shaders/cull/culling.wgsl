// What every kernel of culling knows about this pose. src/gpu/pose/culler.ts writes it.
//
// The order in which invocations run must not decide the order of drawing. So a character takes no number from an
// atomic counter. It sets its bit, a *mark*, in a set, and a later dispatch counts the marks before that one.
struct Culling {
  // The most characters in the draw lists, and the most triangles in one view, or 0.
  maxVisible: u32,
  triangleBudget: f32,
  // A share of the screen's height, below which characters share poses.
  minOwnPoseSize: f32,
  // A bit per view that is a shadow's, and four bits per mesh LOD for the LOD that it has there.
  shadowViews: u32,
  shadowLevels: u32,
  // The finest mesh LOD that a character with a shared pose can have.
  firstFarLevel: u32,
  // See ListShape in src/gpu/pose/draw-lists.ts.
  unusedShadowLevels: u32,

  // The sets of marks, one after another. Lengths and starts are in bits. See mark-layout.ts.
  setLength: u32,
  firstSizeClass: u32,
  firstTieClass: u32,
  tiesAt: u32,
  listsAt: u32,
  listLength: u32,
  // 1 if a mark in a draw list stands for a character slot, and 0 if for a palette slot.
  listsByCharacter: u32,
  farListsAt: u32,
  // The words that hold marks, in a crowd large enough to have their prefix sums. Otherwise 0.
  scannedWords: u32,
}

@group(0) @binding(0) var<uniform> culling: Culling;

// The mesh LOD in whose list a view puts a character.
fn levelInView(view: u32, flags: u32) -> u32 {
  let level = meshLevelOf(flags);
  return select(level, (culling.shadowLevels >> (level * 4)) & 15, ((culling.shadowViews >> view) & 1) != 0);
}

// After the marks come the marks before each word within its chunk of SCAN_WIDTH words, and then three rows with a word
// per chunk.
const CHUNK_STARTS = 0u;
const CHUNK_SUMS = 1u;
const BLOCK_SUMS = 2u;

fn chunkRow(name: u32) -> u32 {
  return culling.scannedWords * 2 + name * (culling.scannedWords / SCAN_WIDTH);
}

// The marks from bit `first` up to, but without, bit `end`. The including shader declares `markWord`.
fn marksBetween(first: u32, end: u32) -> u32 {
  var count = marksInWordBefore(end) - marksInWordBefore(first);
  if (culling.scannedWords != 0) {
    return count + marksBeforeWord(end / 32) - marksBeforeWord(first / 32);
  }
  for (var word = first / 32; word < end / 32; word++) {
    count += countOneBits(markWord(word));
  }
  return count;
}

fn marksInWordBefore(bit: u32) -> u32 {
  return countOneBits(markWord(bit / 32) & ((1u << (bit % 32)) - 1));
}

fn marksBeforeWord(word: u32) -> u32 {
  return markWord(chunkRow(CHUNK_STARTS) + word / SCAN_WIDTH) + markWord(culling.scannedWords + word);
}
