// Runs one modifier's `modify` at full strength, then takes the joints that it writes back toward where they were.

// Its influence on this character, with fades and animation LOD. Above 0.
var<private> influence: f32;

// The first vector of a row of inputs: see src/modifiers/stack/influence.ts.
fn currentInfluence() -> f32 {
  let fade = inputVector(0) ^ stackData[2];
  let ends = vec2f(vec2u(fade.x & 0xffff, fade.x >> 16)) / 0xffff;
  let elapsed = f32(bitcast<i32>(stackClock.seconds - fade.z)) + (stackClock.fraction - f32(fade.w >> 8) / 0x1000000);
  let duration = bitcast<f32>(fade.y);
  let isOver = duration == 0 || elapsed >= duration;
  let last = select(ends.y, 1, fade.x >> 16 == 0xffff);
  let faded = select(mix(ends.x, ends.y, saturate(elapsed / max(duration, 1e-9))), last, isOver);
  let isActive = (fade.w & 1) != 0;
  return faded * f32(isActive) * select(1, saturate(lodHeadroom() - 1), FADES_WITH_DISTANCE);
}

// Past the live joints come the written ones as they were before, rotation first, and then working memory.
fn keptAddress(index: u32, part: u32) -> u32 {
  return poseAddress(liveJointCount(), index * KEPT_PARTS + part);
}

fn loadWork(index: u32) -> vec4f {
  return loadPose(keptAddress(writtenCount(), index));
}

fn storeWork(index: u32, value: vec4f) {
  storePose(keptAddress(writtenCount(), index), value);
}

fn keepPose(count: u32) {
  for (var index = 0u; index < count; index++) {
    let joint = writtenJoint(index);
    storePose(keptAddress(index, 0), localRotation(joint));
    if (KEPT_PARTS > 1) {
      stackPose[keptAddress(index, 1)].xyz = localTranslation(joint);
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
      setLocalScale(joint, mix(stackPose[keptAddress(index, 2)].xyz, localScale(joint), influence));
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginJob(invocation.x)) {
    return;
  }
  influence = currentInfluence();
  if (influence <= 0) {
    return;
  }
  beginScratch();
  beginCharacter();
  beginModifier();
  let keptCount = select(0, writtenCount(), influence < 1);
  keepPose(keptCount);
  modify();
  blendWithKeptPose(keptCount);
}
