// In: the blend list of each character that shares. Out: its bucket in the table of poses.
// That takes the place of its last palette slot, which motion vectors have used by now.
@group(0) @binding(0) var<storage, read_write> visibility: array<VisibilityRecord>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  // Once the table is full, the next attempt does everyone again.
  if ((visibility[row].flags & SHARED_BIT) == 0 || isTableFull()) {
    return;
  }
  visibility[row].paletteSlot = SHARED_SLOT | findOrInsert(hashOfList(chooseSteps(visibility[row].screenSize)));
}

// The hash stands for the key. With 62 bits, two of a full table's keys collide once in decades of frames.
fn hashOfList(steps: Steps) -> vec2u {
  var hash = vec2u(0x243f6a88, 0x85a308d3);
  var place = 0u;
  loop {
    let entry = quantizedEntry(steps, place);
    hash = mixHash(mixHash(hash, entry.code), bitcast<u32>(entry.time));
    hash = mixHash(mixHash(hash, bitcast<u32>(entry.weight)), entry.drivers);
    place++;
    if (place >= steps.count) {
      break;
    }
  }
  return hash | vec2u(1);
}

fn mixHash(hash: vec2u, word: u32) -> vec2u {
  var mixed = (hash ^ vec2u(word)) * vec2u(0x9e3779b1, 0x85ebca6b);
  mixed = (mixed ^ (mixed.yx >> vec2u(15))) * vec2u(0xc2b2ae35, 0x27d4eb2f);
  return mixed ^ (mixed >> vec2u(16));
}

// WGSL has no 64-bit atomics, so a bucket is claimed a word at a time. Whoever sets its second word gives it a pose.
fn findOrInsert(hash: vec2u) -> u32 {
  var bucket = hash.x >> 1;
  loop {
    bucket &= sharing.bucketCount - 1;
    var found = claim(bucket, 0, hash.x);
    if (found != 0 && found != hash.x) {
      found = ~hash.y;
    } else {
      found = claim(bucket, 1, hash.y);
    }
    if (found == 0) {
      let pose = min(atomicAdd(&poseTable.poseCount, 1), sharing.poseCapacity - 1);
      poseTable.buckets[bucket].pose = pose;
      poseTable.owners[pose] = characterPage.first + row;
    }
    // There are more buckets than poses, so the search ends.
    if (found == 0 || found == hash.y || isTableFull()) {
      break;
    }
    bucket++;
  }
  return bucket;
}

// Sets a word of a bucket's hash, if it is empty. Returns what it held.
fn claim(bucket: u32, word: u32, value: u32) -> u32 {
  var found = atomicLoad(&poseTable.buckets[bucket].hash[word]);
  while (found == 0) {
    let exchange = atomicCompareExchangeWeak(&poseTable.buckets[bucket].hash[word], 0, value);
    found = exchange.old_value;
    if (exchange.exchanged) {
      break;
    }
  }
  return found;
}
