// What the steps of culling pass to each other. The counters are zeroed before each pose.

// A character keeps its mesh LOD, and a pose of its own, until it is this many times past the border.
const HYSTERESIS = 1.1;
// Screen sizes from 2^-14 to 4 get a bucket of their own, with 64 buckets to a doubling.
const MIN_BUCKET_SIZE = 1.0 / 16384;
const MAX_BUCKET_SIZE = 4.0;

struct CullCounters {
  // Characters that want a palette slot after the pinned ones.
  wanted: u32,
  // Characters that are seen but not drawn, and those drawn that the first view does not see.
  dropped: atomic<u32>,
  outsideFirstView: atomic<u32>,
  // Buckets from here up fit `maxVisible` whole. The characters in the bucket below are tied, and `quota` of them fit.
  firstWholeBucket: u32,
  quota: u32,
  // To fit the triangle budget, screen sizes are multiplied by this when mesh LODs are chosen.
  lodScale: f32,
  // Characters seen, by priority. Filled only when there is a budget.
  histogram: array<atomic<u32>, BUCKET_COUNT>,
  marks: array<atomic<u32>>,
}

// The mesh LODs, finest first. The last one's minimum screen size is 0, like that of those not in use.
struct Levels {
  minScreenSizes: array<vec4f, 2>,
  triangles: array<vec4f, 2>,
}

@group(0) @binding(0) var<uniform> levels: Levels;
@group(0) @binding(1) var<storage, read_write> cullCounters: CullCounters;

// Flags that last only from step to step: the character may share a pose; it fits the budget; its slot class.
const MAY_SHARE_BIT = 1u << 25;
const ADMITTED_BIT = 1u << 24;
const CLASS_SHIFT = 19u;

// From the float's exponent and first six bits, so that every kernel finds the same bucket.
fn sizeBucket(screenSize: f32) -> u32 {
  return min((bitcast<u32>(max(screenSize, MIN_BUCKET_SIZE)) - bitcast<u32>(f32(MIN_BUCKET_SIZE))) >> 17, BUCKET_COUNT - 1);
}

// Who is drawn first: the largest on screen, or with no view, the earliest slot.
fn priority(screenSize: f32, character: u32) -> u32 {
  let bySlot = BUCKET_COUNT - 1 - character / (frame.characterCount / BUCKET_COUNT + 1);
  return select(sizeBucket(screenSize), bySlot, frame.viewCount == 0);
}

// Between classify.wgsl and the last step, `paletteSlot` is the slot of the last pose.
fn wasDrawn(found: VisibilityRecord) -> bool {
  return found.paletteSlot != 0 || (found.flags & WAS_SHARED_BIT) != 0;
}

fn withMeshLevel(found: VisibilityRecord, lodScale: f32) -> u32 {
  let screenSize = min(found.screenSize, MAX_BUCKET_SIZE) * lodScale;
  let margin = select(1, HYSTERESIS, wasDrawn(found));
  let level = clamp(meshLevelOf(found.flags), levelOfSize(screenSize * margin), levelOfSize(screenSize / margin));
  return (found.flags & ~LEVEL_BITS) | (level << LEVEL_SHIFT);
}

fn levelOfSize(screenSize: f32) -> u32 {
  let tooFine = vec4u(vec4f(screenSize) < levels.minScreenSizes[0]) + vec4u(vec4f(screenSize) < levels.minScreenSizes[1]);
  return tooFine.x + tooFine.y + tooFine.z + tooFine.w;
}

fn markWord(word: u32) -> u32 {
  return atomicLoad(&cullCounters.marks[word]);
}

fn mark(bit: u32) {
  atomicOr(&cullCounters.marks[bit / 32], 1u << (bit % 32));
}
