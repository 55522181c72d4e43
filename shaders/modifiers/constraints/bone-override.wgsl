// In: a position, a rotation and a scale factor, each optional. Out: one joint's local transform.

struct Settings {
  joint: Joint,
}

struct Inputs {
  scale: vec3f,
}

fn modify() {
  let joint = settings.joint;
  let parent = parentMatrix(joint);
  let position = readTarget(0);
  let rotation = readRotation(1);
  if (position.isSet) {
    setLocalTranslation(joint, select(untransformPoint(parent, position.position), position.position, position.isLocal));
  }
  if (rotation.isLocal) {
    setLocalRotation(joint, rotation.rotation);
  } else if (rotation.isSet) {
    setModelRotation(joint, parent, rotation.rotation);
  }
  setLocalScale(joint, localScale(joint) * inputs.scale);
}
