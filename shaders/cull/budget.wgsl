// Culling, second step, in one workgroup. In: the histogram. Out: who fits the palette, and how much coarser
// the meshes must be to fit the triangle budget.

// Each invocation takes a range of buckets. One invocation alone would wait for a thousand loads, one after another.
const BUCKETS_PER_RANGE = BUCKET_COUNT / WORKGROUP_SIZE;

var<workgroup> seenInRange: array<u32, WORKGROUP_SIZE>;
// Per bucket, the characters accepted from it and from those above.
var<workgroup> acceptedFrom: array<u32, BUCKET_COUNT>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(local_invocation_index) range: u32) {
  let first = range * BUCKETS_PER_RANGE;
  for (var bucket = first; bucket < first + BUCKETS_PER_RANGE; bucket++) {
    seenInRange[range] += seenIn(bucket, WAS_VISIBLE) + seenIn(bucket, WAS_CULLED);
  }
  workgroupBarrier();

  var seenAbove = 0u;
  for (var other = range + 1; other < WORKGROUP_SIZE; other++) {
    seenAbove += seenInRange[other];
  }
  for (var above = first + BUCKETS_PER_RANGE; above > first; above--) {
    seenAbove = acceptBucket(above - 1, seenAbove);
  }
  workgroupBarrier();

  if (range == 0 && frame.triangleBudget > 0 && frame.viewCount > 0) {
    cullCounters.lodBias = smallestLodBias();
  }
}

fn seenIn(bucket: u32, rank: u32) -> u32 {
  return atomicLoad(&cullCounters.histogram[bucket][rank]);
}

// Returns the characters seen in this bucket and in those above.
fn acceptBucket(bucket: u32, seenAbove: u32) -> u32 {
  let wereVisible = seenIn(bucket, WAS_VISIBLE);
  let seen = seenAbove + wereVisible + seenIn(bucket, WAS_CULLED);
  // True for one bucket at most.
  if (seenAbove <= frame.maxPosed && seen > frame.maxPosed) {
    cullCounters.firstWholeBucket = bucket + 1;
    let room = frame.maxPosed - seenAbove;
    cullCounters.quota[WAS_VISIBLE] = min(wereVisible, room);
    cullCounters.quota[WAS_CULLED] = room - min(wereVisible, room);
  }
  acceptedFrom[bucket] = min(seen, frame.maxPosed);
  return seen;
}

fn smallestLodBias() -> u32 {
  var low = 0u;
  var high = 2 * BUCKET_COUNT;
  while (low < high) {
    let middle = (low + high) / 2;
    if (maxTriangles(middle) <= frame.triangleBudget) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// As if hysteresis held everyone at the finer LOD, so that the budget is never passed.
fn maxTriangles(lodBias: u32) -> f32 {
  var triangles = 0.0;
  var finer = 0u;
  for (var level = 0u; level < frame.levelCount; level++) {
    var first = 0u;
    if (level + 1 < frame.levelCount) {
      first = max(sizeBucket(levels[level].x / HYSTERESIS) + lodBias, 1) - 1;
    }
    var atLeastThisFine = 0u;
    if (first < BUCKET_COUNT) {
      atLeastThisFine = acceptedFrom[first];
    }
    triangles += f32(atLeastThisFine - finer) * levels[level].y;
    finer = atLeastThisFine;
  }
  return triangles;
}
