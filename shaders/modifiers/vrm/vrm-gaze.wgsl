// In: a target. Out: the eyes' rotations, by VRM's ranges.

struct Settings {
  head: Joint,
  origin: vec3f,
  facing: Facing,
  up: GazeRange,
  down: GazeRange,
}

struct Eye {
  joint: Joint,
  // In its parent's space.
  facing: Facing,
  left: GazeRange,
  right: GazeRange,
}

fn modify() {
  let goal = readTarget(0);
  if (!goal.isSet) {
    return;
  }
  let angles = gazeAngles(goal.position);
  let pitch = eyeAngle(angles.y, settings.down, settings.up);
  for (var index = 0u; index < eyeCount(); index++) {
    let eye = loadEye(index);
    let sideways = quatFromAxisAngle(eye.facing.up, eyeAngle(angles.x, eye.left, eye.right));
    let gaze = quatMultiply(sideways, quatFromAxisAngle(eye.facing.left, pitch));
    setLocalRotation(eye.joint, quatNormalize(quatMultiply(gaze, restLocalRotation(eye.joint))));
  }
}

fn eyeAngle(gaze: f32, positive: GazeRange, negative: GazeRange) -> f32 {
  return mapGaze(gaze, positive) - mapGaze(-gaze, negative);
}
