// All of culling, for a small crowd with no budget. In: a classified character. Out: if it is seen, its mesh LOD, its
// marks in the draw lists, and the palette slot that has the number of its own slot. Otherwise a gap there.

fn cullStep(classified: VisibilityRecord, character: u32) -> VisibilityRecord {
  if (character == 0) {
    cullCounters.wanted = frame.characterCount;
  }
  var found = classified;
  if ((found.flags & VIEW_BITS) == 0) {
    visibleList[character] = VisibleCharacter();
    found.paletteSlot = 0;
    return found;
  }
  found.flags = withMeshLevel(found, 1);
  visibleList[character] = visibleEntry(found, character);
  found.paletteSlot = character + 1;
  markDrawLists(found, character);
  return found;
}
