// Enters a character that is drawn in the visible list, and marks it in its draw lists.
@group(0) @binding(0) var<storage, read_write> visibleList: array<VisibleCharacter>;

// `found.paletteSlot` is still that of the last pose.
fn visibleEntry(found: VisibilityRecord, character: u32) -> VisibleCharacter {
  return VisibleCharacter(character + 1, found.flags, found.screenSize, found.paletteSlot);
}

fn markDrawLists(found: VisibilityRecord, character: u32) {
  // The first list's mark, the distance to the next list's, and the first mesh LOD that has a list.
  var first = culling.listsAt + select(found.paletteSlot - 1, character, culling.listsByCharacter != 0);
  var listLength = culling.listLength;
  var firstLevel = 0u;
  if ((found.flags & SHARED_BIT) != 0) {
    first = culling.farListsAt + character;
    listLength = culling.setLength;
    firstLevel = culling.firstFarLevel;
  }
  var views = found.flags & VIEW_BITS;
  // The first view's lists count the others, which spares most characters a counter that all of them would share.
  if ((views & 1) == 0) {
    atomicAdd(&cullCounters.outsideFirstView, 1);
  }
  loop {
    let view = firstTrailingBit(views);
    mark(first + (view * (frame.levelCount - firstLevel) + levelInView(view, found.flags) - firstLevel) * listLength);
    views &= views - 1;
    if (views == 0) {
      break;
    }
  }
}
