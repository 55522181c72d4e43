// In: a far page. Out: in its previous palette, the present record of each character that has no last one, so that it shows
// no motion. A character whose last pose found no room keeps its last header, and takes its present pose.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginFar(invocation.x)) {
    return;
  }
  let pose = farPage.presentPosesAt + (bitcast<u32>(sourceRecords[record].w) & POSE_BITS);
  let lastPose = poseOfRecord(record);
  if (lastPose == NO_HEADER) {
    copyHeader(record, record, pose);
  } else if (lastPose == NO_POSE) {
    storeRecordPose(record, pose);
  }
}
