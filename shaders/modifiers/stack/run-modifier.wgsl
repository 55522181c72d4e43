// Runs one modifier's `modify` at full strength, then blends the joints that it writes with their earlier pose.

fn keepPose(count: u32) {
  for (var index = 0u; index < count; index++) {
    let joint = writtenJoint(index);
    storePose(keptAddress(index, 0), localRotation(joint));
    if (KEPT_PARTS > 1) {
      stackPose[keptAddress(index, 1)].xyz = localTranslation(joint);
    }
    if (KEPT_PARTS > 2) {
      stackPose[keptAddress(index, 2)].xyz = localScale(joint);
    }
  }
}

fn blendWithKeptPose(count: u32) {
  for (var index = 0u; index < count; index++) {
    let joint = writtenJoint(index);
    setLocalRotation(joint, quatSlerp(loadPose(keptAddress(index, 0)), localRotation(joint), influence));
    if (KEPT_PARTS > 1) {
      setLocalTranslation(joint, mix(stackPose[keptAddress(index, 1)].xyz, localTranslation(joint), influence));
    }
    if (KEPT_PARTS > 2) {
      setLocalScale(joint, mix(stackPose[keptAddress(index, 2)].xyz, localScale(joint), influence));
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  influence = currentInfluence() * curveInfluence();
  // run-root-modifier.wgsl has moved every character but the attached ones, whose world transform was not yet known.
  if (influence <= 0 || (IS_ROOT_MODIFIER && (visible.flags & ATTACHED_BIT) == 0)) {
    dropState();
    return;
  }
  beginScratch();
  stackTransform = recordMatrix(record);
  stackRemainder = recordRemainder(record);
  beginModifier();
  let keptCount = select(0, writtenCount(), influence < 1);
  keepPose(keptCount);
  modify();
  blendWithKeptPose(keptCount);
  if (IS_ROOT_MODIFIER) {
    storeRecordMatrix(record, stackTransform, stackRemainder);
  }
}
