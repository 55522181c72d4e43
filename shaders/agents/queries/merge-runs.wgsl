// One pass of a stable merge sort, by x. In: sorted runs. Out: sorted runs of twice the length.
// Each invocation writes a stretch of the output, and finds where that starts in both runs by bisection ("merge path").
struct Merge {
  // A power of two.
  runLength: u32,
}

@group(0) @binding(0) var<uniform> merge: Merge;
@group(0) @binding(1) var<storage, read> sortInput: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> sortOutput: array<vec2u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let count = tree.pointCount;
  let stretch = min(MERGE_STRETCH, merge.runLength * 2);
  let first = invocation.x * stretch;
  if (first >= count) {
    return;
  }
  let start = first & ~(merge.runLength * 2 - 1);
  let middle = min(start + merge.runLength, count);
  let end = min(middle + merge.runLength, count);

  // The entries before `first` are the left run's before `left`, and the right run's before `middle + first - left`.
  var left = first - min(first - start, end - middle);
  var maxLeft = min(first, middle);
  while (left < maxLeft) {
    let probe = (left + maxLeft) / 2;
    let isBefore = sortInput[probe].x <= sortInput[middle + first - probe - 1].x;
    left = select(left, probe + 1, isBefore);
    maxLeft = select(probe, maxLeft, isBefore);
  }

  for (var at = first; at < min(first + stretch, end); at++) {
    let right = middle + at - left;
    let fromLeft = sortInput[min(left, count - 1)];
    let fromRight = sortInput[min(right, count - 1)];
    let takesLeft = right >= end || (left < middle && fromLeft.x <= fromRight.x);
    sortOutput[at] = select(fromRight, fromLeft, takesLeft);
    left += u32(takesLeft);
  }
}
