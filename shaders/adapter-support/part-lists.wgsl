// In: a page's draw lists, and the parts that some characters hide. Out: for each of those lists, a copy of it, and
// for each of those parts, a list of the characters in it that wear the part. Three dispatches: count, place, fill.
//
// `partLists` starts with a row of the table for each draw list: COLUMNS starts, and then COLUMNS counts. The records
// follow, with no gaps. A part without a list of its own has the start and the count of the copy.

const MAX_LISTS = 128u;
const WORKGROUP_SIZE = 128u;
// One for each part that can be hidden, and then WHOLE, for the copy.
const COLUMNS = 97u;
const WHOLE = 96u;

struct DrawList {
  countAt: u32,
  recordsAt: u32,
}

struct Job {
  listCount: u32,
  partCount: u32,
  parts: array<u32, WHOLE>,
  lists: array<DrawList, MAX_LISTS>,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> phalanxPalette: array<vec4f>;
@group(0) @binding(2) var<storage, read> drawLists: array<u32>;
// Per list and part. Zero at first, its wearers after `count`, and its next free word of `partLists` after `place`.
@group(0) @binding(3) var<storage, read_write> tallies: array<array<atomic<u32>, WHOLE>>;
@group(0) @binding(4) var<storage, read_write> partLists: array<u32>;
// Never read. The contract's WGSL needs the name.
@group(0) @binding(5) var<storage, read> phalanxMorphs: array<vec4f>;

// A workgroup counts its own characters first, so that it adds to each of the few tallies only once.
var<workgroup> inWorkgroup: array<atomic<u32>, WHOLE>;
var<workgroup> wordsInList: array<u32, MAX_LISTS>;

fn lengthOf(list: u32) -> u32 {
  return drawLists[job.lists[list].countAt];
}

fn countInWorkgroup(list: u32, instance: u32) {
  if (instance >= lengthOf(list)) {
    return;
  }
  let record = drawLists[job.lists[list].recordsAt + instance];
  for (var i = 0u; i < job.partCount; i++) {
    if (!phalanxIsHidden(record, job.parts[i])) {
      atomicAdd(&inWorkgroup[i], 1);
    }
  }
}

// One invocation per instance, and a row of workgroups per list.
@compute @workgroup_size(WORKGROUP_SIZE)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
  let list = group.y;
  if (group.x * WORKGROUP_SIZE >= lengthOf(list)) {
    return;
  }
  countInWorkgroup(list, group.x * WORKGROUP_SIZE + local);
  workgroupBarrier();
  if (local < job.partCount) {
    atomicAdd(&tallies[list][local], atomicLoad(&inWorkgroup[local]));
  }
}

// One workgroup, with an invocation per list.
@compute @workgroup_size(MAX_LISTS)
fn place(@builtin(local_invocation_index) list: u32) {
  if (list < job.listCount) {
    var words = lengthOf(list);
    for (var i = 0u; i < job.partCount; i++) {
      words += atomicLoad(&tallies[list][i]);
    }
    wordsInList[list] = words;
  }
  workgroupBarrier();
  if (list >= job.listCount) {
    return;
  }

  var next = job.listCount * COLUMNS * 2;
  for (var earlier = 0u; earlier < list; earlier++) {
    next += wordsInList[earlier];
  }
  for (var column = 0u; column < COLUMNS; column++) {
    setEntry(list, column, next, lengthOf(list));
  }
  next += lengthOf(list);
  for (var i = 0u; i < job.partCount; i++) {
    let wearers = atomicExchange(&tallies[list][i], next);
    setEntry(list, job.parts[i], next, wearers);
    next += wearers;
  }
}

fn entryAt(list: u32, column: u32) -> u32 {
  return list * COLUMNS * 2 + column;
}

fn setEntry(list: u32, column: u32, start: u32, instances: u32) {
  partLists[entryAt(list, column)] = start;
  partLists[entryAt(list, column) + COLUMNS] = instances;
}

// Dispatched like `count`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
  let list = group.y;
  if (group.x * WORKGROUP_SIZE >= lengthOf(list)) {
    return;
  }
  let instance = group.x * WORKGROUP_SIZE + local;
  countInWorkgroup(list, instance);
  workgroupBarrier();
  // The workgroup takes a run of words in each part's list. From here on, `inWorkgroup` is the next free word of that run.
  if (local < job.partCount) {
    atomicStore(&inWorkgroup[local], atomicAdd(&tallies[list][local], atomicLoad(&inWorkgroup[local])));
  }
  workgroupBarrier();
  if (instance >= lengthOf(list)) {
    return;
  }

  let record = drawLists[job.lists[list].recordsAt + instance];
  partLists[partLists[entryAt(list, WHOLE)] + instance] = record;
  for (var i = 0u; i < job.partCount; i++) {
    if (!phalanxIsHidden(record, job.parts[i])) {
      partLists[atomicAdd(&inWorkgroup[i], 1)] = record;
    }
  }
}
