// Culling, last stage, an invocation per character. Out: a palette slot and a mesh LOD for each that is seen.

@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<storage, read_write> sightings: array<Sighting>;
@group(0) @binding(2) var<storage, read_write> roster: array<RosterEntry>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let row = invocation.x;
  let character = characterPage.first + row;
  if (row >= characterPage.capacity || character >= frame.characterCount) {
    return;
  }
  var sighting = sightings[row];
  let resets = blendListWord(row, BLEND_LIST_RESETS);
  let previousSlot = select(0, sighting.slot, sighting.resets == resets);
  let rank = tenure(sighting.slot);
  sighting.resets = resets;
  sighting.slot = 0;

  let seenBy = sighting.lists & VIEW_BITS;
  if (seenBy != 0) {
    var slot = frame.mostPosed;
    if (fits(priority(sighting.screenSize, character), rank)) {
      slot = atomicAdd(&tally.admitted, 1);
    }
    // Two shaders may round a size into different buckets, so fitting is no proof of room.
    if (slot < frame.mostPosed) {
      sighting.lists = seenBy | (chooseLevel(sighting, previousSlot != 0) << LEVEL_SHIFT);
      sighting.slot = slot + 1;
      roster[slot] = RosterEntry(character + 1, sighting.lists, sighting.screenSize, previousSlot);
    } else {
      atomicAdd(&tally.dropped, 1);
    }
  }
  sightings[row] = sighting;
}

fn fits(bucket: u32, rank: u32) -> bool {
  // A branch, since older versions of naga evaluate both sides of && and ||, and would take from the quota regardless.
  if (bucket + 1 == tally.firstWholeBucket) {
    return atomicAdd(&tally.quotaTaken[rank], 1) < tally.quota[rank];
  }
  return bucket >= tally.firstWholeBucket;
}

fn chooseLevel(sighting: Sighting, wasPosed: bool) -> u32 {
  let bucket = sizeBucket(sighting.screenSize);
  let margin = select(1, HYSTERESIS, wasPosed);
  let finest = levelOfBucket(bucket, tally.shrink, margin);
  let coarsest = levelOfBucket(bucket, tally.shrink, 1 / margin);
  return clamp(sighting.lists >> LEVEL_SHIFT, finest, coarsest);
}
