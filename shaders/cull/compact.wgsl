// Culling, last step. In: a classified character. Out: if it is seen and fits the budget, a palette slot, a mesh LOD and
// an entry in the visible list.
@group(0) @binding(0) var<storage, read_write> visibleList: array<VisibleCharacter>;

fn compact(classified: VisibilityRecord) -> VisibilityRecord {
  let character = characterPage.first + row;
  var found = classified;
  found.resets = blendListWord(row, BLEND_LIST_RESETS);
  found.paletteSlot = 0;
  if ((found.flags & VIEW_BITS) == 0) {
    return found;
  }

  if (fitsBudget(priority(found.screenSize, character), rankOf(classified))) {
    found.paletteSlot = takePaletteSlot();
  }
  if (found.paletteSlot == 0) {
    atomicAdd(&cullCounters.dropped, 1);
    return found;
  }
  let previousSlot = select(0, classified.paletteSlot, classified.resets == found.resets);
  found.flags = (found.flags & ~LEVEL_BITS) | (chooseLevel(found, previousSlot != 0) << LEVEL_SHIFT);
  visibleList[found.paletteSlot - 1] = VisibleCharacter(character + 1, found.flags, found.screenSize, previousSlot);
  return found;
}

// The next slot after the pinned ones, plus 1. 0 if there is none left.
fn takeNextSlot() -> u32 {
  let taken = atomicAdd(&cullCounters.accepted, 1);
  // Two kernels may round a size into different buckets, so fitting the budget does not prove that there is room.
  return select(0, frame.pinnedSlotCount + taken + 1, taken < frame.maxPosed);
}

fn fitsBudget(bucket: u32, rank: u32) -> bool {
  // A branch, since older versions of naga evaluate both sides of && and ||, and would take from the quota regardless.
  if (bucket + 1 == cullCounters.firstWholeBucket) {
    return atomicAdd(&cullCounters.quotaTaken[rank], 1) < cullCounters.quota[rank];
  }
  return bucket >= cullCounters.firstWholeBucket;
}

fn chooseLevel(found: VisibilityRecord, wasVisible: bool) -> u32 {
  let bucket = sizeBucket(found.screenSize);
  let margin = select(1, HYSTERESIS, wasVisible);
  let finest = levelOfBucket(bucket, cullCounters.lodBias, margin);
  let coarsest = levelOfBucket(bucket, cullCounters.lodBias, 1 / margin);
  return clamp(meshLevelOf(found.flags), finest, coarsest);
}
