// Culling, second step, in one invocation. In: the histogram. Out: who fits the palette, and how much coarser
// the meshes must be to fit the triangle budget.

@compute @workgroup_size(1)
fn main() {
  // Each bucket's first count becomes the number of characters accepted from it and from those above.
  var accepted = 0u;
  for (var above = BUCKET_COUNT; above > 0; above--) {
    let wereVisible = atomicLoad(&cullCounters.histogram[above - 1][WAS_VISIBLE]);
    let count = wereVisible + atomicLoad(&cullCounters.histogram[above - 1][WAS_CULLED]);
    if (accepted + count > frame.maxPosed && cullCounters.firstWholeBucket == 0) {
      cullCounters.firstWholeBucket = above;
      let room = frame.maxPosed - accepted;
      cullCounters.quota[WAS_VISIBLE] = min(wereVisible, room);
      cullCounters.quota[WAS_CULLED] = room - min(wereVisible, room);
    }
    accepted = min(accepted + count, frame.maxPosed);
    atomicStore(&cullCounters.histogram[above - 1][0], accepted);
  }

  if (frame.triangleBudget > 0 && frame.viewCount > 0) {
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
    cullCounters.lodBias = low;
  }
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
      atLeastThisFine = atomicLoad(&cullCounters.histogram[first][0]);
    }
    triangles += f32(atLeastThisFine - finer) * levels[level].y;
    finer = atLeastThisFine;
  }
  return triangles;
}
