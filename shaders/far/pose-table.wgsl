// The distinct quantised blend lists of one pose, as a hash table. Each gets a shared pose. See src/far/pose-table.ts.

struct PoseTable {
  // It may pass the capacity, and the next attempt then starts again with longer steps.
  poseCount: atomic<u32>,
  // Poses that previous/keep-from-near.wgsl has put after those.
  keptCount: atomic<u32>,
  attempt: u32,
  // Steps per second of clip time, for a clip that plays alone and for the clips of a blend. See quantize.wgsl.
  clipRate: f32,
  blendRate: f32,
  // Per pose: the slot of some character that has it. Any of them gives the same quantised list.
  owners: array<u32, MAX_SHARED_POSES>,
  buckets: array<Bucket>,
}

struct Bucket {
  // All zeros in an empty bucket.
  hash: array<atomic<u32>, 2>,
  pose: u32,
}

struct Sharing {
  poseCapacity: u32,
  // A power of two.
  bucketCount: u32,
  // Steps per second at which all the crowd's clips fit.
  lastRate: f32,
  // The rows of the largest character page.
  rowCount: u32,
  // The screen size for which shared poses are made.
  screenSize: f32,
}

@group(0) @binding(0) var<uniform> sharing: Sharing;
@group(0) @binding(1) var<storage, read_write> poseTable: PoseTable;

fn isTableFull() -> bool {
  return atomicLoad(&poseTable.poseCount) > sharing.poseCapacity;
}
