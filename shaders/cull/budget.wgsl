// One workgroup. In: the histogram. Out: who fits `maxVisible`, and how much coarser the meshes must be to fit the
// triangle budget.

// Each invocation takes a range of buckets. One invocation alone would wait for a thousand loads, one after another.
const BUCKETS_PER_RANGE = BUCKET_COUNT / WORKGROUP_SIZE;
const RANGES_PER_GROUP = 8u;
// A bias of 64 halves the screen sizes. Each invocation tries one of every so many, and then one of those between.
const COARSE_BIAS_STEP = 32u;

var<workgroup> seenInGroup: array<atomic<u32>, RANGES_PER_GROUP>;
var<workgroup> seenInRange: array<u32, WORKGROUP_SIZE>;
// Per bucket, the characters accepted from it and from those above.
var<workgroup> acceptedFrom: array<u32, BUCKET_COUNT>;
// One more than the largest bias that was found not to fit.
var<workgroup> minCoarseBias: atomic<u32>;
var<workgroup> minBias: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(local_invocation_index) range: u32) {
  let first = range * BUCKETS_PER_RANGE;
  let group = range / RANGES_PER_GROUP;
  for (var bucket = first; bucket < first + BUCKETS_PER_RANGE; bucket++) {
    seenInRange[range] += atomicLoad(&cullCounters.histogram[bucket]);
  }
  atomicAdd(&seenInGroup[group], seenInRange[range]);
  workgroupBarrier();

  var seenAbove = 0u;
  for (var other = group + 1; other < WORKGROUP_SIZE / RANGES_PER_GROUP; other++) {
    seenAbove += atomicLoad(&seenInGroup[other]);
  }
  for (var other = range + 1; other < (group + 1) * RANGES_PER_GROUP; other++) {
    seenAbove += seenInRange[other];
  }
  for (var above = first + BUCKETS_PER_RANGE; above > first; above--) {
    seenAbove = acceptBucket(above - 1, seenAbove);
  }
  workgroupBarrier();

  if (isOverBudget(range * COARSE_BIAS_STEP)) {
    atomicMax(&minCoarseBias, range * COARSE_BIAS_STEP + 1);
  }
  workgroupBarrier();
  let coarse = atomicLoad(&minCoarseBias);
  atomicMax(&minBias, coarse + select(0, range + 1, isOverBudget(coarse + range)));
  workgroupBarrier();
  if (range == 0) {
    cullCounters.lodScale = scaleOf(atomicLoad(&minBias));
  }
}

// Returns the characters seen in this bucket and in those above.
fn acceptBucket(bucket: u32, seenAbove: u32) -> u32 {
  let seen = seenAbove + atomicLoad(&cullCounters.histogram[bucket]);
  if (seenAbove > culling.maxVisible) {
    atomicAdd(&cullCounters.dropped, seen - seenAbove);
  } else if (seen > culling.maxVisible) {
    cullCounters.firstWholeBucket = bucket + 1;
    cullCounters.quota = culling.maxVisible - seenAbove;
  }
  acceptedFrom[bucket] = min(seen, culling.maxVisible);
  return seen;
}

fn scaleOf(bias: u32) -> f32 {
  return select(exp2(-f32(bias) / 64), 1, bias == 0);
}

// As if hysteresis held everyone at the finer LOD, so that the budget is never passed.
fn isOverBudget(bias: u32) -> bool {
  // A little more, for rounding.
  let scale = scaleOf(bias) * HYSTERESIS * 1.0001;
  var triangles = 0.0;
  var finer = 0u;
  for (var level = 0u; level < frame.levelCount; level++) {
    let minSize = levels.minScreenSizes[level / 4][level % 4] / scale;
    let atLeastThisFine = select(acceptedFrom[sizeBucket(minSize)], 0, minSize > MAX_BUCKET_SIZE);
    triangles += f32(atLeastThisFine - finer) * levels.triangles[level / 4][level % 4];
    finer = atLeastThisFine;
  }
  return culling.triangleBudget > 0 && triangles > culling.triangleBudget;
}
