// The draw lists of one palette page, for the kernel that writes its headers.
struct DrawLists {
  counts: array<atomic<u32>, MAX_LISTS>,
  // Per view and mesh LOD, palettePage.capacity records.
  records: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> drawLists: DrawLists;

// Call first, in every invocation.
fn countDrawLists(invocation: u32) {}

// Call after `beginHeader`.
fn addToDrawLists() {
  for (var views = visible.flags & VIEW_BITS; views != 0; views &= views - 1) {
    let list = listOf(firstTrailingBit(views), visible.flags);
    drawLists.records[list * palettePage.capacity + atomicAdd(&drawLists.counts[list], 1)] = record;
  }
}

fn listOf(view: u32, flags: u32) -> u32 {
  let level = meshLevelOf(flags);
  let isShadow = ((frame.shadowViews >> view) & 1) != 0;
  return view * frame.levelCount + select(level, (frame.shadowLevels >> (level * 4)) & 15, isShadow);
}
