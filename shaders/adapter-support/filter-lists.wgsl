// In: a page's draw lists, and a bit for each selected character. Out: those lists with only the selected characters,
// in the same order. Two dispatches: count, fill.

struct FilteredLists {
  counts: array<u32, MAX_LISTS>,
  // An equal share for each list.
  records: array<u32>,
}

// By the character's slot.
@group(0) @binding(3) var<storage, read> selected: array<u32>;
// For each workgroup, how many of its instances are selected.
@group(0) @binding(4) var<storage, read_write> groupCounts: array<u32>;
@group(0) @binding(5) var<storage, read_write> filtered: FilteredLists;

// A bit for each invocation whose instance is selected.
var<workgroup> ballot: array<atomic<u32>, WORKGROUP_SIZE / 32>;
var<workgroup> inEarlierGroups: atomic<u32>;

fn vote(list: u32, instance: u32) -> bool {
  if (instance >= lengthOf(list)) {
    return false;
  }
  let slot = phalanxSlot(recordAt(list, instance));
  if (slot / 32 >= arrayLength(&selected) || ((selected[slot / 32] >> (slot % 32)) & 1) == 0) {
    return false;
  }
  atomicOr(&ballot[instance % WORKGROUP_SIZE / 32], 1u << (instance % 32));
  return true;
}

// The votes of the workgroup's first `end` invocations.
fn votesBefore(end: u32) -> u32 {
  var votes = 0u;
  for (var first = 0u; first < end; first += 32) {
    votes += countOneBits(extractBits(atomicLoad(&ballot[first / 32]), 0, min(end - first, 32)));
  }
  return votes;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let list = group.y;
  let first = group.x * WORKGROUP_SIZE;
  if (first >= lengthOf(list)) {
    return;
  }
  vote(list, first + local);
  workgroupBarrier();
  if (local == 0) {
    groupCounts[list * groups.x + group.x] = votesBefore(WORKGROUP_SIZE);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let list = group.y;
  let first = group.x * WORKGROUP_SIZE;
  // An empty list's first workgroup stays, to write its count.
  if (first >= max(lengthOf(list), 1)) {
    return;
  }
  let isSelected = vote(list, first + local);
  for (var earlier = local; earlier < group.x; earlier += WORKGROUP_SIZE) {
    atomicAdd(&inEarlierGroups, groupCounts[list * groups.x + earlier]);
  }
  workgroupBarrier();

  let capacity = arrayLength(&filtered.records) / groups.y;
  let start = atomicLoad(&inEarlierGroups);
  let rank = start + votesBefore(local);
  if (isSelected && rank < capacity) {
    filtered.records[list * capacity + rank] = recordAt(list, first + local);
  }
  if (local == 0 && first + WORKGROUP_SIZE >= lengthOf(list)) {
    filtered.counts[list] = min(start + votesBefore(WORKGROUP_SIZE), capacity);
  }
}
