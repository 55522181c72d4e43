// In: the marks that culling has set. Out: the draw lists of one palette page. For the kernel that writes its headers.
struct DrawLists {
  counts: array<u32, MAX_LISTS>,
  // Per view and mesh LOD, palettePage.capacity records.
  records: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> drawLists: DrawLists;

// Call first, in every invocation.
fn countDrawLists(invocation: u32) {
  let listCount = select(0, max(frame.viewCount, 1) * frame.levelCount, invocation < WORKGROUP_SIZE && frame.isReadback == 0);
  let end = select(min(palettePage.first + palettePage.capacity, culling.listLength), culling.listLength, culling.listsByCharacter != 0);
  for (var list = invocation; list < listCount; list += WORKGROUP_SIZE) {
    drawLists.counts[list] = listedBefore(list, end);
  }
}

// Call after `beginHeader`.
fn addToDrawLists() {
  let index = select(palettePage.first + paletteSlot, visible.character - 1, culling.listsByCharacter != 0);
  var views = visible.flags & VIEW_BITS;
  if (views == 0) {
    return;
  }
  loop {
    let view = firstTrailingBit(views);
    let list = view * frame.levelCount + levelInView(view, visible.flags);
    drawLists.records[list * palettePage.capacity + listedBefore(list, index)] = record;
    views &= views - 1;
    if (views == 0) {
      break;
    }
  }
}

// All pages share a list's marks. Those by character have only one page.
fn listedBefore(list: u32, index: u32) -> u32 {
  let listAt = culling.listsAt + list * culling.listLength;
  return marksBetween(listAt + palettePage.first, listAt + index);
}
