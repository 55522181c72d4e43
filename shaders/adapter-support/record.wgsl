// Finds an instance's record, in a page's draw lists or in its part lists. The shader that includes this declares
//
//   var<storage, read> phalanxLists: array<u32>;

// A `recordsAt` with this bit is that of a table, which holds the `recordsAt` of each part's own list.
const phalanxByPart = 0x40000000u;

fn phalanxRecord(recordsAt: u32, part: u32, instance: u32) -> u32 {
  var first = recordsAt;
  if (recordsAt >= phalanxByPart) {
    first = phalanxLists[recordsAt - phalanxByPart + min(part, 96u)];
  }
  return phalanxLists[first + instance];
}
