// Culling, first step. In: a character's transform and the views. Out: the views that see it, and its size on screen.

fn classify(last: VisibilityRecord) -> VisibilityRecord {
  let transform = currentTransform(row);
  let attachment = attachmentOf(row);
  var found = last;
  var seenBy: u32;
  if (attachment.socket == 0) {
    seenBy = viewsThatSee(transform);
    found.screenSize = screenSizeOf(transform);
  } else {
    // inherit-visibility.wgsl has left the parent's views, and the screen size of one metre.
    seenBy = last.flags & VIEW_BITS;
    let screenSize = max(last.screenSize * frame.size * abs(transform.scale), MIN_SCREEN_SIZE);
    found.screenSize = select(screenSize, FULL_SIZE, last.screenSize >= FULL_SIZE);
  }
  seenBy = select(0, seenBy, isAlive(row) && attachment.isHidden == 0);
  found.flags = seenBy | (last.flags & LEVEL_BITS) | select(ATTACHED_BIT, 0, attachment.socket == 0);
  return found;
}
