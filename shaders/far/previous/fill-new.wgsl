// In: a far page. Out: in its previous palette, the present record of each character that has no last one, so that it shows
// no motion. A character whose last pose found no room keeps its last header, and takes its present pose.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginFar(invocation.x)) {
    return;
  }
  let found = visibility[row];
  let pose = farPage.presentPosesAt + (bitcast<u32>(sourceRecords[record].w) & POSE_BITS);
  let wasNear = found.paletteSlot != SHARED_SLOT;
  let wasFar = (found.flags & WAS_SHARED_BIT) != 0 && lastFarRecordOf(character) != NO_FAR_RECORD;
  if (!wasNear && !wasFar) {
    copyHeader(record, record, pose);
  } else if (poseOfRecord(record) == NO_POSE) {
    storeRecordPose(record, pose);
  }
}
