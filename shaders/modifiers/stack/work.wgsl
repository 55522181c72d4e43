// A modifier's own part of the scratch memory, after the live joints and the forks: first the earlier pose of the joints that it
// writes, rotation first, and then its working memory.

const KEPT_PARTS = select(STACK_JOINT_PARTS, 1u, IS_ROTATION_ONLY);

fn keptAddress(index: u32, part: u32) -> u32 {
  return poseAddress(liveJointCount() + stackScratch.forkCount, index * KEPT_PARTS + part);
}

fn loadWork(index: u32) -> vec4f {
  return loadPose(keptAddress(writtenCount(), index));
}

fn storeWork(index: u32, value: vec4f) {
  storePose(keptAddress(writtenCount(), index), value);
}
