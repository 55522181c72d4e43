// In: the shared poses of a far page. Out: a copy in its previous palette. An invocation per pose.
// Before the table is filled, those are the last pose's. With IS_PRESENT, they are this pose's.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x < min(atomicLoad(&poseTable.poseCount), sharing.poseCapacity)) {
    let pose = poseOfSlot(invocation.x, frame.recordStride);
    copyPose(pose, pose + select(0, farPage.presentPosesAt, IS_PRESENT));
  }
}
