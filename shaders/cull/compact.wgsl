// In: a character after admit.wgsl, and the marks of all. Out: if it is drawn, a palette slot or a shared pose, and its
// marks in the draw lists.

fn cullStep(admitted: VisibilityRecord, character: u32) -> VisibilityRecord {
  if (character == 0) {
    cullCounters.wanted = marksBetween(0, culling.tiesAt);
  }
  var found = admitted;
  let slotClass = (found.flags >> CLASS_SHIFT) & 31;
  var isDrawn = (found.flags & ADMITTED_BIT) != 0;
  if (HAS_BUDGET && slotClass >= culling.firstTieClass) {
    let tie = culling.tiesAt + (slotClass - culling.firstTieClass) * culling.setLength + character;
    isDrawn = marksBetween(culling.tiesAt, tie) < cullCounters.quota;
    if (!isDrawn) {
      atomicAdd(&cullCounters.dropped, 1);
    }
  }

  var slot = 0u;
  if ((found.flags & (ADMITTED_BIT | SHARED_BIT)) == ADMITTED_BIT) {
    slot = paletteSlotOf(slotClass * culling.setLength + character);
    if (slot != 0) {
      var entry = VisibleCharacter();
      if (isDrawn) {
        entry = visibleEntry(found, character);
      }
      visibleList[slot - 1] = entry;
    } else if (isDrawn && (found.flags & MAY_SHARE_BIT) == 0) {
      isDrawn = false;
      atomicAdd(&cullCounters.dropped, 1);
    }
  }

  if (!isDrawn) {
    found.flags &= ~SHARED_BIT;
    found.paletteSlot = 0;
    return found;
  }
  if (slot == 0) {
    found.flags = (found.flags & ~LEVEL_BITS) | SHARED_BIT | (max(meshLevelOf(found.flags), culling.firstFarLevel) << LEVEL_SHIFT);
    slot = SHARED_SLOT | found.paletteSlot;
  }
  found.paletteSlot = slot;
  markDrawLists(found, character);
  return found;
}

// Plus 1. 0 if the palette is full.
fn paletteSlotOf(classMark: u32) -> u32 {
  let pinned = pinnedSlotOf(row);
  if (pinned != 0) {
    return pinned;
  }
  let before = marksBetween(0, classMark);
  return select(0, frame.pinnedSlotCount + before + 1, before < frame.maxPosed);
}
