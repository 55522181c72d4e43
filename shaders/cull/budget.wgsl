// Culling, second stage, one invocation. In: the histogram. Out: who fits the palette, and how much coarser
// the meshes must be to fit the triangle budget.

@compute @workgroup_size(1)
fn main() {
  // Each bucket's first count becomes the number of characters admitted from it and from those above.
  var admitted = 0u;
  for (var above = BUCKET_COUNT; above > 0; above--) {
    let incumbents = atomicLoad(&tally.histogram[above - 1][INCUMBENT]);
    let count = incumbents + atomicLoad(&tally.histogram[above - 1][NEWCOMER]);
    if (admitted + count > frame.mostPosed && tally.firstWholeBucket == 0) {
      tally.firstWholeBucket = above;
      let room = frame.mostPosed - admitted;
      tally.quota[INCUMBENT] = min(incumbents, room);
      tally.quota[NEWCOMER] = room - min(incumbents, room);
    }
    admitted = min(admitted + count, frame.mostPosed);
    atomicStore(&tally.histogram[above - 1][0], admitted);
  }

  if (frame.triangleBudget > 0 && frame.viewCount > 0) {
    var low = 0u;
    var high = 2 * BUCKET_COUNT;
    while (low < high) {
      let middle = (low + high) / 2;
      if (mostTriangles(middle) <= frame.triangleBudget) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    tally.shrink = low;
  }
}

// As if hysteresis held everyone at the finer LOD, so that the budget is never passed.
fn mostTriangles(shrink: u32) -> f32 {
  var triangles = 0.0;
  var finer = 0u;
  for (var level = 0u; level < frame.levelCount; level++) {
    var first = 0u;
    if (level + 1 < frame.levelCount) {
      first = max(sizeBucket(levels[level].x / HYSTERESIS) + shrink, 1) - 1;
    }
    var atLeastThisFine = 0u;
    if (first < BUCKET_COUNT) {
      atLeastThisFine = atomicLoad(&tally.histogram[first][0]);
    }
    triangles += f32(atLeastThisFine - finer) * levels[level].y;
    finer = atLeastThisFine;
  }
  return triangles;
}
