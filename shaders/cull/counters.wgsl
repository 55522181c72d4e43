// What the three steps of culling share. The counters are zeroed before each pose.

const BUCKET_COUNT = 1024u;
const BUCKETS_PER_DOUBLING = 64.0;
// Screen sizes from 2^-14 to 4 get a bucket of their own.
const MIN_SIZE_LOG2 = -14.0;
// A character keeps its mesh LOD until it is this many times past the border.
const HYSTERESIS = 1.1;

struct CullCounters {
  // Characters that were given the next palette slot, that are seen but were left without one, and that have a pinned one.
  accepted: atomic<u32>,
  dropped: atomic<u32>,
  pinned: atomic<u32>,
  // Buckets from here up fit the palette whole. From the bucket below, `quota` characters of each rank fit.
  firstWholeBucket: u32,
  quota: array<u32, 2>,
  quotaTaken: array<atomic<u32>, 2>,
  // To fit the triangle budget, characters count as this many buckets smaller when their mesh LOD is chosen.
  lodBias: u32,
  // Characters seen, by priority and rank. Filled only when there is a budget.
  histogram: array<array<atomic<u32>, 2>, BUCKET_COUNT>,
}

// Per mesh LOD, finest first: x is the minimum screen size that it serves, y its triangles.
@group(0) @binding(0) var<uniform> levels: array<vec4f, MAX_LEVELS>;
@group(0) @binding(1) var<storage, read_write> cullCounters: CullCounters;

fn sizeBucket(screenSize: f32) -> u32 {
  return u32(clamp((log2(max(screenSize, 1e-9)) - MIN_SIZE_LOG2) * BUCKETS_PER_DOUBLING, 0, f32(BUCKET_COUNT - 1)));
}

// Who gets a palette slot first: the largest on screen, or with no view, the earliest slot.
fn priority(screenSize: f32, character: u32) -> u32 {
  return select(sizeBucket(screenSize), BUCKET_COUNT - 1 - character * BUCKET_COUNT / frame.characterCount, frame.viewCount == 0);
}

const WAS_CULLED = 0u;
const WAS_VISIBLE = 1u;

// Within a bucket, characters that were visible in the last pose go first. Invocations run in no fixed order, so
// otherwise the budget would drop different characters in every frame.
fn rankOf(last: VisibilityRecord) -> u32 {
  return select(WAS_CULLED, WAS_VISIBLE, last.paletteSlot != 0);
}

// The mesh LOD for the largest size in a bucket, times `margin`.
fn levelOfBucket(bucket: u32, lodBias: u32, margin: f32) -> u32 {
  let screenSize = exp2((f32(bucket + 1) - f32(lodBias)) / BUCKETS_PER_DOUBLING + MIN_SIZE_LOG2) * margin;
  var level = 0u;
  while (level + 1 < frame.levelCount && screenSize < levels[level].x) {
    level++;
  }
  return level;
}
