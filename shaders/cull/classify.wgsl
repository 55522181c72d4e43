// In: a character's transform and the views. Out: the views that see it, its size on screen, and whether it shares a pose.

fn classify(last: VisibilityRecord) -> VisibilityRecord {
  let transform = currentTransform(row);
  let attachment = attachmentOf(row);
  var found = last;
  var seenBy: u32;
  if (attachment.socket == 0) {
    let sight = sightOf(transform);
    seenBy = sight.seenBy;
    found.screenSize = sight.screenSize;
  } else {
    // inherit-visibility.wgsl has left the parent's views, and the screen size of one metre.
    seenBy = last.flags & VIEW_BITS;
    let screenSize = max(last.screenSize * frame.size * abs(transform.scale), MIN_SCREEN_SIZE);
    found.screenSize = select(screenSize, FULL_SIZE, last.screenSize >= FULL_SIZE);
  }
  seenBy = select(0, seenBy, isAlive(row) && attachment.isHidden == 0);
  found.flags = seenBy | (last.flags & LEVEL_BITS) | select(ATTACHED_BIT, 0, attachment.socket == 0);

  found.resets = blendListWord(row, BLEND_LIST_RESETS);
  found.paletteSlot = select(0, last.paletteSlot, last.resets == found.resets);
  if (found.paletteSlot >= SHARED_SLOT) {
    found.paletteSlot = 0;
    found.flags |= WAS_SHARED_BIT;
  }
  if (seenBy != 0 && mayShare(row)) {
    let threshold = culling.minOwnPoseSize / select(HYSTERESIS, 1, found.paletteSlot == 0);
    found.flags |= MAY_SHARE_BIT | select(0, SHARED_BIT, found.screenSize < threshold);
  }
  return found;
}
