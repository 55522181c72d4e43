// In: a length factor for each group of bones. Out: the translations of those bones' children, and of the hips.
// src/modifiers/body/proportions.ts adds `struct Inputs` and `groupFactor`.

struct Settings {
  hips: Joint,
}

// A joint on a bone that changes length. `axis` runs along that bone, in the space of the joint's parent.
struct Stretch {
  joint: Joint,
  axis: vec3f,
  group: u32,
}

struct Foot {
  joint: Joint,
  restHeight: f32,
  // For a foot that is not a descendant of its shin: the shin that it must move with, and how the shin stretches.
  shin: Stretch,
}

fn stretched(offset: vec3f, stretch: Stretch) -> vec3f {
  return offset + stretch.axis * (dot(offset, stretch.axis) * (groupFactor(stretch.group) - 1));
}

fn modify() {
  // The feet that have to be moved, in the spaces of their shins.
  var onShins: array<vec3f, MAX_FEET>;
  var lowest = 1e30;
  for (var index = 0u; index < footCount(); index++) {
    let foot = loadFoot(index);
    let position = modelPosition(foot.joint);
    lowest = min(lowest, position.y - foot.restHeight);
    onShins[index] = stretched(untransformPoint(modelMatrix(foot.shin.joint), position), foot.shin);
  }

  for (var index = 0u; index < stretchCount(); index++) {
    let stretch = loadStretch(index);
    setLocalTranslation(stretch.joint, stretched(localTranslation(stretch.joint), stretch));
  }
  if (footCount() == 0) {
    return;
  }

  var lowestNow = 1e30;
  for (var index = 0u; index < footCount(); index++) {
    let foot = loadFoot(index);
    if (foot.shin.joint != NO_JOINT) {
      moveJoint(foot.joint, transformPoint(modelMatrix(foot.shin.joint), onShins[index]) - modelPosition(foot.joint));
    }
    lowestNow = min(lowestNow, modelPosition(foot.joint).y - foot.restHeight);
  }
  moveJoint(settings.hips, vec3f(0, lowest - lowestNow, 0));
}

fn moveJoint(joint: Joint, shift: vec3f) {
  setLocalTranslation(joint, localTranslation(joint) + untransformVector(parentMatrix(joint), shift));
}
