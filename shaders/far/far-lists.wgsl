// In: the marks that culling has set. Out: the draw lists of one far page. A far character's record follows from its
// slot, so an invocation takes a word of 32 marks, and loads nothing for each character.

// See FarPage in src/gpu/pose/far-field.ts.
struct FarListPage {
  first: u32,
  slotCount: u32,
  firstRecord: u32,
  recordStep: u32,
  // The records that each list has room for, and the words of marks that it is made from.
  capacity: u32,
  wordCount: u32,
}

@group(0) @binding(0) var<uniform> listPage: FarListPage;
// The counts of all lists, and then the records of those that have room.
@group(0) @binding(1) var<storage, read_write> drawLists: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let levelCount = frame.levelCount - culling.firstFarLevel;
  let list = invocation.x / listPage.wordCount;
  if (list >= frame.viewCount * levelCount) {
    return;
  }
  let word = invocation.x % listPage.wordCount;
  let listAt = culling.farListsAt + list * culling.setLength;
  // A page may start and end within a word.
  let wordStart = (listPage.first / 32 + word) * 32;
  let first = max(wordStart, listPage.first);
  let end = min(wordStart + 32, listPage.first + listPage.slotCount);
  var marks = extractBits(markWord((listAt + wordStart) / 32), first - wordStart, end - first);

  var count = marksBetween(listAt + listPage.first, listAt + first);
  // Lists that no shadow view uses have no marks, and no room.
  let shadowViewsSoFar = countOneBits(culling.shadowViews & ((2u << (list / levelCount)) - 1));
  let recordsAt = MAX_LISTS + (list - shadowViewsSoFar * culling.unusedShadowLevels) * listPage.capacity;
  let firstRecord = listPage.firstRecord + (first - listPage.first) * listPage.recordStep;
  for (; marks != 0; marks &= marks - 1) {
    drawLists[recordsAt + count] = firstRecord + firstTrailingBit(marks) * listPage.recordStep;
    count++;
  }

  if (word + 1 == listPage.wordCount) {
    let countsAt = list / levelCount * frame.levelCount;
    drawLists[countsAt + culling.firstFarLevel + list % levelCount] = count;
    for (var level = 0u; level < culling.firstFarLevel && list % levelCount == 0; level++) {
      drawLists[countsAt + level] = 0;
    }
  }
}
