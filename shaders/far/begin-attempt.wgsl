// In one workgroup, before each run of find-poses.wgsl. In: the table. Out: if this is the first attempt or the table has
// overflowed, an empty table, longer steps, and the workgroups to fill it with. Otherwise no workgroups.
//
// A table overflows just when there are more distinct keys than poses, so the steps depend on the scene alone.
@group(0) @binding(0) var<storage, read_write> workgroups: array<u32, 3>;

var<workgroup> needsAttempt: bool;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(local_invocation_index) lane: u32) {
  if (lane == 0) {
    needsAttempt = IS_FIRST || isTableFull();
    workgroups = array<u32, 3>(select(0, (sharing.rowCount + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, needsAttempt), 1, 1);
    if (needsAttempt) {
      begin(select(poseTable.attempt + 1, 0, IS_FIRST));
    }
  }
  workgroupBarrier();
  for (var bucket = lane; needsAttempt && bucket < sharing.bucketCount; bucket += WORKGROUP_SIZE) {
    atomicStore(&poseTable.buckets[bucket].hash[0], 0);
    atomicStore(&poseTable.buckets[bucket].hash[1], 0);
  }
}

// A blend has a key for each combination of its clips' steps, so blends give way first.
fn begin(attempt: u32) {
  var clipRates = array<f32, ATTEMPT_COUNT>(120, 60, 60, 30, 15, sharing.lastRate);
  var blendRates = array<f32, ATTEMPT_COUNT>(60, 30, 15, 7.5, 3.75, 0);
  atomicStore(&poseTable.poseCount, 0);
  atomicStore(&poseTable.keptCount, 0);
  poseTable.attempt = attempt;
  poseTable.clipRate = clipRates[attempt];
  poseTable.blendRate = blendRates[attempt];
}
