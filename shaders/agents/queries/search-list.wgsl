// In: a list of one crowd's slots, and the tree. Out: in the same list, each one's nearest enemy.
struct SearchList {
  count: u32,
  // Metres.
  range: f32,
  entries: array<SearchEntry>,
}

struct SearchEntry {
  slot: u32,
  enemy: u32,
  // Metres.
  distance: f32,
}

@group(0) @binding(0) var<storage, read_write> searchList: SearchList;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= searchList.count) {
    return;
  }
  // The subtraction wraps for a slot of an earlier page.
  if (beginRow(searchList.entries[invocation.x].slot - characterPage.first)) {
    let nearest = findNearestEnemy(ownPoint(), searchList.range);
    searchList.entries[invocation.x].enemy = nearest.member;
    searchList.entries[invocation.x].distance = sqrt(nearest.squaredDistance) / f32(FIXED_PER_METRE);
  }
}
