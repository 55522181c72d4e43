// In: a page's draw lists, and the parts that some characters hide. Out: for each of those lists, a copy of it, and
// for each of those parts, a list of the characters in it that wear the part, in the same order.
//
// `partLists` starts with a row of the table for each draw list: COLUMNS starts, and then COLUMNS counts. The records
// follow, with no gaps. A part without a list of its own has the start and the count of the copy.
//
// The draw lists are cut into *runs* of 32 instances. `mark` finds a mask of wearers for each part and run, `place`
// takes a prefix sum over all masks, and `fill` writes the records of each mask's bits.

const MAX_LISTS = 128u;
const WORKGROUP_SIZE = 64u;
// One for each part that can be hidden, and then WHOLE, for the copy.
const COLUMNS = 97u;
const WHOLE = 96u;
const MASKS_PER_CHUNK = 32u;
const CHUNKS_PER_BLOCK = 256u;

struct DrawList {
  countAt: u32,
  recordsAt: u32,
}

struct Job {
  // The masks of one part: more than the runs of all lists, and a multiple of WORKGROUP_SIZE.
  runCount: u32,
  listCount: u32,
  partCount: u32,
  parts: array<u32, WHOLE>,
  lists: array<DrawList, MAX_LISTS>,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> phalanxPalette: array<vec4f>;
@group(0) @binding(2) var<storage, read> drawLists: array<u32>;
// Three rows with a word per chunk, of which the first two start as zeros. Then the masks of each part, and of the copy.
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> partLists: array<u32>;
// Never read. The contract's WGSL needs the name.
@group(0) @binding(5) var<storage, read> phalanxMorphs: array<vec4f>;

const BLOCK_SUMS = 0u;
const CHUNK_SUMS = 1u;
const CHUNK_STARTS = 2u;
const MASKS = 3u;

fn chunkCount() -> u32 {
  return (job.partCount + 1) * job.runCount / MASKS_PER_CHUNK;
}

fn tallyAt(name: u32, index: u32) -> u32 {
  return name * chunkCount() + index;
}

fn lengthOf(list: u32) -> u32 {
  return drawLists[job.lists[list].countAt];
}

fn runsOf(list: u32) -> u32 {
  return (lengthOf(list) + 31) / 32;
}

struct Run {
  recordsAt: u32,
  // 0 past the last run.
  length: u32,
}

fn findRun(index: u32) -> Run {
  var run = index;
  for (var list = 0u; list < job.listCount; list++) {
    let runs = runsOf(list);
    if (run < runs) {
      return Run(job.lists[list].recordsAt + run * 32, min(lengthOf(list) - run * 32, 32));
    }
    run -= runs;
  }
  return Run();
}

// An invocation per run, and a row of workgroups per part. The last row is the copy's.
@compute @workgroup_size(WORKGROUP_SIZE)
fn mark(@builtin(global_invocation_id) invocation: vec3u) {
  let run = findRun(invocation.x);
  var part = WHOLE;
  if (invocation.y < job.partCount) {
    part = job.parts[invocation.y];
  }
  var wearers = 0u;
  for (var i = 0u; i < run.length; i++) {
    wearers |= u32(!phalanxIsHidden(drawLists[run.recordsAt + i], part)) << i;
  }
  let mask = invocation.y * job.runCount + invocation.x;
  let chunk = mask / MASKS_PER_CHUNK;
  atomicStore(&tallies[tallyAt(MASKS, mask)], wearers);
  if (wearers != 0) {
    atomicAdd(&tallies[tallyAt(CHUNK_SUMS, chunk)], countOneBits(wearers));
    atomicAdd(&tallies[tallyAt(BLOCK_SUMS, chunk / CHUNKS_PER_BLOCK)], countOneBits(wearers));
  }
}

fn sumOf(name: u32, first: u32, end: u32) -> u32 {
  var sum = 0u;
  for (var at = tallyAt(name, first); at < tallyAt(name, end); at++) {
    let word = atomicLoad(&tallies[at]);
    sum += select(word, countOneBits(word), name == MASKS);
  }
  return sum;
}

// The word of `partLists` for the first record of a chunk.
fn chunkStart(chunk: u32) -> u32 {
  let block = chunk / CHUNKS_PER_BLOCK;
  return job.listCount * COLUMNS * 2 + sumOf(BLOCK_SUMS, 0, block) + sumOf(CHUNK_SUMS, block * CHUNKS_PER_BLOCK, chunk);
}

fn wearersInChunkBefore(mask: u32) -> u32 {
  return sumOf(MASKS, mask - mask % MASKS_PER_CHUNK, mask);
}

// An invocation per chunk, and then one for each list's part or copy, which writes to the table.
@compute @workgroup_size(WORKGROUP_SIZE)
fn place(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x < chunkCount()) {
    atomicStore(&tallies[tallyAt(CHUNK_STARTS, invocation.x)], chunkStart(invocation.x));
    return;
  }
  let list = (invocation.x - chunkCount()) / (job.partCount + 1);
  let index = (invocation.x - chunkCount()) % (job.partCount + 1);
  if (list >= job.listCount) {
    return;
  }
  var first = index * job.runCount;
  for (var earlier = 0u; earlier < list; earlier++) {
    first += runsOf(earlier);
  }
  let end = first + runsOf(list);
  let start = chunkStart(first / MASKS_PER_CHUNK) + wearersInChunkBefore(first);
  let count = chunkStart(end / MASKS_PER_CHUNK) + wearersInChunkBefore(end) - start;
  if (index < job.partCount) {
    setEntry(list, job.parts[index], start, count);
    return;
  }
  // `job.parts` is in rising order.
  var listed = 0u;
  for (var column = 0u; column < COLUMNS; column++) {
    if (listed < job.partCount && job.parts[listed] == column) {
      listed++;
    } else {
      setEntry(list, column, start, count);
    }
  }
}

fn setEntry(list: u32, column: u32, start: u32, instances: u32) {
  partLists[list * COLUMNS * 2 + column] = start;
  partLists[list * COLUMNS * 2 + column + COLUMNS] = instances;
}

// Dispatched like `mark`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fill(@builtin(global_invocation_id) invocation: vec3u) {
  let mask = invocation.y * job.runCount + invocation.x;
  var wearers = atomicLoad(&tallies[tallyAt(MASKS, mask)]);
  if (wearers == 0) {
    return;
  }
  let run = findRun(invocation.x);
  var next = atomicLoad(&tallies[tallyAt(CHUNK_STARTS, mask / MASKS_PER_CHUNK)]) + wearersInChunkBefore(mask);
  for (; wearers != 0; wearers &= wearers - 1) {
    partLists[next] = drawLists[run.recordsAt + firstTrailingBit(wearers)];
    next++;
  }
}
