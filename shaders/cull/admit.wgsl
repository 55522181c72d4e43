// In: a classified character. Out: if it is seen and may fit the budget, its mesh LOD, and a mark in its slot class.
// Palette slots go to one class after another, so that a wave poses characters of like detail.

fn cullStep(classified: VisibilityRecord, character: u32) -> VisibilityRecord {
  var found = classified;
  let bucket = priority(found.screenSize, character);
  if ((found.flags & VIEW_BITS) == 0 || (HAS_BUDGET && bucket + 1 < cullCounters.firstWholeBucket)) {
    return found;
  }
  var slotClass = slotClassOf(found);
  if (HAS_BUDGET && bucket < cullCounters.firstWholeBucket) {
    // Tied characters go by slot, but those of the last pose first, so that a newcomer does not push one out.
    let rank = u32(!wasDrawn(found));
    slotClass = culling.firstTieClass + rank;
    mark(culling.tiesAt + rank * culling.setLength + character);
  }
  found.flags = withMeshLevel(found, select(1, cullCounters.lodScale, HAS_BUDGET)) | ADMITTED_BIT | (slotClass << CLASS_SHIFT);
  if ((found.flags & SHARED_BIT) == 0 && pinnedSlotOf(row) == 0) {
    mark(slotClass * culling.setLength + character);
  }
  return found;
}

// Largest first. The last classes are the ones that find no room in a palette that is still too small, so in a crowd
// that shares poses, those that may not share have a class before all others.
fn slotClassOf(found: VisibilityRecord) -> u32 {
  if (culling.firstSizeClass != 0 && (found.flags & MAY_SHARE_BIT) == 0) {
    return 0;
  }
  // Fingers stop at about the first border, and blends and modifiers are cut down at the last two.
  let borders = vec4f(0.2, 0.08, frame.minBlendSize, frame.minModifierSize);
  let below = vec4u(vec4f(found.screenSize) < borders);
  var sizeClass = below.x + below.y + below.z + below.w;
  // Plain blend lists have a pose kernel of their own, and so a class of their own at each size.
  if (frame.splitsBlending != 0) {
    sizeClass = sizeClass * 2 + u32(isPlainList());
  }
  return min(culling.firstSizeClass + sizeClass, culling.firstTieClass - 1);
}
